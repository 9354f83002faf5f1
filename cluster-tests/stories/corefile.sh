# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# CoreDNS's Corefile under a recipe of docs/recipes.md.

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

  equal '["/Corefile","alice",true]' read_back configmap/coredns \
    '.metadata.annotations["operator-guard/overrides"] | fromjson.overrides[] | [.path, .by, .conflict]'

  succeeds k annotate configmap coredns operator-guard/release=Corefile
  equal "${third%$'\n'}" corefile
}

survives_kubeadm() {
  succeeds replace_as_kubeadm "$first"
  edit_corefile "$first"
  succeeds replace_as_kubeadm "$second"
  equal "$(with_edits "$second")" corefile
}

namespace=kube-system
add_user eks eks:addon-manager

story "an add-on manager upgrades a Corefile around three edits, without force or a loop" upgrades_around_edits
story "a conflict is warned and recorded, and a release ends it" resolves_a_conflict
story "kubeadm is known by its field manager, and its upgrade keeps the edits" survives_kubeadm
