# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # $pod is jq's; shares its variables with lib/
# What depends on the policy server, and what does not.

protects_only_the_guarded() {
  stop webhook
  needs_the_webhook reconcile 3 --force-conflicts
  equal RawDeployment field deploy .defaultDeploymentMode
  succeeds k create configmap other --from-literal key=1
  succeeds k patch configmap other --patch '{"data": {"key": "2"}}'
  succeeds create kubectl '{apiVersion: "v1", kind: "ConfigMap", metadata: {generateName: "unnamed-"}}'
}

lets_workloads_scale_and_go() {
  local namespace=apps
  needs_the_webhook k set image deployment/web none=other
  needs_the_webhook k label deployment web team=other --overwrite
  succeeds k patch deployment idle --patch '{"spec": {"replicas": 0}}'
  eventually equal 0 count pods --selector app=idle
  succeeds k delete deployment web --cascade=orphan --timeout 2m
  equal '[null]' jq --compact-output '[.items[].metadata.ownerReferences]' <(k get replicasets --selector app=web --output json)

  local patch=(k patch raycluster ray --type json --patch)
  succeeds "${patch[@]}" '[{"op": "add", "path": "/spec/workerGroupSpecs/0/replicas", "value": 0}]'
  succeeds "${patch[@]}" '[{"op": "add", "path": "/spec/suspend", "value": true}]'
  needs_the_webhook "${patch[@]}" '[{"op": "add", "path": "/spec/workerGroupSpecs/0/template/metadata", "value": {}}]'
  needs_the_webhook "${patch[@]}" '[{"op": "add", "path": "/spec/headGroupSpec/labels", "value": {"team": ""}}]'
  needs_the_webhook "${patch[@]}" '[{"op": "remove", "path": "/spec/headGroupSpec"}]'
}

lets_many_worker_groups_scale() {
  local namespace=apps patch=(k patch raycluster large --type json --patch)
  succeeds "${patch[@]}" '[{"op": "add", "path": "/spec/workerGroupSpecs/199/replicas", "value": 3}]'
  succeeds "${patch[@]}" "$(jq -n '[range(200) | {op: "add", path: "/spec/workerGroupSpecs/\(.)/replicas", value: 0}]')"
  needs_the_webhook "${patch[@]}" '[{"op": "add", "path": "/spec/workerGroupSpecs/199/labels", "value": {"team": ""}}]'
  says "connection refused"
  succeeds "${patch[@]}" '[{"op": "remove", "path": "/spec/workerGroupSpecs/0"}]'
  needs_the_webhook "${patch[@]}" '[{"op": "replace", "path": "/spec/workerGroupSpecs/198/groupName", "value": "new"}]'
}

lets_runs_shrink_and_stop() {
  local namespace=apps
  succeeds k patch sparkapplication run --type merge --patch '{"spec": {"executor": {"instances": 1}}}'
  needs_the_webhook k patch sparkapplication run --type merge --patch '{"spec": {"executor": {"image": "other"}}}'
  succeeds k patch workflow run --type merge --patch '{"spec": {"shutdown": "Stop"}}'
  needs_the_webhook k patch workflow run --type merge --patch '{"spec": {"podMetadata": {"labels": {"team": ""}}}}'
  succeeds k patch taskrun run --type merge --patch '{"spec": {"status": "TaskRunCancelled"}}'
  needs_the_webhook k patch taskrun run --type merge --patch '{"spec": {"taskRef": {"name": "other"}}}'
}

replaces_pods_and_scales_a_ray_service() {
  local namespace=apps patch=(k patch rayservice serve --type json --patch)
  succeeds k scale deployment idle --replicas 1
  eventually equal 1 count pods --selector 'app=idle,!team'
  succeeds "${patch[@]}" '[{"op": "add", "path": "/spec/rayClusterConfig/workerGroupSpecs/199/replicas", "value": 3}]'
  needs_the_webhook "${patch[@]}" '[{"op": "add", "path": "/spec/rayClusterConfig/workerGroupSpecs/199/labels", "value": {"team": ""}}]'
  says "connection refused"
}

stops_no_pod_under_warn() {
  install_chart "${values[@]}" --set labels.action=warn
  stop webhook
  succeeds k create deployment unlabelled --image none
  eventually equal 1 count pods --selector app=unlabelled
}

