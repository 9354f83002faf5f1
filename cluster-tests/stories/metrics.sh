# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# A conflict in kube-system, which no audit visits: policy-server → OTLP → Prometheus → the manual's alert.

source cluster-tests/lib/corefile.sh

start_monitoring() {
  local port python
  for port in otlp_port scrape_port prometheus_port; do reserve_port "$port"; done
  python=$(otlp_folder)/python
  start receiver "$python" cluster-tests/fixtures/otlp_receiver.py "$otlp_port" "$scrape_port"
  jq -n --arg target "127.0.0.1:$scrape_port" '{
    global: {scrape_interval: "1s", evaluation_interval: "1s"}, rule_files: ["alert.yaml"],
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

counts_only_conflicts() {
  applies_dns 1
  edit_dns 1
  applies_dns 2
  eventually equal '[3]' writes 'accepted="true"'
  equal '[]' writes 'error_code!=""'
}

alerts_on_one_conflict() {
  equal '[]' query ALERTS .metric
  applies_dns 3
  has_edited_corefile 3
  eventually equal '[1]' writes 'accepted="true", error_code="409"'
  eventually equal '["firing ConfigMap kube-system"]' query ALERTS '.metric | "\(.alertstate) \(.resource_kind) \(.resource_namespace)"'
}

counts_until_it_is_seen() {
  applies_dns 3
  eventually equal '[2]' writes 'error_code="409"'
  succeeds k annotate configmap dns operator-guard/keep=Corefile
  applies_dns 3
  eventually equal '[7]' writes 'accepted="true"'
  equal '[2]' writes 'error_code="409"'
}

alerts_for_an_hour_each_time() {
  cp cluster-tests/fixtures/alert-test.yaml "$scratch"
  succeeds "$prometheus/promtool" test rules "$scratch/alert-test.yaml"
}

if ! has policy-server; then
  skip "a conflict in kube-system shows in policy-server's metrics, and raises the manual's alert" "policy-server is not on PATH"
  return
fi

namespace=kube-system prometheus=$(prometheus_folder)
from_manual install "Alert on conflicts" 1 >"$scratch/alert.yaml"
start_monitoring
release=operator-guard install_chart --set-json 'guards={"dns": {"name": "dns", "namespaces": ["kube-system"], "formats": {"Corefile": "lines"}}}'

story "an edit and a clean upgrade are counted without a code" counts_only_conflicts
story "a single write with a conflict in kube-system raises the manual's alert" alerts_on_one_conflict
story "each write is counted while the conflict stands, and none after keep" counts_until_it_is_seen
story "the alert ends after an hour, and a later conflict raises it again" alerts_for_an_hour_each_time
