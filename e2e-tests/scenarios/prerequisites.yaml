shared:
  - &references {prerequisites: [{references: [serviceAccounts, configMaps, secrets], hint: Relate the dispatcher first.}]}
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    spec: {template: {spec: {serviceAccountName: runner, containers: [{name: main, envFrom: [{secretRef: {name: store}}]}]}}}
  - &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: runner, namespace: apps}}
  - &secret {apiVersion: v1, kind: Secret, metadata: {name: store, namespace: apps}, data: {key: aHVudGVyMg==}}
  - &routes {prerequisites: [{permissions: [{group: route.openshift.io, resource: routes, verbs: [get, list, watch], clusterWide: true}]}]}
  - &needs-octavia {apiVersion: octavia.openstack.org/v1beta1, kind: Octavia, name: octavia, condition: Ready}
  - &octavia {apiVersion: octavia.openstack.org/v1beta1, kind: Octavia, metadata: {name: octavia, namespace: apps}, spec: {}}

scenarios:
  - name: names the ServiceAccount and the Secret that were never copied, with the hint
    settings: *references
    steps:
      - create: *deployment
        expect:
          unpatched: true
          says:
            - >-
              Deployment apps/demo needs ServiceAccount apps/runner, Secret apps/store, which do not exist.
              Create them, or correct the name. Relate the dispatcher first.
      - {audit: true, expect: {denied: 400}}
      - {create: *deployment, settings: {prerequisites: [{references: [secrets], action: deny}]}, expect: {denied: 400, lookups: [Secret store]}}

  - name: is silent when all is there, and asks about each object once
    settings: {prerequisites: [{references: [serviceAccounts, secrets]}, {references: [secrets], action: deny}]}
    cluster: {objects: [*account, *secret]}
    steps:
      - {create: *deployment, expect: {silent: true, lookups: [ServiceAccount runner, Secret store]}}

  - name: looks wherever a Pod names an object, except where that is optional
    settings: *references
    steps:
      - create:
          apiVersion: v1
          kind: Pod
          spec:
            serviceAccount: old-style
            imagePullSecrets: [{name: pull}]
            initContainers: [{env: [{valueFrom: {secretKeyRef: {name: init}}}]}]
            containers:
              - env: [{valueFrom: {configMapKeyRef: {name: env}}}, {valueFrom: {secretKeyRef: {name: spare, optional: true}}}]
                envFrom: [{configMapRef: {name: from}}, {secretRef: {name: from}}, {configMapRef: {name: volume, optional: true}}]
            volumes:
              - configMap: {name: volume}
              - secret: {secretName: volume}
              - secret: {secretName: spare, optional: true}
              - csi: {nodePublishSecretRef: {name: csi}}
              - projected: {sources: [{configMap: {name: projected}}, {secret: {name: projected}}, {secret: {name: "a/../b"}}]}
        expect:
          says: [Secret apps/a/../b]
          lookups:
            [ServiceAccount old-style, Secret pull, Secret init, ConfigMap env, ConfigMap from, Secret from,
             ConfigMap volume, Secret volume, Secret csi, ConfigMap projected, Secret projected]

  - name: checks an InferenceService's service account
    settings: *references
    steps:
      - create:
          apiVersion: serving.kserve.io/v1beta1
          kind: InferenceService
          spec: {predictor: {serviceAccountName: s3, model: {envFrom: [{secretRef: {name: token}}]}}}
        expect: {says: ["ServiceAccount apps/s3, Secret apps/token"]}
      - {edit: {spec: {predictor: {minReplicas: 2}}}, expect: {silent: true}}
      - {edit: {spec: {transformer: {serviceAccountName: other}}}, expect: {says: [ServiceAccount apps/other]}}

  - name: checks a changed template, and denies it only for what the stored one did not need
    settings: {prerequisites: [{references: [serviceAccounts], action: deny}]}
    stored: *deployment
    steps:
      - {edit: {spec: {replicas: 0}}, expect: {silent: true, lookups: []}}
      - {edit: {spec: {template: {metadata: {labels: {a: b}}}}}, expect: {says: [ServiceAccount apps/runner]}}
      - {edit: {spec: {template: {spec: {serviceAccountName: other}}}}, expect: {denied: 400}}

  - name: matches by kind, namespace and name, and else only what no controller owns
    settings: {prerequisites: [{references: [serviceAccounts], resources: [{apiVersion: v1, kind: Secret, name: x}]}]}
    steps:
      - {create: &owned {<<: *deployment, metadata: {ownerReferences: [{uid: x, controller: true}]}}, expect: {lookups: []}}
      - {create: {apiVersion: v1, kind: Service}, expect: {lookups: []}}
      - create: *owned
        settings: {prerequisites: [{match: {kinds: [Deployment], namespaces: [apps], names: ["de*"]}, references: [serviceAccounts]}]}
        expect: {says: [ServiceAccount apps/runner]}
      - {create: {<<: *deployment, kind: StatefulSet}, expect: {lookups: []}}
      - {create: {<<: *deployment, metadata: {name: other}}, expect: {lookups: []}}
      - {create: {<<: *deployment, metadata: {namespace: other}}, expect: {lookups: []}}

  - name: names each missing verb and the rule to add
    settings: *routes
    cluster: {permitted: ["system:serviceaccount:apps:runner get route.openshift.io/routes in *"]}
    steps:
      - create: *deployment
        expect:
          says:
            - >-
              runs as ServiceAccount apps/runner, which may not list, watch routes.route.openshift.io across the cluster.
              Add {apiGroups: ["route.openshift.io"], resources: ["routes"], verbs: ["list", "watch"]} to a ClusterRole
      - create: {apiVersion: v1, kind: Pod, spec: {containers: []}}
        settings: {prerequisites: [{permissions: [{resource: pods/log, verbs: [get]}]}]}
        expect: {lookups: ["system:serviceaccount:apps:default get pods/log in apps"], says: [to a Role]}

  - name: names the conditions that hold Ready back
    settings: {prerequisites: [{resources: [*needs-octavia]}]}
    cluster:
      objects:
        - <<: *octavia
          status:
            conditions:
              - {type: Ready, status: Unknown, reason: Init, message: Setup started}
              - {type: DBReady, status: "True"}
              - {type: QuotasReady, status: Unknown, reason: Init, message: "not\nstarted"}
              - {type: NetworkReady, status: "False"}
        - {<<: *octavia, metadata: {name: octavia, namespace: ready}, status: {conditions: [{type: Ready, status: "True"}]}}
        - {<<: *octavia, metadata: {name: octavia, namespace: new}}
    steps:
      - create: *deployment
        expect:
          says: ["but Ready is Unknown (Init: Setup started).", 'QuotasReady is Unknown (Init: not\nstarted), NetworkReady is False.']
          neverSays: [DBReady]
      - {create: {<<: *deployment, metadata: {namespace: new}}, expect: {says: [that condition is not set]}}
      - {create: {<<: *deployment, metadata: {namespace: none}}, expect: {says: ["Octavia octavia, which does not exist"]}}
      - {create: *deployment, settings: {prerequisites: [{resources: [{<<: *needs-octavia, namespace: ready}]}]}, expect: {silent: true}}

  - name: reports a check that could not be made as neither passed nor failed
    settings: *references
    cluster: {failing: {Secret: forbidden, ServiceAccount: outage, can_i: noCapability}}
    steps:
      - create: *deployment
        expect: {says: ["was not checked for Secret apps/store: RBAC", was not checked for ServiceAccount], neverSays: [not exist, dispatcher]}
      - {create: *deployment, settings: {prerequisites: [{references: [secrets], action: deny}]}, expect: {denied: 400}}
      - {create: *deployment, settings: {prerequisites: [{references: [serviceAccounts], action: deny}]}, expect: {denied: 503}}
      - {create: *deployment, settings: *routes, expect: {says: [kubernetes/can_i; add it to hostCapabilities], neverSays: [runs as]}}
      - create: *deployment
        settings: {prerequisites: [{resources: [{apiVersion: v1, kind: Secret, name: store}]}]}
        expect: {says: [was not checked for Secret store], neverSays: [not exist]}
      - create: {apiVersion: v1, kind: Service}
        settings: {prerequisites: [{match: {kinds: [Service]}, permissions: [{resource: pods, verbs: [get]}]}]}
        expect: {says: [it has no pod template], lookups: []}

  - name: asks no more of a resource without a condition than that it exists
    settings: {prerequisites: [{resources: [{apiVersion: v1, kind: Secret, name: store}]}]}
    cluster: {objects: [*secret]}
    steps:
      - {create: *deployment, expect: {silent: true, lookups: [Secret store]}}

  - name: asks about each permission once
    settings: {prerequisites: [&get-pods {permissions: [{resource: pods, verbs: [get]}]}, {<<: *get-pods, action: deny}]}
    steps:
      - {create: *deployment, expect: {denied: 400, lookups: ["system:serviceaccount:apps:runner get pods in apps"]}}

  - name: finds the Secret of each storage driver
    settings: *references
    steps:
      - create:
          apiVersion: v1
          kind: Pod
          spec:
            volumes:
              - azureFile: {secretName: azure}
              - cephfs: {secretRef: {name: ceph}}
              - cinder: {secretRef: {name: cinder}}
              - flexVolume: {secretRef: {name: flex}}
              - iscsi: {secretRef: {name: iscsi}}
              - rbd: {secretRef: {name: rbd}}
              - scaleIO: {secretRef: {name: scale}}
              - storageos: {secretRef: {name: storage}}
        expect:
          lookups: [Secret azure, Secret ceph, Secret cinder, Secret flex, Secret iscsi, Secret rbd, Secret scale, Secret storage]

  - name: denies an update for permissions only under a new account, and never for a resource
    settings: {prerequisites: [{<<: *get-pods, resources: [*needs-octavia], action: deny}]}
    stored: *deployment
    steps:
      - {edit: {spec: {template: {metadata: {}}}}, expect: {says: [may not get pods, needs Octavia]}}
      - {edit: {spec: {template: {spec: {serviceAccountName: other}}}}, expect: {denied: 400}}

  - name: names a cluster-scoped dependency without a namespace
    settings: {prerequisites: [{resources: [&issuer {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, name: acme, condition: Ready}, {<<: *issuer, name: gone}]}]}
    cluster: {objects: [{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: acme}}]}
    steps:
      - {create: *deployment, expect: {says: [needs ClusterIssuer acme to be Ready, "needs ClusterIssuer gone, which"]}}
