# Required: the address that `make push` printed, as registry://REPOSITORY@DIGEST.
module: ""

policyServer:
  name: default
  namespace: kubewarden
  serviceAccount: policy-server

# monitor drops every patch, so it keeps no edit and adds no label.
mode: protect

# These three are the policy's settings (docs/settings.md). Each gets instances of its own.
configMaps:
  - name: inferenceservice-config
    # KServe's explainers keep their image one level down, and its tag in a field of its own.
    follow: ["*/image", "*/*Image", "*/*/image", "*/*/*ImageVersion"]
labels: {}
prerequisites: []

# What happens to a write while the policy server is down.
failurePolicy:
  configMaps: Fail
  labels: Fail
  prerequisites: Ignore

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
  - {apiVersion: ray.io/v1, kind: RayJob, resource: rayjobs}
  - {apiVersion: ray.io/v1, kind: RayService, resource: rayservices}
  - {apiVersion: ray.io/v1alpha1, kind: RayCluster, resource: rayclusters}
  - {apiVersion: ray.io/v1alpha1, kind: RayJob, resource: rayjobs}
  - {apiVersion: ray.io/v1alpha1, kind: RayService, resource: rayservices}
# Appended to ownerKinds, since Helm replaces a list whole.
extraOwnerKinds: []

# Kinds that are checked for labels too, and never read as owners, such as Service or Namespace.
labelledKinds: []

# The resource of a kind, where it is not the kind's English plural in lower case.
plurals:
  Endpoints: endpoints

rbac:
  create: true
