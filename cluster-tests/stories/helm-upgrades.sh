# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# On the chart's defaults, one person installs KServe's ConfigMap with Helm, edits it and upgrades it.

source cluster-tests/lib/controller.sh

real=../shared/data/kserve/inferenceservice-config-kserve
config_map=configmap/inferenceservice-config
opened='.data | map_values(if startswith("{") then fromjson else . end)'

# These two print the ConfigMap of release 1 or 2.
small_release() { shipped "$1" | jq 'del(.metadata.ownerReferences)'; }

# KServe's files have `latest` where a release has its own tag.
real_release() {
  local versions=([1]=v0.11.2 [2]=v0.15.2)
  sed "s/latest\"/$1\"/; /^  namespace:/d" "$real-${versions[$1]}.yaml" | k create --dry-run=client --output json --filename -
}

# The ConfigMap is no template, because KServe's own settings hold `{{ .Name }}`.
helm_ships() {
  local chart=$scratch/kserve-chart folder
  folder=$(helm_folder "$major")
  mkdir -p "$chart/templates"
  echo "{apiVersion: v2, name: kserve, version: $1.0.0}" >"$chart/Chart.yaml"
  echo '{{ .Files.Get "config-map.json" }}' >"$chart/templates/config-map.yaml"
  "${origin}_release" "$1" >"$chart/config-map.json"
  succeeds "$folder/helm" upgrade --install kserve "$chart" --namespace "$namespace"
}

keeps_the_edit_and_takes_the_rest() {
  enter_namespace "$origin-helm$major"
  helm_ships 1
  edit logger '.memoryLimit = "4Gi"'
  says "now keeps /logger/memoryLimit"

  helm_ships 2
  equal 4Gi field logger .memoryLimit
  equal 2 field logger '.image | split(":")[1]'
  equal 2 field storageInitializer '.image | split(":")[1]'
  diff <("${origin}_release" 2 | jq --sort-keys "$opened | .logger.memoryLimit = \"4Gi\"") <(read_back "$config_map" "$opened" | jq .)
  equal /logger/memoryLimit kept "$config_map"
}

install_chart

for major in 3 4; do
  origin=small
  story "an edit survives a person's upgrade with Helm $major, and all else arrives" keeps_the_edit_and_takes_the_rest
  origin=real title="an edit to KServe 0.11's own ConfigMap survives the upgrade to 0.15 with Helm $major"
  if [[ -d ${real%/*} ]]; then story "$title" keeps_the_edit_and_takes_the_rest; else skip "$title" "${real%/*} is absent"; fi
done
