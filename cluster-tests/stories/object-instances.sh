# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # $pod is jq's; shares its variables with lib/
# What the chart's instances for `objects` are sent, in an audit and in an outage too.

# widget SIZE: the operator's apply of a cluster-scoped object.
widget() {
  jq -n --argjson size "$1" '{apiVersion: "example.com/v1", kind: "Widget", metadata: {name: "main"}, spec: {$size}}' |
    operator apply --server-side --force-conflicts --field-manager operator --filename -
}

warns_of_a_scale() {
  succeeds k scale deployment controller --replicas 2
  does_not_say Warning
  succeeds k scale deployment controller --replicas 0
  says Warning "cannot record a scale to 0"
  succeeds k scale deployment other --replicas 0
  does_not_say Warning
}

# The guard for Gadget names a kind that the cluster lacks.
audits_each_kind_that_exists() {
  audit
  equal "Deployment/apps/controller Deployment/apps/other Widget/main" reported '.results != []'
}

stops_only_the_guarded() {
  stop webhook
  needs_the_webhook k set image deployment/controller none=other
  needs_the_webhook widget 2
  succeeds k set image deployment/other none=other
  succeeds k scale deployment controller --replicas 3
  eventually equal 3 count pods --selector app=controller
  succeeds k delete deployment controller --cascade=foreground --timeout 2m
}

lets_the_policy_server_start() {
  install_chart --set-json 'objects=[{"apiVersion": "apps/v1", "kind": "Deployment", "name": "*"},
    {"apiVersion": "v1", "kind": "Pod", "name": "*"}]'
  stop webhook
  needs_the_webhook k create deployment new --image none
  succeeds k run network-plugin --image none
  for namespace in kubewarden kube-system; do
    succeeds k create deployment needed --image none
    eventually equal 1 count pods
    succeeds k set image deployment/needed none=next
    eventually equal 2 count pods
  done
}

add_kind example.com/v1 Widget Cluster
succeeds widget 1
install_scanner
namespace=apps
make_namespace "$namespace"
for name in controller other; do succeeds operator --namespace "$namespace" create deployment "$name" --image none; done
install_chart --set-json 'configMaps=[]' --set-json 'objects=[
  {"apiVersion": "apps/v1", "kind": "Deployment", "name": "controller", "namespaces": ["apps"]},
  {"apiVersion": "example.com/v1", "kind": "Widget", "name": "main"},
  {"apiVersion": "example.com/v1", "kind": "Gadget", "name": "main"}]'

story "a person who scales a guarded Deployment to 0 is warned" warns_of_a_scale
story "each guarded kind is audited, though another is missing" audits_each_kind_that_exists
story "with the webhook stopped, only guarded objects wait, and they can still be scaled and deleted" stops_only_the_guarded
story "with the webhook stopped, a guard of all Deployments and Pods lets the policy server be rolled out" lets_the_policy_server_start
