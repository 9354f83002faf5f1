# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # $pod is jq's; shares its variables with lib/
# A rollout of labels that goes by the audit, on a cluster with old workloads and no Ray.

# change_values OPTION...
change_values() {
  succeeds helm upgrade operator-guard deploy/operator-guard --namespace kubewarden --reset-then-reuse-values "$@"
  activate_policies
}

read_findings() { audit && run_manual install "The audit" 1; }

warns() {
  change_values --set-json 'extraSkipNamespaces=["cattle-*", "cert-manager"]' --set-json 'labels={"action": "warn", "scope": "pods",
    "required": [{"key": "team", "from": ["owner", "namespace"]}, {"key": "cost-center", "from": ["namespace"]}]}'
  succeeds k create deployment cart --image none
  says Warning "lacks the required"
  eventually equal 1 count pods --selector app=cart
}

lists_all_that_would_be_denied() {
  read_findings
  says "Deployment shop/web" "Deployment shop/cart" "StatefulSet data/db" "CronJob data/backup" "Pod data/broker-0"
  says "namespace shop"
  does_not_say calico-system
  equal "" reported '.summary.error > 0'
}

# Each cure is one that a finding names.
has_no_findings_once_sources_are_added() {
  succeeds kubectl label namespace shop team=web cost-center=42
  succeeds kubectl label namespace data cost-center=7
  succeeds kubectl --namespace data label statefulset/db cronjob/backup team=storage
  eventually lists_only_the_broker
  succeeds kubectl label namespace data team=data
  eventually lists_nothing
}

# The policy server keeps a namespace for five seconds.
lists_only_the_broker() { read_findings && says "Pod data/broker-0" && equal 1 wc --lines <<<"$told"; }
lists_nothing() { read_findings && equal "" echo "$told"; }

breaks_nothing_by_denying() {
  change_values --set labels.action=deny
  succeeds kubectl delete pods --all --all-namespaces
  succeeds kubectl --namespace data create job now --from cronjob/backup
  namespace=data
  succeeds create operator "$broker"
  eventually equal 2 count pods --selector team=storage,cost-center=7
  equal 1 count pods --selector team=data,cost-center=7
  namespace=shop
  eventually equal 3 count pods --selector team=web,cost-center=42
  for namespace in "${platform[@]}"; do eventually equal 1 count pods; done
  audit
  equal "" reported '.summary.fail + .summary.error > 0'
  [[ $(reported true) == *"Deployment/shop/web"* ]]

  namespace=default
  is_refused k create deployment unlabelled --image none
  says "lacks the required"
}

lists_a_cluster_scoped_object() {
  release=operator-guard install_chart --set-json 'labels={"required": ["team"], "action": "warn"}' \
    --set-json 'labelledKinds=[{"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}]'
  succeeds kubectl create priorityclass urgent
  read_findings
  says "PriorityClass urgent lacks the required"
  does_not_say null
  succeeds kubectl label priorityclass urgent team=a
  release=operator-guard install_chart --set-json 'labels={"required": [{"key": "team", "from": ["namespace"]}]}'
  read_findings
  says "Deployment shop/web lacks the required"
}

# The scanner visits none of these, and none has a label.
platform=(calico-system cattle-system cert-manager)
for namespace in "${platform[@]}"; do
  make_namespace "$namespace"
  succeeds k create deployment controller --image none
done
namespace=data
make_namespace "$namespace"
succeeds k create cronjob backup --image none --schedule '0 0 30 2 *'
succeeds create kubectl '{apiVersion: "apps/v1", kind: "StatefulSet", metadata: {name: "db"},
  spec: {selector: {matchLabels: {app: "db"}}, template: ($pod | del(.spec.restartPolicy) | .metadata.labels.app = "db")}}'
# A Pod whose controller the chart does not know, so that no workload's finding stands for it.
add_kind example.com/v1 Broker
succeeds create kubectl '{apiVersion: "example.com/v1", kind: "Broker", metadata: {name: "broker"}}'
broker='$pod + {apiVersion: "v1", kind: "Pod", metadata: {name: "broker-0", ownerReferences: '"$(owned_by broker/broker)}}"
succeeds create operator "$broker"
namespace=shop
make_namespace "$namespace"
succeeds k create deployment web --image none --replicas 2
eventually equal 7 count pods --all-namespaces
install_scanner
release=operator-guard install_chart

story "under warn, an unlabelled workload is told and still gets its Pods" warns
story "without Ray, the audit lists all that would be denied" lists_all_that_would_be_denied
story "the list empties as sources are added" has_no_findings_once_sources_are_added
story "under deny, every Pod comes back, with its labels" breaks_nothing_by_denying
story "the list has the findings on cluster-scoped objects too, and on workloads that no new Pod mends" lists_a_cluster_scoped_object
