# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# The time and memory of `kubectl guard status -A` against `kubectl get`. `make test-cluster` leaves it out:
#
#   cluster-tests/run.sh cluster-tests/measurements/status.sh

source cluster-tests/lib/plugin.sh

config_maps=10000 edited=100 rounds=5

# curl, because kubectl would send one request at a time.
create_config_maps() {
  jq -n --raw-output --argjson count "$config_maps" --argjson edited "$edited" --arg ca "$scratch/ca.crt" \
    --arg url "https://127.0.0.1:$api_port/api/v1/namespaces/$namespace/configmaps" \
    --arg token "$(cut -d , -f 1 "$scratch/tokens.csv")" '
    ([range(200) | {key: "setting-\(.)", value: ("x" * 33)}] | from_entries | tojson) as $text
    | range($count) | {metadata: {name: "config-\(.)\(if . % ($count / $edited) == 0 then "-edited" else "" end)"}, data: {"app.json": $text}}
    | "next\nurl = \($url | tojson)\ncacert = \($ca | tojson)\noauth2-bearer = \($token)\njson = \(tojson | tojson)\noutput = /dev/null"' |
    tail -n +2 >"$scratch/requests"
  curl --no-progress-meter --parallel --parallel-max 10 --config "$scratch/requests"
}

edit_some() {
  local number
  for ((number = 0; number < config_maps; number += config_maps / edited)); do
    edit '"app.json"' '.["setting-1"] = "mine"' "config-$number-edited"
  done
}

# measure NAME COMMAND...: prints the name, the seconds and the peak of memory in KiB.
measure() {
  "$gnu_time/time" --output "$scratch/time" --format "[\"$1\", %e, %M]" "${@:2}" >"$scratch/$1.json"
  cat "$scratch/time"
}

measures_both() {
  local round
  for ((round = 0; round < rounds; round++)); do
    measure status kubectl guard status --all-namespaces --output json
    measure plugin-alone kubectl-guard status --all-namespaces --output json
    measure get kubectl get configmaps --all-namespaces --output json
  done >"$scratch/rounds.json"
  equal "$edited" jq 'map(select(.state == "steady")) | length' "$scratch/status.json"
  equal "$config_maps" jq '.items | map(select(.data["app.json"] | length >= 9800)) | length' "$scratch/get.json"
  echo "$config_maps ConfigMaps of 10 kB, $edited of them edited. The median time and the highest memory of $rounds rounds:"
  jq --slurp --raw-output 'group_by(first)[] | transpose
    | "  \(.[0][0]): \(.[1] | sort | .[length / 2 | floor]) s, \(.[2] | max / 1024 | round) MiB"' "$scratch/rounds.json"
}

install_plugin release release
gnu_time=$(scripts/conda-env.sh time time)
enter_namespace many
stop kube-controller-manager
create_config_maps
install_chart --set-json 'configMaps=[{"name": "config-*"}]'
edit_some

story "status -A and kubectl get are measured on the same objects" measures_both
