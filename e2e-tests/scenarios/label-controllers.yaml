# A write is denied only where somebody can act on the denial.
shared:
  - &team {labels: {required: [team], inherit: [owner]}}
  - &bare {spec: {containers: [{name: main}]}}
  - &labelled {<<: *bare, metadata: {labels: {team: a}}}
  - &to-set {apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: r1, controller: true}
  - &pod {apiVersion: v1, kind: Pod, metadata: {ownerReferences: [*to-set]}}
  - &by-sets system:serviceaccount:kube-system:replicaset-controller
  - &by-stateful-sets system:serviceaccount:kube-system:statefulset-controller
  - &warned {unpatched: true, says: [lacks the required]}
  - &passes {silent: true, unpatched: true}
  - &stateful {apiVersion: apps/v1, kind: StatefulSet, spec: &stateful-spec {template: *labelled, volumeClaimTemplates: [{metadata: {name: data}}]}}
  - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: my-data-my-db-0}}

scenarios:
  - name: spares a Pod by its requester and not by its owner, unless the section is strict
    settings: *team
    steps:
      - {create: *pod, by: *by-sets, expect: *warned}
      - {audit: true, expect: {denied: 400}}
      - {create: *pod, by: "system:kube-controller-manager", expect: *warned}
      - {create: *pod, expect: {denied: 400}}
      - {create: *pod, by: "system:serviceaccount:apps:replicaset-controller", expect: {denied: 400}}
      - {create: *pod, by: "system:serviceaccount:kube-system:default", expect: {denied: 400}}
      - {create: *pod, by: *by-sets, settings: {labels: {strict: true}}, expect: {denied: 400}}

  - name: labels a controller's Pod, and admits it without a default when its owner cannot be read
    settings: {labels: {required: [{key: team, from: [owner], default: none}, {key: site, from: [namespace]}]}}
    cluster: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: apps, labels: {site: north}}}], failing: {ReplicaSet: outage}}
    steps:
      - {create: *pod, by: *by-sets, expect: {stored: {/metadata/labels: {site: north}}, says: [could not be checked]}}

  - name: lets an old Deployment get its next ReplicaSet, and an old CronJob its next Job
    settings: *team
    steps:
      - create: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {ownerReferences: [*to-set]}, spec: {template: *bare}}
        by: system:serviceaccount:kube-system:deployment-controller
        expect: *warned
      - create: {apiVersion: batch/v1, kind: Job, metadata: {ownerReferences: [*to-set]}, spec: {template: *bare}}
        by: system:serviceaccount:kube-system:cronjob-controller
        expect: *warned

  - name: under scope objects, a workload that was accepted gets its Pods
    settings: {labels: {required: [team], scope: objects}}
    steps:
      - {create: {apiVersion: batch/v1, kind: Job, metadata: {labels: {team: a}}, spec: {template: *bare}}, expect: *passes}
      - {create: *pod, by: "system:serviceaccount:kube-system:job-controller", expect: *warned}
      - {story: KubeRay makes its own., create: *pod, by: operator, expect: *warned}
      - {create: {apiVersion: v1, kind: Pod}, by: operator, expect: {denied: 400}}
      - {create: *pod, by: operator, settings: {labels: {strict: true}}, expect: {denied: 400}}

  - name: spares a controller's Pod a prerequisite too
    settings: {prerequisites: [{match: {kinds: [Pod]}, references: [serviceAccounts], action: deny}]}
    steps:
      - {create: &needy {<<: *pod, spec: {serviceAccountName: runner}}, by: *by-sets, expect: {says: [ServiceAccount apps/runner]}}
      - {create: *needy, expect: {denied: 400}}

  - name: never checks Helm's record of a release, or a token
    settings: {labels: {required: [team]}, annotations: {required: [{key: contact, kinds: [Secret]}]}}
    steps:
      - {create: {apiVersion: v1, kind: Secret, type: helm.sh/release.v1}, expect: *passes}
      - {create: {apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token}, expect: *passes}
      - {create: {apiVersion: v1, kind: Secret, type: Opaque}, expect: {denied: 400, says: ['label "team"', 'annotation "contact"']}}

  - name: gives a StatefulSet's labels to its claims, which have no owner
    settings: *team
    cluster: {objects: [{<<: *stateful, metadata: {name: my-db, uid: s1, labels: {team: storage}}}]}
    steps:
      - create: *claim
        by: *by-stateful-sets
        expect: {stored: {/metadata/labels: {team: storage}}, lookups: [StatefulSet data-my-db, StatefulSet my-db]}
      - {story: A person's claim is not the set's for having such a name., create: *claim, expect: {denied: 400, lookups: []}}
      - {create: {<<: *claim, metadata: {name: my-db-scratch}}, by: *by-stateful-sets, expect: {<<: *warned, lookups: []}}

  - name: checks a StatefulSet's claim templates where claims are checked
    settings: {labels: {required: [team]}}
    steps:
      - {create: &set {<<: *stateful, metadata: {labels: {team: a}}}, expect: *passes}
      - edit: {spec: {replicas: 3}}
        settings: {labels: {labelledKinds: [PersistentVolumeClaim]}}
        expect: &at-claim-template {says: ['"team" in spec.volumeClaimTemplates[0].metadata.labels.']}
      - {create: *set, expect: {<<: *at-claim-template, denied: 400}}
      - {create: {<<: *set, spec: {<<: *stateful-spec, selector: {matchLabels: {team: a}}}}, expect: *passes}
      - {create: *set, settings: {labels: {inherit: [owner]}}, expect: *passes}
      - create: *set
        settings: {labels: {labelledKinds: [], required: [{key: backup, kinds: [PersistentVolumeClaim]}]}}
        expect: {denied: 400, says: ['"backup" in spec.volumeClaimTemplates[0].metadata.labels.']}

  - name: lets an old RayJob be applied again after KubeRay has rewritten its spec
    settings: {labels: {required: [team], scope: pods}}
    stored:
      apiVersion: ray.io/v1
      kind: RayJob
      spec:
        rayClusterSpec:
          headGroupSpec: {template: {metadata: {}, spec: {containers: [{resources: {limits: {cpu: "1"}}}]}}}
          workerGroupSpecs: [{groupName: small, template: {<<: *bare, metadata: {}}}, {groupName: large, template: *labelled}]
    steps:
      - edit:
          spec:
            rayClusterSpec:
              headGroupSpec: {template: {metadata: null, spec: {containers: [{resources: {limits: {cpu: 1}}}]}}}
              workerGroupSpecs: [{groupName: large, template: *labelled}, {groupName: small, replicas: 5, template: *bare}]
        expect: *warned
      - story: The label moves from one group to the other, which makes a new finding.
        edit: {spec: {rayClusterSpec: {workerGroupSpecs: [{groupName: small, template: *labelled}, {groupName: large, template: *bare}]}}}
        expect: {denied: 400, says: ["in spec.rayClusterSpec.workerGroupSpecs[1].template.metadata.labels."]}

  - name: denies a wrong value in a template only if it is new there
    settings: {labels: {constrained: [{key: team, values: [b]}], scope: pods}}
    stored: {apiVersion: apps/v1, kind: Deployment, spec: {template: *labelled}}
    steps:
      - {edit: {spec: {template: {spec: {containers: [{name: other}]}}}}, expect: {says: [has the value "a"]}}
      - {edit: {spec: {template: {metadata: {labels: {team: c}}}}}, expect: {denied: 400}}

  - name: knows the labels that KubeRay sets itself
    settings: {labels: {scope: pods, required: [{key: app.kubernetes.io/name, from: [owner], mustMatch: true}, ray.io/cluster]}}
    steps:
      - create: &ray {apiVersion: ray.io/v1, kind: RayCluster, metadata: {labels: {app.kubernetes.io/name: search}}, spec: {headGroupSpec: {template: *bare}}}
        expect:
          denied: 400
          says: ['has the value "kuberay" for the label "app.kubernetes.io/name" in spec.headGroupSpec.template.metadata.labels: use "search"', Its controller sets]
          neverSays: [ray.io/cluster]
      - create: {<<: *ray, spec: {headGroupSpec: {template: {<<: *bare, metadata: {labels: {app.kubernetes.io/name: search}}}}}}
        expect: *passes
      - {create: {<<: *ray, metadata: {}}, expect: *passes}

  - name: while its mutating instance rolls out, a validating one leaves the verdict to it
    settings: {mutate: false, mutatedBy: rolling, labels: {required: [{key: team, default: none}]}}
    cluster:
      objects:
        - &policy {apiVersion: policies.kubewarden.io/v1, kind: ClusterAdmissionPolicy, metadata: {name: rolling}, status: {conditions: [{type: PolicyActive, status: "False"}]}}
        - {<<: *policy, metadata: {name: active}, status: {conditions: [{type: PolicyActive, status: "True"}]}}
    steps:
      - {create: {<<: *labelled, apiVersion: v1, kind: Pod}, expect: {<<: *passes, lookups: []}}
      - {create: *pod, expect: {<<: *warned, lookups: [ClusterAdmissionPolicy rolling]}}
      - {audit: true, expect: {denied: 400, lookups: []}}
      - {create: *pod, settings: {mutatedBy: active}, expect: {denied: 400}}
      - {create: *pod, settings: {mutatedBy: gone}, expect: {denied: 400}}

  - name: names the integration that would let an owner be read
    settings: *team
    cluster: {failing: {Workflow: notListed, ClusterPolicy: notListed}}
    steps:
      - create: {<<: *pod, metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Workflow, name: w, uid: w1}]}}
        expect: {denied: 400, says: [Workflow apps/w, "or argo to the chart's integrations"]}
      - create: {<<: *pod, metadata: {ownerReferences: [{apiVersion: nvidia.com/v1, kind: ClusterPolicy, name: gpu, uid: g1}]}}
        expect: {denied: 400, says: ["Could not read ClusterPolicy gpu:"], neverSays: [integrations]}
