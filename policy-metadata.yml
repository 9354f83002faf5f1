# `make test` fails when the kinds here differ from ownerKinds in the chart's values.
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [configmaps, pods, replicationcontrollers]
    operations: [CREATE, UPDATE]
  - apiGroups: [apps]
    apiVersions: [v1]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    operations: [CREATE, UPDATE]
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs, jobs]
    operations: [CREATE, UPDATE]
  # The audit scanner skips a policy that names a resource which the cluster lacks, unless by a wildcard.
  - apiGroups: [ray.io]
    apiVersions: ["*"]
    resources: [rayclusters, raycronjobs, rayjobs, rayservices]
    operations: [CREATE, UPDATE]
  - apiGroups: [serving.kserve.io]
    apiVersions: ["*"]
    resources: [inferenceservices]
    operations: [CREATE, UPDATE]
mutating: true
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
# The first version whose get_resource takes field masks, which keep a Secret's data in the engine.
minimumKubewardenVersion: 1.33.0
hostCapabilities: [kubernetes/can_i, kubernetes/get_resource]
contextAwareResources:
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: v1, kind: ServiceAccount}
  - {apiVersion: v1, kind: ConfigMap}
  - {apiVersion: v1, kind: Secret}
  - {apiVersion: v1, kind: PersistentVolumeClaim}
  - {apiVersion: v1, kind: Service}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
  - {apiVersion: v1, kind: Pod}
  - {apiVersion: v1, kind: ReplicationController}
  - {apiVersion: apps/v1, kind: DaemonSet}
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: apps/v1, kind: ReplicaSet}
  - {apiVersion: apps/v1, kind: StatefulSet}
  - {apiVersion: batch/v1, kind: CronJob}
  - {apiVersion: batch/v1, kind: Job}
  - {apiVersion: ray.io/v1, kind: RayCluster}
  - {apiVersion: ray.io/v1, kind: RayCronJob}
  - {apiVersion: ray.io/v1, kind: RayJob}
  - {apiVersion: ray.io/v1, kind: RayService}
  - {apiVersion: ray.io/v1alpha1, kind: RayCluster}
  - {apiVersion: ray.io/v1alpha1, kind: RayJob}
  - {apiVersion: ray.io/v1alpha1, kind: RayService}
annotations:
  io.artifacthub.displayName: Operator Guard
  io.artifacthub.keywords: operators, configmap, labels, kserve, ray
  io.artifacthub.resources: ConfigMap, Pod, Deployment, Job, RayCluster, RayJob, RayService
  io.kubewarden.policy.title: operator-guard
  io.kubewarden.policy.version: 0.4.0
  io.kubewarden.policy.description: Keeps edits of ConfigMaps and other objects from operators, inherits required labels, and reports missing prerequisites
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: medium
  # A reserved name that resolves nowhere. A publisher puts their registry here and runs `make generate`.
  io.kubewarden.policy.ociUrl: registry.invalid/operator-guard
  operator-guard/released: "2027-01-02T00:00:00Z"
  io.kubewarden.policy.usage: |
    # operator-guard

    Give at least one of these sections, or `annotations`, which has the settings of `labels`. Empty settings are invalid.

    ```yaml
    configMaps:      # keep the fields that people edit, and let the rest follow the operator
      - name: inferenceservice-config
        untilUpgrade: ["*/*ImageVersion", "*/*/*ImageVersion"]
    objects:         # do the same for an object of another kind
      - {apiVersion: apps/v1, kind: Deployment, name: kserve-controller-manager}
    labels:          # require labels, and give them to Pods from their owner or namespace
      required: [team]
      inherit: [owner, namespace]
    prerequisites:   # warn when a workload names something that does not exist
      - references: [serviceAccounts, configMaps]
    ```

    The project's Helm chart derives the rules and grants from your settings, and is the safer way
    to install. A scaffolded manifest has those of every section: remove what you do not need,
    `Secret` above all, and add a rule for any other kind under `objects`. Its custom kinds are
    checked, but audited only once you replace their `"*"` by a version that your cluster serves.
    Every setting is described in the project's `docs/settings.md`.
