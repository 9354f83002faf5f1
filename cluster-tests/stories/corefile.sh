# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# CoreDNS's Corefile under a recipe of docs/recipes.md, and the commands of docs/plugin.md.

first=$'.:53 {\n    errors\n    proxy . /etc/resolv.conf\n    cache 30\n}\n'
second=$'.:53 {\n    errors\n    ready\n    forward . /etc/resolv.conf {\n        max_concurrent 1000\n    }\n    cache 30\n}\n'
third=${second/cache 30/cache 60}
stub_zone=$'corp.example:53 {\n    errors\n    forward . 10.150.0.1\n}'

coredns() {
  jq -n --arg text "$1" '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "coredns"}, data: {Corefile: $text}}'
}

corefile() { read_back configmap/coredns .data.Corefile; }

with_edits() {
  local text=${1/\/etc\/resolv.conf/172.16.0.1}
  echo "${text/cache [36]0/cache 120}$stub_zone"
}

edit_corefile() {
  succeeds k patch configmap coredns --type merge --field-manager kubectl-edit \
    --patch "$(coredns "$(with_edits "$1")" | jq '{data}')"
  says "keeps /Corefile"
}

# add_on_manager COREFILE: the apply of EKS, which does not force.
add_on_manager() {
  coredns "$1" | as_user eks k apply --server-side --field-manager eks --filename -
}

# kubeadm's PUT. It names no field manager, so the API server takes one from the program's name.
replace_as_kubeadm() {
  coredns "$1" | (exec -a kubeadm kubectl replace --raw "/api/v1/namespaces/$namespace/configmaps/coredns" --filename -)
}

use_recipe() {
  from_manual recipes "$1" 1 >"$scratch/recipe.yaml"
  install_chart --values "$scratch/recipe.yaml"
}

upgrades_around_edits() {
  use_recipe "CoreDNS under EKS"
  succeeds add_on_manager "$first"
  edit_corefile "$first"
  succeeds add_on_manager "$second"
  equal "$(with_edits "$second")" corefile

  local version
  version=$(read_back configmap/coredns .metadata.resourceVersion)
  # managedFields holds times in whole seconds, so a quick repeat could hide a loop.
  sleep 1.1
  succeeds add_on_manager "$second"
  equal "$version" read_back configmap/coredns .metadata.resourceVersion
}

resolves_a_conflict() {
  succeeds add_on_manager "$third"
  says conflict "line 7"
  equal "$(with_edits "$third")" corefile
  succeeds add_on_manager "$third"

  run_manual plugin "List the edits in a cluster" 1
  says $'ConfigMap\tkube-system\tcoredns\t/Corefile\talice\t2' $'Z\tconflict\t'

  succeeds k annotate configmap coredns operator-guard/release=Corefile
  equal "${third%$'\n'}" corefile
}

survives_kubeadm() {
  succeeds replace_as_kubeadm "$first"
  edit_corefile "$first"
  succeeds replace_as_kubeadm "$second"
  equal "$(with_edits "$second")" corefile
}

# manager VERSION SECONDS: the operator's apply of a Deployment.
manager() {
  k create deployment manager --image "manager:$1" --dry-run=client --output json |
    jq --argjson seconds "$2" '.spec.minReadySeconds = $seconds' |
    as_user operator k apply --server-side --force-conflicts --field-manager operator --filename -
}

lists_other_objects() {
  namespace=apps
  make_namespace "$namespace"
  install_chart --set-json 'objects=[{"apiVersion": "apps/v1", "kind": "Deployment", "name": "manager"}]'
  succeeds manager 1 1
  succeeds k patch deployment manager --patch '{"spec": {"minReadySeconds": 30}}'
  run_manual plugin "List the edits in a cluster" 1
  says $'Deployment\tapps\tmanager\t/spec/minReadySeconds\talice\t2' $'Z\tsteady\t30\t1' $'\tcoredns\t/Corefile\t'
  succeeds manager 2 5
  run_manual plugin "List the edits in a cluster" 1
  says $'Z\tmoved\t30\t5'
}

create_flags() {
  succeeds as_user operator k create configmap feature-flags \
    --from-literal enable-api-fields=beta --from-literal send-cloudevents-for-runs=false
}

pins_outlive_a_deletion() {
  namespace=tekton-pipelines
  make_namespace "$namespace"
  echo $'configMaps:\n- name: feature-flags' >"$scratch/pins.yaml"
  install_chart --values "$scratch/pins.yaml"
  create_flags
  succeeds k patch configmap feature-flags --patch '{"data": {"enable-api-fields": "alpha", "send-cloudevents-for-runs": null}}'

  run_manual plugin "Turn edits into pins" 1
  local pins=$told
  equal "$pins" from_manual plugin "Turn edits into pins" 2
  echo "  ${pins//$'\n'/$'\n'  }" >>"$scratch/pins.yaml"
  install_chart --values "$scratch/pins.yaml"
  succeeds as_user operator k delete configmap feature-flags
  create_flags
  equal alpha read_back configmap/feature-flags '.data["enable-api-fields"]'
}

namespace=kube-system
add_user eks eks:addon-manager

story "an add-on manager upgrades a Corefile around three edits, without force or a loop" upgrades_around_edits
story "a conflict is warned and listed, and a release ends it" resolves_a_conflict
story "kubeadm is known by its field manager, and its upgrade keeps the edits" survives_kubeadm
story "the listing shows a Deployment's edit, and that the operator's value has moved" lists_other_objects
story "the pins made from a record outlive the ConfigMap" pins_outlive_a_deletion
