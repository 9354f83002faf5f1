shared:
  - &pod {apiVersion: v1, kind: Pod}
  - &all {prerequisites: [{references: [serviceAccounts, configMaps, secrets, persistentVolumeClaims, priorityClasses]}]}
  - &get-pods {prerequisites: [{permissions: [{resource: pods, verbs: [get]}]}]}
  - &token {env: [{valueFrom: {secretKeyRef: {name: token, key: value}}}]}
  - &claim {name: data, persistentVolumeClaim: {claimName: data}}

scenarios:
  - name: names a missing claim and priority class
    settings: {prerequisites: [{references: [persistentVolumeClaims, priorityClasses], action: deny}]}
    cluster:
      objects:
        - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}}
        - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: other}}
    steps:
      - create: {<<: *pod, spec: {priorityClassName: high, volumes: [*claim]}}
        expect: {denied: 400, says: ["needs PriorityClass high, PersistentVolumeClaim apps/data, which do not exist."]}
      - {create: {<<: *pod, metadata: {namespace: other}, spec: {priorityClassName: low, volumes: [*claim]}}, expect: {silent: true}}
      - story: A StatefulSet makes this claim itself.
        create: {apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {volumes: [*claim]}}}}
        expect: {lookups: []}

  - name: names missing keys, and quotes neither a value nor another key
    settings: {prerequisites: [{references: [configMapKeys, secretKeys]}]}
    cluster:
      objects:
        - {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: apps}, data: {password: aHVudGVyMg==, user: YQ==}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: apps}, data: {a.yaml: x}, binaryData: {logo: YQ==}}
    steps:
      - create: &needy
          <<: *pod
          spec:
            imagePullSecrets: [{name: pull}, {name: token}]
            initContainers: [*token]
            containers:
              - env:
                  - valueFrom: {secretKeyRef: {name: token, key: user}}
                  - valueFrom: {secretKeyRef: {name: token, key: spare, optional: true}}
                  - valueFrom: {configMapKeyRef: {name: gone, key: a}}
            volumes:
              - configMap: {name: app, items: [{key: a.yaml}, {key: logo}, {key: b.yaml}]}
              - projected: {sources: [{configMap: {name: app, items: [{key: c.yaml}]}}]}
        expect:
          says:
            - needs the key "value", which Secret apps/token does not have.
            - needs the keys "b.yaml", "c.yaml", which ConfigMap apps/app does not have.
            - needs ConfigMap apps/gone, which does not exist.
          neverSays: [aHVudGVyMg, hunter2, password]
          lookups: [Secret token with data, ConfigMap gone with data, ConfigMap app with data]
      - story: Without secretKeys, no Secret's data is fetched.
        create: *needy
        settings: {prerequisites: [{references: [secrets]}]}
        expect: {lookups: [Secret pull, Secret token], neverSays: [needs the key]}

  - name: ignores the names that something else creates later
    settings: {prerequisites: [{references: [secrets, secretKeys], ignore: ["*-tls", token]}]}
    steps:
      - create: {<<: *pod, spec: {containers: [*token], volumes: [{secret: {secretName: web-tls}}, {secret: {secretName: web}}]}}
        expect: {lookups: [Secret web], says: ["needs Secret apps/web, which"]}

  - name: reports a named kind without Pods as not checked
    settings: {prerequisites: [{match: {kinds: [Cluster]}, references: [secrets], action: deny, hint: Copy the Secret.}]}
    steps:
      - create: &unknown {apiVersion: example.com/v1, kind: Cluster, spec: {secretName: x}}
        expect: {denied: 400, says: ["was not checked for references: it has no pod template"], neverSays: [Copy the Secret]}
      - {create: *unknown, settings: {prerequisites: [{match: {kinds: ["*"]}, references: [secrets]}]}, expect: {silent: true}}

  - name: finds what the Pods of each known kind name
    settings: *all
    steps:
      - create:
          apiVersion: serving.kserve.io/v1beta1
          kind: InferenceService
          spec: {predictor: {priorityClassName: high, model: {<<: *token, storageUri: "pvc://models/a/b"}}}
        expect: {lookups: [PriorityClass high, Secret token, PersistentVolumeClaim models]}
      - create:
          apiVersion: ray.io/v1
          kind: RayService
          spec:
            rayClusterConfig:
              authOptions: {secretName: auth}
              gcsFaultToleranceOptions: {redisPassword: {valueFrom: {secretKeyRef: {name: redis, key: password}}}}
              headGroupSpec: {template: {}}
        expect: {lookups: [Secret auth, Secret redis]}
      - create: &spark
          apiVersion: sparkoperator.k8s.io/v1beta2
          kind: SparkApplication
          spec:
            imagePullSecrets: [pull]
            volumes: [*claim, {name: spark-local-dir-1, persistentVolumeClaim: {claimName: OnDemand}}]
            driver: {serviceAccount: spark, configMaps: [{name: conf, path: /a}], envSecretKeyRefs: {A: {name: keyed, key: a}}}
            executor: *token
        expect: {lookups: [ServiceAccount spark, ConfigMap conf, Secret keyed, PersistentVolumeClaim data, Secret pull, Secret token]}
      - create: &workflow
          apiVersion: argoproj.io/v1alpha1
          kind: Workflow
          spec:
            serviceAccountName: argo
            volumes: [*claim, {persistentVolumeClaim: {claimName: "{{inputs.parameters.claim}}"}}]
            templates: [{serviceAccountName: own, script: *token}, {container: {}}]
        expect: {lookups: [ServiceAccount own, Secret token, PersistentVolumeClaim data, ServiceAccount argo]}
      - create:
          apiVersion: tekton.dev/v1
          kind: TaskRun
          spec: {serviceAccountName: bot, workspaces: [*claim, {secret: {secretName: $(params.name)}}], taskSpec: {steps: [*token]}}
        expect: {lookups: [ServiceAccount bot, PersistentVolumeClaim data, Secret token]}
      - create:
          apiVersion: tekton.dev/v1
          kind: PipelineRun
          spec: {pipelineRef: {name: ci}, taskRunTemplate: {serviceAccountName: bot}, taskRunSpecs: [{serviceAccountName: deployer}]}
        expect: {lookups: [ServiceAccount bot, ServiceAccount deployer]}

  - name: asks about the account that each Pod will have, and guesses none
    settings: *get-pods
    steps:
      - {create: *spark, expect: {lookups: ["system:serviceaccount:apps:spark get pods in apps"]}}
      - create: {<<: *workflow, spec: {workflowTemplateRef: {name: x}}}
        expect: {lookups: [], says: [another object decides its service account]}
      - create: {<<: *workflow, spec: {serviceAccountName: "{{workflow.parameters.account}}", templates: [{container: {}}]}}
        expect: {lookups: [], says: [was not checked for permissions]}

  - name: finds Flink's account, and what KServe's canaries, graphs and tokenizer name
    settings: *all
    steps:
      - create: &flink {apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, spec: {serviceAccount: flink, podTemplate: {spec: {containers: [*token]}}}}
        expect: {lookups: [ServiceAccount flink, Secret token]}
      - create:
          apiVersion: serving.kserve.io/v1beta1
          kind: InferenceService
          spec: {predictor: {}, canary: [{predictor: {serviceAccountName: next, model: {storageUri: "pvc://next/a"}}}]}
        expect: {lookups: [ServiceAccount next, PersistentVolumeClaim next]}
      - create: {apiVersion: serving.kserve.io/v1alpha1, kind: InferenceGraph, spec: {serviceAccountName: router}}
        expect: {lookups: [ServiceAccount router]}
      - create: {apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceService, spec: {router: {scheduler: {tokenizer: {template: {containers: [*token]}}}}}}
        expect: {lookups: [Secret token]}
      - {create: *flink, settings: *get-pods, expect: {lookups: ["system:serviceaccount:apps:flink get pods in apps"]}}
      - story: A canary runs as the predictor's account, unless it names one.
        create: {apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, spec: {predictor: {serviceAccountName: s3}, canary: [{predictor: {}}]}}
        expect: {lookups: ["system:serviceaccount:apps:s3 get pods in apps"]}

  - name: names a missing storage class wherever a claim is described
    settings: {prerequisites: [{references: [storageClasses], resources: [{apiVersion: v1, kind: Secret, name: for-pods}]}]}
    cluster: {objects: [{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: slow}}]}
    steps:
      - create: &bare-claim {apiVersion: v1, kind: PersistentVolumeClaim, spec: &fast {storageClassName: fast}}
        expect: {says: ["needs StorageClass fast, which does not exist."], lookups: [StorageClass fast]}
      - {create: {<<: *bare-claim, spec: {storageClassName: slow}}, expect: {silent: true}}
      - {create: {<<: *bare-claim, spec: {storageClassName: manual, volumeName: disk}}, expect: {silent: true}}
      - {create: {<<: *bare-claim, spec: {storageClassName: ""}}, expect: {silent: true}}
      - create: {apiVersion: apps/v1, kind: StatefulSet, spec: {template: {}, volumeClaimTemplates: [{spec: *fast}]}}
        expect: {says: [StorageClass fast]}
      - {create: {<<: *pod, spec: {volumes: [{ephemeral: {volumeClaimTemplate: {spec: *fast}}}]}}, expect: {says: [StorageClass fast]}}

  - name: names the Services that an Ingress lacks, and denies only for a new one
    settings: {prerequisites: [{references: [services], action: deny}]}
    cluster: {objects: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: apps}}]}
    stored: &ingress
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      spec:
        defaultBackend: {service: {name: fallback}}
        rules:
          - host: example.com
          - http: {paths: [{backend: {service: {name: web}}}, {backend: {service: {name: redirect, port: {name: use-annotation}}}}]}
    steps:
      - {edit: {metadata: {labels: {a: b}}}, expect: {lookups: []}}
      - {edit: {spec: {ingressClassName: other}}, expect: {says: ["needs Service apps/fallback, which"], lookups: [Service fallback, Service web]}}
      - {edit: {spec: {rules: [{http: {paths: [{backend: {service: {name: api}}}]}}]}}, expect: {denied: 400, says: ["needs Service apps/api, which"]}}
      - create: *ingress
        settings: {prerequisites: [{match: {kinds: [Ingress]}, references: [services], action: deny}]}
        expect: {denied: 400, neverSays: [no pod template]}

  - name: denies an update only for a key that it adds
    settings: {prerequisites: [{references: [secretKeys], action: deny}]}
    cluster: {objects: [{apiVersion: v1, kind: Secret, metadata: {name: token, namespace: apps}}]}
    stored: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [*token]}}}}
    steps:
      - {edit: {spec: {template: {spec: {hostname: a}}}}, expect: {says: [needs the key "value"]}}
      - edit: {spec: {template: {spec: {volumes: [{secret: {secretName: token, items: [{key: other}]}}]}}}}
        expect: {denied: 400, says: [needs the key "other"]}