only_warns_an_operator() {
  install_chart "${values[@]}" --set-json 'labelledKinds=[
    {"apiVersion": "v1", "kind": "ConfigMap"},
    {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease"},
    {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}]'
  is_refused k create configmap unlabelled
  says "lacks the required"
  is_refused kubectl create priorityclass unlabelled
  says "lacks the required"
  succeeds k delete configmap inferenceservice-config
  succeeds reconcile 3
  says Warning "lacks the required"
}

spares_the_platform() {
  stop webhook
  needs_the_webhook k create configmap unlabelled
  needs_the_webhook k run new --image none
  succeeds create operator '{apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: {name: "leader"}}'
  succeeds create operator '{apiVersion: "v1", kind: "ConfigMap",
    metadata: {name: "app-leader", annotations: {"control-plane.alpha.kubernetes.io/leader": "{}"}}}'
  succeeds k run exempt --image none --as '"quoted\name' --as-group system:masters
  make_namespace fresh
  eventually kubectl --namespace fresh get configmap kube-root-ca.crt
  for namespace in sandbox-1 calico-system cattle-system; do make_namespace "$namespace"; done
  for namespace in kube-system kubewarden sandbox-1 calico-system cattle-system; do
    succeeds k run needed --image none
  done
  succeeds kubectl --namespace kube-system create configmap app-config
  succeeds kubectl --namespace apps annotate pods --all note=passes
  succeeds kubectl delete namespace apps --timeout 2m
}

values=(--values cluster-tests/fixtures/config-maps.yaml --values cluster-tests/fixtures/labels.yaml
  --set 'extraSkipNamespaces={cattle-*}')
add_kind ray.io/v1 RayCluster
add_kind ray.io/v1 RayService
add_kind sparkoperator.k8s.io/v1beta2 SparkApplication
add_kind argoproj.io/v1alpha1 Workflow
add_kind tekton.dev/v1 TaskRun
install_chart "${values[@]}" --set 'integrations={argo,spark,tekton}'
namespace=apps
make_namespace "$namespace" team=vision cost-center=42
succeeds k create deployment web --image none --replicas 2
succeeds k create deployment idle --image none
succeeds create kubectl '{apiVersion: "ray.io/v1", kind: "RayCluster", metadata: {name: "ray"},
  spec: {headGroupSpec: {template: $pod}, workerGroupSpecs: [{groupName: "small", template: $pod}]}}'
succeeds create kubectl '{apiVersion: "ray.io/v1", kind: "RayCluster", metadata: {name: "large"},
  spec: {headGroupSpec: {template: $pod}, workerGroupSpecs: [range(200) | {groupName: "group-\(.)", replicas: 1, template: $pod}]}}'
succeeds create kubectl '{apiVersion: "ray.io/v1", kind: "RayService", metadata: {name: "serve"},
  spec: {rayClusterConfig: {workerGroupSpecs: [range(200) | {groupName: "group-\(.)", template: $pod}]}}}'
succeeds create kubectl '{apiVersion: "sparkoperator.k8s.io/v1beta2", kind: "SparkApplication", spec: {executor: {instances: 4}}},
  {apiVersion: "argoproj.io/v1alpha1", kind: "Workflow", spec: {templates: [{container: {}}]}},
  {apiVersion: "tekton.dev/v1", kind: "TaskRun", spec: {taskRef: {name: "build"}}} | .metadata.name = "run"'
eventually equal 3 count pods
namespace=kserve
make_namespace "$namespace"
succeeds reconcile 1
edit deploy '.defaultDeploymentMode = "RawDeployment"'

story "with the webhook stopped, the guarded ConfigMap is safe and others can be written" protects_only_the_guarded
story "with the webhook stopped, workloads scale down and are orphaned, and no template changes" lets_workloads_scale_and_go
story "with the webhook stopped, one or all of Ray's 200 worker groups scale, and one goes" lets_many_worker_groups_scale
story "with the webhook stopped, Spark's executors scale down, and Argo's and Tekton's runs are stopped" lets_runs_shrink_and_stop
story "with the webhook stopped, a Deployment gets its Pods, and a RayService's workers scale" replaces_pods_and_scales_a_ray_service
story "with the webhook stopped, rules that only warn stop no Pod" stops_no_pod_under_warn
story "labelledKinds are checked, and an operator's guarded ConfigMap only draws a warning" only_warns_an_operator
story "with the webhook stopped, the network plugin, leaders, CA bundles and deletions go on" spares_the_platform
