# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# A conflict in kube-system, which no audit visits: policy-server → OTLP → Prometheus → the manual's alert.

source cluster-tests/lib/corefile.sh

start_monitoring() {
  local port python
  for port in otlp_port scrape_port prometheus_port; do reserve_port "$port"; done
  python=$(otlp_folder)/python
  start receiver "$python" cluster-tests/fixtures/otlp_receiver.py "$otlp_port" "$scrape_port"
  jq -n --arg target "127.0.0.1:$scrape_port" '{
    global: {scrape_interval: "1s", evaluation_interval: "1s"}, rule_files: ["alert.yaml", "brief-alert.yaml"],
    scrape_configs: [{job_name: "policy-server", static_configs: [{targets: [$target]}]}]
  }' >"$scratch/prometheus.json"
  start prometheus "$prometheus/prometheus" --config.file "$scratch/prometheus.json" \
    --storage.tsdb.path "$scratch/prometheus" --web.listen-address "127.0.0.1:$prometheus_port"

  unset "${!OTEL_@}"
  export KUBEWARDEN_ENABLE_METRICS=true OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:$otlp_port OTEL_METRIC_EXPORT_INTERVAL=500
}

# query PROMQL JQ_FILTER: that part of each series, as a JSON list.
query() {
  curl --silent --fail "http://127.0.0.1:$prometheus_port/api/v1/query" --data-urlencode "query=$1" |
    jq --compact-output "[.data.result[] | $2]"
}

writes() { query "sum(kubewarden_policy_evaluations_total{resource_namespace=\"kube-system\", $1})" '.value[1] | tonumber'; }

# alerts NAME
alerts() { query "ALERTS{alertname=\"$1\"}" '.metric | "\(.alertstate) \(.resource_kind) \(.resource_namespace)"'; }

firing='["firing ConfigMap kube-system"]'

counts_only_conflicts() {
  applies_dns 1
  edit_dns 1
  applies_dns 2
  eventually equal '[3]' writes 'accepted="true"'
  equal '[]' writes 'error_code!=""'
  equal '[]' alerts OperatorGuardConflict
}

alerts_on_one_conflict() {
  applies_dns 3
  has_edited_corefile 3
  eventually equal "$firing" alerts BriefConflict
  eventually equal "$firing" alerts OperatorGuardConflict
  equal '[1]' writes 'accepted="true", error_code="409"'
}

alerts_again_at_the_next_write() {
  eventually equal '[]' alerts BriefConflict
  applies_dns 3
  eventually equal "$firing" alerts BriefConflict
}

counts_none_once_it_is_seen() {
  succeeds k annotate configmap dns operator-guard/keep=Corefile
  applies_dns 3
  eventually equal '[7]' writes 'accepted="true"'
  equal '[2]' writes 'error_code="409"'
}

if ! has policy-server; then
  skip "a conflict in kube-system shows in policy-server's metrics, and raises the manual's alert" "policy-server is not on PATH"
  return
fi

namespace=kube-system prometheus=$(prometheus_folder)
from_manual install "Alert on conflicts" 1 >"$scratch/alert.yaml"
# The same rule under other names, with a window that a story can wait out.
sed 's/1h/15s/; s/OperatorGuardConflict/BriefConflict/; s/operator_guard:/brief:/g' "$scratch/alert.yaml" >"$scratch/brief-alert.yaml"
start_monitoring
release=operator-guard install_chart --set-json 'guards={"dns": {"name": "dns", "namespaces": ["kube-system"], "formats": {"Corefile": "lines"}}}'

story "an edit and a clean upgrade are counted without a code" counts_only_conflicts
story "a single write with a conflict in kube-system raises the manual's alert" alerts_on_one_conflict
story "the alert ends with its window, and the next write raises it again" alerts_again_at_the_next_write
story "no write is counted as a conflict after keep" counts_none_once_it_is_seen
