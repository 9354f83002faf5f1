# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# On the chart's defaults, KServe's ConfigMap is installed, edited and upgraded, in each way that KServe is shipped.

source cluster-tests/lib/controller.sh

real=../shared/data/kserve/inferenceservice-config-kserve
config_map=configmap/inferenceservice-config
opened='.data | map_values(if startswith("{") then fromjson else . end)'

# These two print the ConfigMap of release 1 or 2.
small_release() { shipped "$1" | jq 'del(.metadata.ownerReferences)'; }

# KServe's files have `latest` where a release has its own tag.
real_release() {
  local versions=([1]=v0.11.2 [2]=v0.15.2)
  sed "s/latest\"/$1\"/" "$real-${versions[$1]}.yaml" | kubectl create --dry-run=client --output json --filename - |
    jq 'del(.metadata.namespace)'
}

# The ConfigMap is no template, because KServe's own settings hold `{{ .Name }}`.
helm_ships() {
  local chart=$scratch/kserve-chart folder
  folder=$(helm_folder "${way#helm-}")
  mkdir -p "$chart/templates"
  echo "{apiVersion: v2, name: kserve, version: $1.0.0}" >"$chart/Chart.yaml"
  echo '{{ .Files.Get "config-map.json" }}' >"$chart/templates/config-map.yaml"
  cp "$scratch/release-$1.json" "$chart/config-map.json"
  succeeds "$folder/helm" upgrade --install kserve "$chart" --namespace "$namespace"
}

# ships_release 1|2. An operator applies; Helm and kubectl are run by the person who edits.
ships_release() {
  case $way in
    helm-*) helm_ships "$1" ;;
    kubectl) succeeds k apply --server-side --filename "$scratch/release-$1.json" ;;
    *) ships "$way" cat "$scratch/release-$1.json" ;;
  esac
}

keeps_the_edit_and_takes_the_rest() {
  local version
  enter_namespace "$way"
  ships_release 1
  edit logger '.memoryLimit = "4Gi"'
  says "now keeps /logger/memoryLimit"

  ships_release 2
  equal 4Gi field logger .memoryLimit
  equal 2 field logger '.image | split(":")[1]'
  diff <(jq --sort-keys "$opened | .logger.memoryLimit = \"4Gi\"" "$scratch/release-2.json") <(read_back "$config_map" "$opened" | jq .)
  equal /logger/memoryLimit kept "$config_map"

  version=$(read_back "$config_map" .metadata.resourceVersion)
  # managedFields holds times in whole seconds, so a quick repeat could hide a loop.
  sleep 1.1
  ships_release 2
  equal "$version" read_back "$config_map" .metadata.resourceVersion
}

# The fixture is what release 0.3.0 stored, with the edited keys taken from their applier.
store_as_0_3_0() {
  enter_namespace "earlier-$way"
  jq '.metadata |= (del(.uid, .namespace) | .name = "inferenceservice-config")' \
    tests/fixtures/stored-by-0.3.0-config-map.json >"$scratch/of-0.3.0.json"
  succeeds k create --filename "$scratch/of-0.3.0.json"
  # A create makes its sender the owner of every field, and an update may name other owners.
  succeeds k replace --filename "$scratch/of-0.3.0.json"
}

keeps_the_edits_of_0_3_0() {
  namespace=earlier-$way
  jq -n '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "inferenceservice-config"}, data: {
    "app.json": ({hosts: ["a", "b"], limit: 1, tag: 2} | tojson), Corefile: "errors\ncache 30\nloop\nreload\nready\n",
    "app.yaml": "level: info\nport: 81\n", "commented.yaml": "timeout: 30\nretries: 1\nmode: b\n", notes: "two"
  }}' >"$scratch/upgrade.json"
  ships "$way" cat "$scratch/upgrade.json"
  equal '{"hosts":["a","mine","b"],"limit":4,"tag":2}' read_back "$config_map" '.data["app.json"]'
  equal $'errors\ncache 99\nloop\nreload\nready' read_back "$config_map" .data.Corefile
  equal "mine two" read_back "$config_map" '"\(.data.added) \(.data.notes)"'
}

for way in forced-apply unforced-apply; do store_as_0_3_0; done
install_chart
for way in forced-apply unforced-apply; do
  story "by $way, an object that 0.3.0 stored keeps its edits and takes an upgrade" keeps_the_edits_of_0_3_0
done

origin=real subject="KServe's own ConfigMap, from 0.11 to 0.15,"
if [[ ! -d ${real%/*} ]]; then
  skip "$subject keeps an edit" "${real%/*} is absent"
  origin=small subject="a small copy of KServe's ConfigMap"
fi
for number in 1 2; do "${origin}_release" "$number" >"$scratch/release-$number.json"; done
for way in forced-apply unforced-apply helm-3 helm-4 kubectl; do
  story "by $way, $subject keeps an edit, takes all else, and comes to rest" keeps_the_edit_and_takes_the_rest
done
