# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# The time and memory of each of the plugin's commands, on a small cluster and on a large one. `make test-cluster` leaves it out:
#
#   cluster-tests/run.sh cluster-tests/measurements/status.sh

source cluster-tests/lib/plugin.sh

rounds=${ROUNDS:-3}
# Each release has this many ConfigMaps of 2 kB, and a CRD of 1.4 MB. One ConfigMap of every fifth release is edited.
per_release=20

# post RESOURCE: creates the objects on standard input. curl, because kubectl would send one request at a time.
post() {
  jq --raw-output --arg ca "$scratch/ca.crt" --arg token "$(cut -d , -f 1 "$scratch/tokens.csv")" \
    --arg url "https://127.0.0.1:$api_port/api/v1/namespaces/$namespace/$1?fieldManager=helm" \
    '"next\nurl = \($url | tojson)\ncacert = \($ca | tojson)\noauth2-bearer = \($token)\njson = \(tojson | tojson)\nfail\noutput = /dev/null"' |
    tail -n +2 >"$scratch/requests"
  curl --no-progress-meter --parallel --parallel-max 10 --config "$scratch/requests"
}

# config_maps FROM TO: the manifests of those releases.
config_maps() {
  jq -n --compact-output --argjson from "$1" --argjson to "$2" --argjson count "$per_release" --arg namespace "$namespace" '
    ([range(40) | {key: "setting-\(.)", value: ("x" * 33)}] | from_entries | tojson) as $text
    | range($from; $to) as $release | range($count)
    | {apiVersion: "v1", kind: "ConfigMap", data: {"app.json": $text, size: "1"}, metadata: {name: "config-\($release)-\(.)",
        annotations: {"meta.helm.sh/release-name": "app-\($release)", "meta.helm.sh/release-namespace": $namespace}}}'
}

# add_releases FROM TO: writes what Helm would, and in a fraction of its time.
add_releases() {
  local release
  config_maps "$1" "$2" | post configmaps
  for ((release = $1; release < $2; release++)); do
    {
      printf '{"namespace": "%s", ' "$namespace"
      cat "$scratch/release-start"
      config_maps "$release" $((release + 1)) | jq --join-output '"---\n\(.)\n" | tojson[1:-1]'
      printf '"}'
    } | gzip --fast | base64 --wrap 0 | jq --raw-input --arg name "app-$release" '{type: "helm.sh/release.v1", stringData: {release: .},
      metadata: {name: "sh.helm.release.v1.\($name).v1", labels: {owner: "helm", $name, status: "deployed", version: "1"}}}'
  done | post secrets
  for ((release = $1; release < $2; release += 5)); do
    succeeds k patch configmap "config-$release-0" --patch '{"data": {"size": "2"}}'
  done
}

# How many Secrets the API server has been asked for by name.
secrets_fetched() {
  kubectl get --raw /metrics | awk '/^apiserver_request_total.*resource="secrets".*verb="GET"/ { sum += $NF } END { print sum + 0 }'
}

# measure NAME COMMAND...: prints the name, three times and the peak of memory in KiB. What the command prints is in NAME.out.
measure() {
  "$gnu_time/time" --output "$scratch/time" \
    --format "{\"name\": \"$1\", \"wall\": %e, \"user\": %U, \"system\": %S, \"peak\": %M}" \
    "${@:2}" >"$scratch/$1.out" 2>"$scratch/errors" || fail "$(cat "$scratch/errors")"
  cat "$scratch/time"
}

# One round leaves the cluster as it found it, but for the records.
measure_round() {
  local plugin=(kubectl-guard --namespace "$namespace") object=configmap/config-0-0 fetched
  fetched=$(secrets_fetched)
  measure scan "${plugin[@]}" scan --output json
  equal $((fetched + releases)) secrets_fetched
  measure adopt "${plugin[@]}" adopt
  measure status "${plugin[@]}" status --output json
  measure diff "${plugin[@]}" diff "$object"
  measure keep "${plugin[@]}" keep "$object" /size --dry-run
  measure release "${plugin[@]}" release "$object" /size --dry-run
  measure preview "${plugin[@]}" preview --filename "$scratch/manifests.yaml"
  measure export "${plugin[@]}" export
  measure import "${plugin[@]}" import --filename "$scratch/export.out"
  measure render "${plugin[@]}" render --edits "$scratch/export.out" <"$scratch/manifests.yaml"
  measure doctor "${plugin[@]}" doctor --watch 0
  measure labels "${plugin[@]}" labels --filename cluster-tests/fixtures/labels.yaml
  measure forget "${plugin[@]}" forget --yes
  measure "kubectl get" kubectl get configmaps --namespace "$namespace" --output json
}

# grows_to RELEASES
grows_to() {
  local round
  uninstall_chart
  add_releases "$releases" "$1"
  releases=$1
  install_chart --set-json 'configMaps=[{"name": "config-*"}]'
  for ((round = 0; round < rounds; round++)); do measure_round; done >"$scratch/rounds.json"
  equal $((releases / 5)) jq length "$scratch/scan.out"
  equal $((releases / 5)) jq 'map(select(.state == "steady")) | length' "$scratch/status.out"
  echo "$releases releases, $((releases * per_release)) ConfigMaps. The median times and the highest memory of $rounds rounds:"
  jq --slurp --raw-output 'def median: sort | .[length / 2 | floor] * 100 | round / 100;
    group_by(.name)[] | "  \(.[0].name): \(map(.wall) | median) s, \(map(.user + .system) | median) s of CPU, \(map(.peak) | max / 1024 | round) MiB"
  ' "$scratch/rounds.json"
  equal true jq --slurp 'map(select(.name == "scan").peak) | max < 150 * 1024' "$scratch/rounds.json"
}

measures_a_small_cluster() { grows_to 5; }
measures_a_large_cluster() { grows_to 500; }

install_plugin release release
gnu_time=$(scripts/conda-env.sh time time)
enter_namespace many
stop kube-controller-manager
releases=0
# A release holds its CRD twice, as a template and as a manifest.
jq -n --join-output '"---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\nspec:\n"
  + ([range(9000) | "  field\(.):\n    type: string\n    description: \("What this field means, at some length. " * 3)\n"] | add)
  | {chart: {templates: [{data: @base64}]}, manifest: .} | tojson[1:-2]' >"$scratch/release-start"
config_maps 0 1 | jq --raw-output '"---\n\(.)"' >"$scratch/manifests.yaml"
install_chart

story "each command is measured on a small cluster" measures_a_small_cluster
story "each command is measured on a cluster of 10,000 objects" measures_a_large_cluster
