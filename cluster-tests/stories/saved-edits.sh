# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# Edits that outlive their object through `restore`, and a text that is imported with its base.

source cluster-tests/lib/controller.sh
source cluster-tests/lib/corefile.sh
source cluster-tests/lib/helm.sh

record_of() { read_back "$1" '.metadata.annotations["operator-guard/overrides"]'; }

# The namespaces are listed, as `restore` requires.
write_guards() {
  jq -n --arg namespace "$namespace" '{guards: {
    "\($namespace)-dns": {name: "dns", namespaces: [$namespace], formats: {Corefile: "lines"}},
    "\($namespace)-controller": {apiVersion: "apps/v1", kind: "Deployment", name: "controller", namespaces: [$namespace]}
  }}' >"$scratch/$namespace.json"
  values+=(--values "$scratch/$namespace.json")
}

# A value, a removal and a list item.
edit_controller() {
  succeeds k patch deployment controller --type json --field-manager kubectl-edit --patch '[
    {"op": "replace", "path": "/spec/template/spec/containers/0/resources/limits/memory", "value": "1Gi"},
    {"op": "remove", "path": "/spec/template/spec/containers/0/resources/requests"},
    {"op": "add", "path": "/spec/template/spec/containers/0/env/-", "value": {"name": "PROXY", "value": "<no value> & more"}}]'
  says "now keeps"
}

has_edits_around_release_2() {
  equal '["manager:2",["--leader-elect","--metrics=:8443"]]' manager '[.image, .args]'
  equal '{"limits":{"memory":"1Gi"}}' manager .resources
  equal '{"PROXY":"<no value> & more","RELEASE":"2","WEBHOOK":"on"}' manager '.env | from_entries'
}

app() { controller "$1" && dns_config "$1"; }

# One record goes in as a file's text, and the other in a second values file.
saves_the_edits_of_release_1() {
  helm_releases 1 app
  edit_controller
  edit_dns 1
  record_of configmap/dns >"$scratch/$namespace-dns.txt"
  record_of deployment/controller | jq --raw-input --arg guard "$namespace-controller" '{guards: {($guard): {restore: .}}}' >"$scratch/$namespace-saved.json"
  values+=(--set-file "guards.$namespace-dns.restore=$scratch/$namespace-dns.txt" --values "$scratch/$namespace-saved.json")
}

reinstalls() {
  succeeds app_helm uninstall app --wait
  is_gone configmap/dns
  is_gone deployment/controller
  helm_releases 2 app
  has_edits_around_release_2
  has_edited_corefile 2
  equal '[]' dns_flags
}

treats_restored_edits_as_any_other() {
  helm_releases 3 app
  equal '["manager:3","1Gi"]' manager '[.image, .resources.limits.memory]'
  has_edited_corefile 3
  succeeds k annotate configmap dns operator-guard/release=Corefile
  says "will not outlive a deletion"
  equal "$(shipped_corefile 3)" read_back configmap/dns .data.Corefile
}

# The edit is older than the guard, so nothing recorded it.
imports_a_text_with_its_base() {
  namespace=import-helm$major
  equal "" kept configmap/dns
  succeeds k annotate configmap dns "operator-guard/import=$(jq -n --rawfile base <(shipped_corefile 1) --rawfile mine <(edited_corefile 1) \
    '{version: 3, overrides: [{path: "/Corefile", value: $mine, operatorValue: $base}]}')"
  equal /Corefile kept configmap/dns
  equal null read_back configmap/dns '.metadata.annotations["operator-guard/import"]'
  helm_releases 2 dns_config
  has_edited_corefile 2
}

start_kopf_operator() {
  local folder token
  folder=$(kopf_folder)
  succeeds k create serviceaccount kopf
  succeeds kubectl create clusterrolebinding kopf --clusterrole cluster-admin --serviceaccount "$namespace:kopf"
  token=$(k create token kopf)
  jq --arg token "$token" '.users[0].user = {$token}' "$scratch/alice.kubeconfig" >"$scratch/kopf.kubeconfig"
  start kopf env "KUBECONFIG=$scratch/kopf.kubeconfig" PYTHONDONTWRITEBYTECODE=1 \
    "$folder/kopf" run --standalone --namespace "$namespace" cluster-tests/fixtures/recreating_operator.py
}

# asks_kopf_for RELEASE
asks_kopf_for() {
  succeeds k apply --filename - <<<"$(controller "$1" | jq '{apiVersion: "example.com/v1", kind: "App", metadata: {name: "app"}, spec: {deployment: .}}')"
  eventually equal "manager:$1" manager .image
}

saves_the_edits_under_kopf() {
  add_kind example.com/v1 App
  start_kopf_operator
  asks_kopf_for 1
  edit_controller
  record_of deployment/controller >"$scratch/kopf.txt"
  values+=(--set-file "guards.kopf-controller.restore=$scratch/kopf.txt")
}

outlives_an_operator_that_recreates() {
  local uid
  uid=$(read_back deployment/controller .metadata.uid)
  asks_kopf_for 2
  [[ $(read_back deployment/controller .metadata.uid) != "$uid" ]] || fail "The operator did not re-create its Deployment."
  has_edits_around_release_2
  stop kopf
}

values=()
for major in 3 4; do
  enter_namespace "import-helm$major"
  helm_releases 1 dns_config
  edit_dns 1
  write_guards
done
for name in helm3 helm4 kopf; do enter_namespace "$name" && write_guards; done
install_chart "${values[@]}"

for major in 3 4; do
  story "a text that is imported with its base takes the very next upgrade, under Helm $major" imports_a_text_with_its_base
  namespace=helm$major
  saves_the_edits_of_release_1
done
namespace=kopf
saves_the_edits_under_kopf
install_chart "${values[@]}"
does_not_say "will restore nothing"

story "a kopf operator that re-creates its Deployment gets the edits back" outlives_an_operator_that_recreates
for major in 3 4; do
  namespace=helm$major
  story "a value, a removal, an item and a line outlive a reinstall of the next release with Helm $major" reinstalls
  story "restored edits take an upgrade with Helm $major, and can be released" treats_restored_edits_as_any_other
done
