# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# A pin counts as the API server would store it.

source cluster-tests/lib/controller.sh

declare -A stored=(
  [memory]='.containers[0].resources.limits.memory == "2Gi"'
  [cpu]='.containers[0].resources.limits.cpu == "500m"'
  [host-network]='.hostNetwork == null'
  [port]='.containers[0].ports == [{name: "metrics", containerPort: 9090, protocol: "TCP"}]'
)

# unpinned RELEASE: the Deployment of that `name`, as the operator ships it.
unpinned() { controller "$1" ".metadata.name = \"$name\" | .spec.replicas = 0 | .spec.template.spec.hostNetwork = true"; }

holds_its_pin() { equal true read_back "deployment/$name" ".spec.template.spec | ${stored[$name]}"; }

failing() { reported 'any(.results[]; .result != "pass")'; }

fails_the_audit_until_it_is_applied() {
  audit
  equal "Deployment/apps/cpu Deployment/apps/host-network Deployment/apps/memory Deployment/apps/port" failing
  for name in "${!stored[@]}"; do
    ships forced-apply unpinned 1
    holds_its_pin
  done
  audit
  equal "" failing
}

add_a_validating_instance() {
  succeeds kubectl create --filename - <<<"$(kubectl get clusteradmissionpolicies --output json | jq '.items[]
    | select(.spec.mutating) | {apiVersion, kind, metadata: {name: "\(.metadata.name)-validating"}, spec}
    | .spec.mutating = false | .spec.settings.mutate = false')"
  activate_policies
}

passes_a_validating_instance() {
  ships forced-apply unpinned 2
  holds_its_pin
  repeats_without_a_write "deployment/$name" forced-apply unpinned 2
  ships put unpinned 1
  holds_its_pin
  succeeds k set env "deployment/$name" PROXY=on
  succeeds k delete deployment "$name"
  installs put unpinned 1
  holds_its_pin
}

namespace=apps
make_namespace "$namespace"
for name in "${!stored[@]}"; do installs forced-apply unpinned 1; done
install_scanner
install_chart --values cluster-tests/fixtures/pins.yaml

story "a pin that is stored in another form fails the audit only until it is applied" fails_the_audit_until_it_is_applied
add_a_validating_instance
for name in memory cpu host-network port; do
  story "a second, validating instance accepts each write under the pin of $name" passes_a_validating_instance
done
