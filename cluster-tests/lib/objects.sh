# shellcheck shell=bash disable=SC2154 # scratch is set in harness.sh
# The objects that the stories write, and ways to read them back.

# The stories set this to the namespace that they work in.
namespace=default

# enter_namespace NAME: a new one, for a story that needs no service account in it.
enter_namespace() {
  namespace=$1
  succeeds kubectl create namespace "$1"
}

k() { kubectl --namespace "$namespace" "$@"; }

# add_hook: the user `hook`, with a token that is bound to a Pod, as the kubelet gives one to a Job.
add_hook() {
  local token
  succeeds kubectl create clusterrolebinding "$namespace" --clusterrole cluster-admin --serviceaccount "$namespace:default"
  succeeds k run hook --image none
  token=$(k create token default --bound-object-kind Pod --bound-object-name hook)
  jq --arg token "$token" '.users[0].user = {$token}' "$scratch/alice.kubeconfig" >"$scratch/hook.kubeconfig"
}

# read_back KIND/NAME JQ_FILTER
read_back() { k get "$1" --output json | jq --raw-output --compact-output --sort-keys "$2"; }

# field KEY JQ_PATH [CONFIG_MAP]: a field of the JSON in one key.
field() { read_back "configmap/${3:-inferenceservice-config}" ".data.$1 | fromjson | $2"; }

# edit KEY JQ_ASSIGNMENT [CONFIG_MAP]: what a person does in `kubectl edit`.
edit() {
  local name=${3:-inferenceservice-config} patch
  patch=$(read_back "configmap/$name" "{data: {$1: (.data.$1 | fromjson | $2 | tojson)}}")
  succeeds k patch configmap "$name" --type merge --field-manager kubectl-edit --patch "$patch"
}

# shipped VERSION: the ConfigMap as a release of the operator has it, owned by `owners` if set.
shipped() {
  jq -n --arg version "$1" --argjson owners "${owners:-null}" '{
    apiVersion: "v1", kind: "ConfigMap",
    metadata: {name: "inferenceservice-config", annotations: {version: $version}, ownerReferences: $owners},
    data: {
      deploy: {defaultDeploymentMode: "Serverless"},
      logger: {image: "agent:\($version)", memoryLimit: "1Gi"},
      storageInitializer: {image: "storage:\($version)", memoryLimit: "1Gi"},
      "new-in-\($version)": {}
    } | map_values(tojson)
  }'
}

# reconcile VERSION [OPTION...]: the operator's server-side apply.
reconcile() {
  shipped "$1" | operator --namespace "$namespace" apply --server-side --field-manager operator "${@:2}" --filename -
}

# applies_as MANAGER [JQ_FILTER [OPTION...]]: an operator's unforced apply of version 1, changed by the filter.
applies_as() {
  shipped 1 | jq "del(.metadata.ownerReferences) | ${2:-.}" |
    operator --namespace "$namespace" apply --server-side --field-manager "$1" "${@:3}" --filename -
}

# Fails if 100 forced applies of version 2 change the stored ConfigMap.
reconciles_without_a_write() {
  local version round
  version=$(read_back configmap/inferenceservice-config .metadata.resourceVersion)
  for round in {1..100}; do
    succeeds reconcile 2 --force-conflicts
    # managedFields holds times in whole seconds, so a quick run could hide a loop.
    if ((round == 50)); then sleep 1.1; fi
  done
  equal "$version" read_back configmap/inferenceservice-config .metadata.resourceVersion
}

# owned_by KIND/NAME: ownerReferences for what it controls.
owned_by() {
  read_back "$1" '[{apiVersion, kind, name: .metadata.name, uid: .metadata.uid, controller: true}]'
}

# create CLIENT JQ_OBJECT [OPTION...]. In the object, $pod is a pod template without labels.
create() {
  jq -n --argjson pod '{"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}}' "$2" |
    "$1" --namespace "$namespace" create "${@:3}" --filename -
}

count() { k get "$@" --output json | jq '.items | length'; }

is_gone() { [[ -z $(k get "$1" --ignore-not-found --output name || echo unknown) ]]; }
