# Required: the address that `make push` printed, as registry://REPOSITORY@DIGEST.
module: ""

policyServer:
  name: default
  namespace: kubewarden
  serviceAccount: policy-server

# monitor drops every patch, so it keeps no edit and adds no label. It logs the patches, so no
# Secret can be guarded under it.
mode: protect

# These five are the policy's settings (docs/settings.md). Each gets instances of its own.
configMaps:
  - name: inferenceservice-config
    # An edit of an image lasts until the next one. KServe's explainers keep the tag in a field of its own.
    untilUpgrade: ["*/*ImageVersion", "*/*/*ImageVersion"]
objects: []
labels: {}
annotations: {}
prerequisites: []

# Guards by any name. Helm replaces a list whole, but merges maps, so several values files add up,
# and null removes an entry. One with apiVersion and kind is as in objects, and any other as in
# configMaps. They apply in the order of their names and before the lists, and one replaces a list's
# guard for the same objects.
#   coredns: {name: coredns, namespaces: [kube-system]}
#   database: {apiVersion: v1, kind: Secret, name: database, namespaces: [shop]}
guards: {}

# Kinds whose objects are guarded while they have the label operator-guard/enabled: "true". Whoever
# may edit such an object can then make an edit outlast a GitOps tool. An entry takes a guard's other
# settings, applies after all other guards, and leaves out kube-system unless its namespaces name it.
#   - {apiVersion: v1, kind: ConfigMap}
optIn: []

# Labels and prerequisites are never checked in these namespaces. The defaults are those of the
# common network plugins, without whose Pods the policy server cannot start.
skipNamespaces:
  - calico-apiserver
  - calico-system
  - cilium
  - cilium-system
  - kube-flannel
  - openshift-multus
  - openshift-network-node-identity
  - openshift-network-operator
  - openshift-ovn-kubernetes
  - openshift-sdn
  - ovn-kubernetes
  - tigera-operator
# Appended to skipNamespaces.
extraSkipNamespaces: []

# Kubernetes label selectors. Labels and prerequisites are checked only where both match.
namespaceSelector: {}
objectSelector: {}

# What happens to a write while the policy server is down: Fail refuses it, and Ignore admits it.
failurePolicy:
  configMaps: Fail
  objects: Fail
  # Left empty, each of these two is Fail if one of its rules denies, and Ignore if all only warn.
  labels: ""
  annotations: ""
  prerequisites: Ignore

# Whether Kubewarden's audit scanner reports on stored objects. It reads every object of each kind
# that a section names, guarded or not, and stores a report for each. Secrets are never audited.
audit:
  configMaps: true
  objects: true
  labels: true
  annotations: true
  prerequisites: true
  # The scanner's account in policyServer.namespace, which is allowed to list those kinds.
  serviceAccount: audit-scanner

# Kinds that make Pods. This one list gives the rules, contextAwareResources and RBAC.
ownerKinds:
  - {apiVersion: v1, kind: Pod, resource: pods}
  - {apiVersion: v1, kind: ReplicationController, resource: replicationcontrollers}
  - {apiVersion: apps/v1, kind: DaemonSet, resource: daemonsets}
  - {apiVersion: apps/v1, kind: Deployment, resource: deployments}
  - {apiVersion: apps/v1, kind: ReplicaSet, resource: replicasets}
  - {apiVersion: apps/v1, kind: StatefulSet, resource: statefulsets}
  - {apiVersion: batch/v1, kind: CronJob, resource: cronjobs}
  - {apiVersion: batch/v1, kind: Job, resource: jobs}
  - {apiVersion: ray.io/v1, kind: RayCluster, resource: rayclusters}
  - {apiVersion: ray.io/v1, kind: RayCronJob, resource: raycronjobs}
  - {apiVersion: ray.io/v1, kind: RayJob, resource: rayjobs}
  - {apiVersion: ray.io/v1, kind: RayService, resource: rayservices}
  - {apiVersion: ray.io/v1alpha1, kind: RayCluster, resource: rayclusters}
  - {apiVersion: ray.io/v1alpha1, kind: RayJob, resource: rayjobs}
  - {apiVersion: ray.io/v1alpha1, kind: RayService, resource: rayservices}
# Any of argo, flink, kserve, spark and tekton. Each adds its kinds in integrations.yaml to ownerKinds.
integrations: []
# Appended to ownerKinds.
extraOwnerKinds: []

# Kinds that the rules without `kinds` check too, and that are never read as owners, such as Service.
labelledKinds: []

# The resource of a kind, where it is not the kind's English plural in lower case.
plurals:
  Endpoints: endpoints

rbac:
  create: true
