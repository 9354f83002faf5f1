shared:
  - &pods {labels: {required: [team], scope: pods}}
  - &spec {containers: [{name: main, image: "app:1"}]}
  - &bare {spec: *spec}
  - &labelled {metadata: {labels: {team: a}}, spec: *spec}
  - &deployment {apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: x}}, template: *bare}}
  - &to-deployment {apiVersion: apps/v1, kind: Deployment, name: demo, uid: d1, controller: true}
  - &replica-set {apiVersion: apps/v1, kind: ReplicaSet, metadata: {ownerReferences: [*to-deployment]}, spec: {template: *bare}}
  - &ray {headGroupSpec: {template: *labelled}, workerGroupSpecs: [{template: *labelled}, {template: *bare}]}
  - &ray-job {apiVersion: ray.io/v1, kind: RayJob}
  - &at-template {denied: 400, says: [in spec.template.metadata.labels.]}
  - &passes {silent: true, unpatched: true}

scenarios:
  - name: finds the template of every built-in workload
    settings: *pods
    steps:
      - {create: *deployment, expect: *at-template}
      - {create: {<<: *deployment, kind: ReplicaSet}, expect: *at-template}
      - {create: {<<: *deployment, kind: StatefulSet}, expect: *at-template}
      - {create: {<<: *deployment, kind: DaemonSet}, expect: *at-template}
      - {create: {<<: *deployment, apiVersion: v1, kind: ReplicationController}, expect: *at-template}
      - {create: {<<: *deployment, apiVersion: batch/v1, kind: Job}, expect: *at-template}
      - create: {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: *bare}}}}
        expect: {denied: 400, says: [in spec.jobTemplate.spec.template.metadata.labels.]}
      - {create: {<<: *deployment, spec: {template: *labelled}}, expect: *passes}

  - name: finds the templates of kinds that it has never heard of
    settings: *pods
    steps:
      - create: {apiVersion: kubeflow.org/v1, kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Master: {template: *labelled}, Worker: {template: *bare}}}}
        expect: {denied: 400, says: [in spec.pytorchReplicaSpecs.Worker.template.metadata.labels.]}
      - create: {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {replicatedJobs: [{template: {spec: {template: *bare}}}]}}
        expect: {denied: 400, says: ["in spec.replicatedJobs[0].template.spec.template.metadata.labels."]}
      - create: {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, spec: {leaderWorkerTemplate: {leaderTemplate: *bare, workerTemplate: *bare}}}
        expect: {denied: 400, says: [leaderTemplate.metadata.labels, workerTemplate.metadata.labels]}
      - {create: {<<: *deployment, apiVersion: argoproj.io/v1alpha1, kind: Rollout}, expect: *at-template}
      - create: {apiVersion: example.com/v1, kind: Swarm, spec: {waves: [[{bee: *bare}]]}}
        expect: {denied: 400, says: ["in spec.waves[0][0].bee.metadata.labels."]}

  - name: takes nothing else for a template
    settings: *pods
    steps:
      - {create: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, spec: *spec, status: {last: *bare}}, expect: *passes}
      - {create: {apiVersion: kyverno.io/v1, kind: Policy, spec: {rules: [{validate: {pattern: *bare}}]}}, expect: *passes}
      - {create: {apiVersion: v1, kind: Service, spec: {ports: []}}, expect: *passes}

  - name: refuses a RayJob with each path to fix and the other cures
    settings: *pods
    steps:
      - create: {<<: *ray-job, spec: {rayClusterSpec: *ray}}
        expect:
          denied: 400
          says:
            - >-
              RayJob apps/demo lacks the required label "team" in
              spec.rayClusterSpec.workerGroupSpecs[1].template.metadata.labels, spec.submitterPodTemplate.metadata.labels.
              Add it there, label the namespace apps and add namespace to labels.inherit, add owner to labels.inherit,
              or set a default in the policy.
      - create: {apiVersion: ray.io/v1alpha1, kind: RayCluster, spec: *ray}
        expect: {denied: 400, says: ["in spec.workerGroupSpecs[1].template.metadata.labels."]}
      - create: {apiVersion: ray.io/v1, kind: RayService, spec: {rayClusterConfig: *ray}}
        expect: {denied: 400, says: ["in spec.rayClusterConfig.workerGroupSpecs[1].template.metadata.labels."]}
      - story: KubeRay gives a group's labels to its Pods.
        create: {apiVersion: ray.io/v1, kind: RayCluster, spec: {headGroupSpec: {labels: {team: a}, template: *bare}}}
        expect: *passes

  - name: expects a submitter only in the modes that have one
    settings: *pods
    steps:
      - {create: {<<: *ray-job, spec: {submissionMode: K8sJobMode}}, expect: {denied: 400, says: [even without a template]}}
      - {create: {<<: *ray-job, spec: {submitterPodTemplate: *bare}}, expect: {denied: 400, neverSays: [even without]}}
      - {create: {<<: *ray-job, spec: {submitterPodTemplate: *labelled}}, expect: *passes}
      - {create: {<<: *ray-job, spec: {submissionMode: HTTPMode, submitterPodTemplate: *bare}}, expect: *passes}
      - {create: {<<: *ray-job, spec: {submissionMode: InteractiveMode}}, expect: *passes}
      - {create: {<<: *ray-job, spec: {submissionMode: SidecarMode}}, expect: *passes}

  - name: judges a Notebook's Pods by its own labels
    settings: *pods
    steps:
      - create: &notebook {apiVersion: kubeflow.org/v1, kind: Notebook, spec: {template: *bare}}
        expect: {denied: 400, says: [in metadata.labels.], neverSays: [spec.template]}
      - {create: {<<: *notebook, metadata: {labels: {team: a}}}, expect: *passes}
      - {edit: {metadata: {labels: null}}, expect: {denied: 400}}

  - name: passes a template whose Pods will receive the label, and never patches it
    settings: {labels: {required: [team], scope: pods, inherit: [owner]}}
    cluster: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: apps, labels: {team: a}}}]}
    steps:
      - {create: {<<: *deployment, metadata: {labels: {team: a}}}, expect: {<<: *passes, lookups: []}}
      - create: {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {metadata: {labels: {team: a}}, spec: {template: *bare}}}}
        expect: *passes
      - {create: {<<: *deployment, metadata: {labels: {team: a}}}, settings: {labels: {inherit: []}}, expect: *at-template}
      - {create: *deployment, settings: {labels: {inherit: [namespace]}}, expect: *passes}
      - {create: *deployment, settings: {labels: {inherit: [], required: [{key: team, default: none}]}}, expect: *passes}
      - story: With scope all the workload gets the label, and still only in its own metadata.
        create: *deployment
        settings: {labels: {scope: all}}
        expect: {stored: {/metadata/labels: {team: none}, /spec: {selector: {matchLabels: {app: x}}, template: *bare}}}

  - name: judges a controlled workload on its Pods alone, so that a Recreate Deployment gets its ReplicaSet
    settings: {labels: {required: [team], inherit: [owner]}}
    cluster: {objects: [{<<: *deployment, metadata: {name: demo, uid: d1, labels: {team: a}}}]}
    steps:
      - {create: *replica-set, expect: {<<: *passes, lookups: [Deployment demo]}}
      - {story: The garbage collector orphans it., edit: {metadata: {ownerReferences: null}}, expect: {unpatched: true}}
      - {create: {<<: *replica-set, spec: {template: *labelled}}, settings: {labels: {inherit: []}}, expect: *passes}
      - {create: {<<: *deployment, spec: {template: *labelled}}, expect: {denied: 400, says: [in metadata.labels.]}}
      - {create: {<<: *deployment, metadata: {labels: {team: a}}}, settings: {labels: {scope: objects}}, expect: *passes}

  - name: only warns of a template that failed before, whatever else changes
    settings: {labels: {required: [team]}}
    stored: {<<: *deployment, metadata: {finalizers: [x]}}
    steps:
      - {edit: {spec: {replicas: 0}, metadata: {finalizers: null}}, expect: {unpatched: true, says: [spec.template.metadata.labels]}}
      - {edit: {spec: {strategy: {type: Recreate}, template: {spec: {containers: [{name: main, image: "app:2"}]}}}}, expect: {says: [spec.template.metadata.labels]}}
      - {edit: {spec: {template: *labelled}}, expect: {neverSays: [spec.template]}}
      - {edit: {spec: {template: {metadata: null}}}, expect: *at-template}

  - name: tells an old failing template from a new one in a list
    settings: *pods
    stored: {apiVersion: ray.io/v1, kind: RayCluster, spec: *ray}
    steps:
      - {edit: {spec: {workerGroupSpecs: [{template: *bare, replicas: 3}]}}, expect: {says: ["workerGroupSpecs[0]"]}}
      - {edit: {spec: {workerGroupSpecs: [{template: *bare}, {template: *bare}]}}, expect: {denied: 400}}

  - name: denies dropping the label that a workload's Pods inherit
    settings: {labels: {required: [team], scope: pods, inherit: [owner]}}
    stored: {<<: *deployment, metadata: {labels: {team: a}}}
    steps:
      - {edit: {metadata: {labels: null}}, expect: *at-template}
      - {edit: {metadata: {labels: null}}, settings: {labels: {scope: all}}, expect: {unchanged: true}}

  - name: lets a workload be scaled while look-ups fail
    settings: {labels: {required: [team], scope: pods, inherit: [namespace]}}
    cluster: {failing: {Namespace: outage}}
    stored: *deployment
    steps:
      - {edit: {spec: {replicas: 2}}, expect: {says: [could not be checked]}}
      - {create: *deployment, expect: {denied: 503}}

  - name: finds wrong values in a template, which no source could mend
    settings: {labels: {required: [{key: team, values: [a], default: a}], denied: [debug], scope: pods}}
    steps:
      - create: {apiVersion: ray.io/v1, kind: RayCluster, spec: {headGroupSpec: {template: {metadata: {labels: {team: b, version: 2, debug: x}}}}}}
        expect: {denied: 400, says: [has the value "b", not a string for the label "version", denied label "debug"]}

  - name: each scope checks its own objects, and only a controlled workload is spared its own labels
    settings: *pods
    steps:
      - {create: {<<: *bare, apiVersion: v1, kind: Pod}, expect: &at-own {denied: 400, says: [in metadata.labels.]}}
      - create: {<<: *replica-set, spec: {template: *labelled}}
        settings: {labels: {scope: objects}}
        expect: *at-own
      - create: {apiVersion: v1, kind: Service, metadata: {ownerReferences: [*to-deployment]}}
        settings: {labels: {scope: all}}
        expect: *at-own
      - create: {<<: *replica-set, metadata: {ownerReferences: [{<<: *to-deployment, controller: false}]}, spec: {template: *labelled}}
        expect: *at-own
