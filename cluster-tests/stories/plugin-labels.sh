# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# docs/label-rollout.md: the rules are tried before the install, and deny nothing once they are mended.

source cluster-tests/lib/plugin.sh
install_plugin dev debug

values=$scratch/reader/labels.yaml
mends() { rows '"\(.namespace) \(.label) \(.workloads | join(","))"' kubectl guard labels --filename "$values" "$@"; }

# deploy NAME [LABEL...]: the labels are the Deployment's own, and not its Pods'.
deploy() {
  succeeds k create deployment "$1" --image none
  if (($# > 1)); then succeeds k label deployment "$@"; fi
  eventually has_pod "$1"
}

has_pod() { equal 1 count pods --selector "app=$1${2:-}"; }

names_the_labels_to_add() {
  run_manual label-rollout "Try the rules" 2
  shows_as_in_manual label-rollout "Try the rules" 3
  says "$(from_manual label-rollout "Try the rules" 3 | sed -n '/^To mend/,$p')"
  equal "search team deployment.apps/index" mends --namespace search
  exits 1 kubectl guard labels --filename "$values" --fail-on findings
  exits 2 kubectl guard labels --filename "$values" --namespace absent
}

tries_annotations_and_named_kinds() {
  succeeds kubectl guard labels --filename - <<<'
    labels: {required: [{key: tier, kinds: [Namespace], namespaceLabels: {cost-center: "*"}}]}
    annotations: {required: [{key: contact, kinds: [CronJob], from: [namespace]}]}'
  says namespace/search "kubectl annotate namespace shop 'contact=<value>'"
  does_not_say namespace/shop
  does_not_say deployment
  exits 2 kubectl guard labels --filename - <<<'labels: {required: [{key: a, kinds: [Widget]}]}'
  says "does not know"
}

names_a_missing_integration() {
  local namespace=runs
  make_namespace "$namespace"
  succeeds create kubectl '$pod + {apiVersion: "v1", kind: "Pod", metadata: {name: "step",
    ownerReferences: [{apiVersion: "argoproj.io/v1alpha1", kind: "Workflow", name: "run", uid: "w1", controller: true}]}}'
  succeeds kubectl guard labels --namespace runs --filename "$values"
  says "add argo to integrations"
  succeeds k delete pod step
}

follows_the_charts_other_values() {
  equal "search team deployment.apps/index" mends --filename - <<<'extraSkipNamespaces: ["sh*", cert-manager]'
  equal "search team deployment.apps/index" mends --filename - <<<'namespaceSelector: {matchLabels: {cost-center: cc-7}}'
  equal "shop cost-center deployment.apps/cart" mends --filename - <<<'objectSelector: {matchLabels: {app: cart}}'
  exits 2 kubectl guard labels --filename - <<<'labels: {requird: [team]}'
  says requird required
  exits 2 kubectl guard labels --filename - <<<'optIn: []'
  says "no rule"
}

names_what_no_namespace_can_mend() {
  succeeds kubectl label namespace shop cost-center=42
  succeeds kubectl guard labels --filename "$values"
  says "give the namespace's cost-center a value that the rule allows" --overwrite
  succeeds kubectl label namespace shop cost-center-
  succeeds kubectl guard labels --namespace search --filename - <<<'labels: {scope: pods, required: [{key: app, values: [web]}, owner]}'
  says 'it is "index"' "add it to each workload"
}

denies_none_once_they_are_added() {
  run_manual label-rollout "Add the labels" 1
  says "would meet the rules if it were created now" "lack what a new one would inherit: 3."
  succeeds kubectl guard labels --filename "$values" --fail-on findings
  install_chart --values "$values" --set labels.action=deny

  for namespace in shop search; do succeeds k delete pods --all; done
  namespace=shop
  eventually has_pod web ,team=web,cost-center=cc-42
  eventually has_pod cart ,team=checkout,cost-center=cc-42
  succeeds k create job backup --from cronjob/backup
  eventually equal 1 count pods --selector job-name=backup,team=web
  namespace=search
  eventually has_pod index ,team=search,cost-center=cc-7
  equal 0 count events --all-namespaces --field-selector reason=FailedCreate

  make_namespace unlabelled
  is_refused kubectl --namespace unlabelled run probe --image none
  says team
}

from_manual label-rollout "Try the rules" 1 >"$values"
for namespace in cert-manager kube-system; do
  [[ $namespace == kube-system ]] || make_namespace "$namespace"
  deploy skipped
done
namespace=search
make_namespace search cost-center=cc-7
deploy index
namespace=shop
make_namespace shop
deploy web
deploy cart team=checkout
succeeds k create cronjob backup --image none --schedule '0 0 29 2 *'

story "before any install, labels names what to add in each namespace" names_the_labels_to_add
story "it leaves out what the chart's values leave out, and names a mistake in them" follows_the_charts_other_values
story "it names a value that breaks a rule, and a label that has no source" names_what_no_namespace_can_mend
story "it tries annotations, kinds and namespaceLabels" tries_annotations_and_named_kinds
story "it names the integration that an owner needs" names_a_missing_integration
story "once the labels are added, the policy under deny refuses none of those workloads' Pods" denies_none_once_they_are_added
