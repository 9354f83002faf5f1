# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# After a release and one write of the operator's, nothing of an edit is left.

source cluster-tests/lib/controller.sh

with_volume='.spec.template.spec.volumes = [{name: "config", configMap: {name: "config"}}]'
pod() { read_back deployment/controller ".spec.template.spec | $1"; }

begin_with() {
  enter_namespace "case-$((++cases))"
  installs "$way" "$@"
}

edit_pod() { succeeds k patch deployment controller --patch "$(jq -n "{spec: {template: {spec: $1}}}")"; }

another_controller_patches() {
  succeeds operator --namespace "$namespace" patch "$1" --field-manager reloader --patch "$(jq -n "$2")"
}

stamp_the_template() { another_controller_patches deployment/controller '{spec: {template: {metadata: {annotations: {checksum: "a"}}}}}'; }

release_all() { succeeds k annotate "$1" 'operator-guard/release=*'; }

make_the_volume_a_secret() {
  edit_pod '{volumes: [{name: "config", configMap: null, secret: {secretName: "own"}}]}'
  says "now keeps"
}

has_the_operators_volume() {
  ships "$way" controller 1 "$with_volume"
  equal '[["configMap","name"]]' pod '.volumes | map(keys)'
  equal "" kept deployment/controller
}

releases_a_volume() {
  begin_with controller 1 "$with_volume"
  make_the_volume_a_secret
  stamp_the_template
  release_all deployment/controller
  has_the_operators_volume
}

releases_a_volume_of_a_freeze() {
  local moment
  for moment in under after; do
    begin_with controller 1 "$with_volume"
    succeeds k annotate deployment controller opendatahub.io/managed=false
    make_the_volume_a_secret
    if [[ $moment == under ]]; then release_all deployment/controller; fi
    succeeds k annotate deployment controller opendatahub.io/managed-
    if [[ $moment == after ]]; then release_all deployment/controller; fi
    has_the_operators_volume
  done
}

releases_additions_to_a_pod() {
  local names='.containers | [., .[0].env] | map(map(.name) | sort)' new_image='.spec.template.spec.containers[0].image = "manager:2"'
  begin_with controller 1
  edit_pod '{containers: [{name: "manager", env: [{name: "PROXY", value: "on"}]}, {name: "sidecar", image: "sidecar:1"}]}'
  says "now keeps"
  if [[ $way == helm ]]; then ships "$way" controller 1 "$new_image"; else stamp_the_template; fi
  equal '[["manager","sidecar"],["PROXY","RELEASE"]]' pod "$names"
  release_all deployment/controller
  equal '[["manager"],["RELEASE"]]' pod "$names"
  ships "$way" controller 1 "$new_image"
  equal '[["manager"],["RELEASE"]]' pod "$names"
}

# settings [JQ_FILTER]
settings() { jq -n '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "settings"}, data: {mode: "plain", old: "on"}} | '"${1:-.}"; }

releases_an_added_key() {
  begin_with settings
  succeeds k patch configmap settings --patch '{"data": {"mine": "on"}}'
  if [[ $way == helm ]]; then ships "$way" settings '.data.mode = "new"'; else another_controller_patches configmap/settings '{data: {ca: "a"}}'; fi
  equal on read_back configmap/settings .data.mine
  release_all configmap/settings
  equal null read_back configmap/settings .data.mine
  ships "$way" settings
  equal '{"mode":"plain","old":"on"}' read_back configmap/settings '.data | del(.ca)'
}

releases_the_removal_of_a_dropped_key() {
  begin_with settings
  succeeds k patch configmap settings --patch '{"data": {"old": null}}'
  ships "$way" settings '.data = {mode: "new"}'
  release_all configmap/settings
  equal '{"mode":"new"}' read_back configmap/settings .data
  ships "$way" settings '.data = {mode: "new"}'
  equal '{"mode":"new"}' read_back configmap/settings .data
}

releases_the_removal_of_a_dropped_field() {
  begin_with controller 1 '.spec.template.spec.priorityClassName = "high"'
  edit_pod '{priorityClassName: null}'
  ships "$way" controller 2
  release_all deployment/controller
  equal null pod .priorityClassName
  ships "$way" controller 2
  equal null pod .priorityClassName
}

# An apply that changes nothing looks just like the policy's own output, so it teaches nothing.
releases_a_removal_that_was_all_of_an_upgrade() {
  begin_with settings
  succeeds k patch configmap settings --patch '{"data": {"old": null}}'
  ships "$way" settings 'del(.data.old)'
  release_all configmap/settings
  ships "$way" settings 'del(.data.old)'
  equal '{"mode":"plain"}' read_back configmap/settings .data
}

# drops_from_her_manifest KIND/NAME JQ_PATH: she applies a manifest with that field alone, and then without it.
drops_from_her_manifest() {
  local manifest
  manifest=$(read_back "$1" '{apiVersion, kind, metadata: {name: .metadata.name}}')
  succeeds k apply --server-side --filename - <<<"$(jq "$2 = \"on\"" <<<"$manifest")"
  says "now keeps"
  succeeds k apply --server-side --filename - <<<"$manifest"
  if [[ $(read_back "$1" "$2") == on ]]; then
    says "no longer applies" operator-guard/release
    release_all "$1"
  fi
  equal null read_back "$1" "$2"
  equal "" kept "$1"
}

tells_an_editor_who_applies() {
  begin_with settings
  drops_from_her_manifest configmap/settings .data.mine
  installs "$way" controller 1
  drops_from_her_manifest deployment/controller .spec.template.spec.priorityClassName
}

install_chart --set-json 'configMaps=[{"name": "settings"}]' \
  --set-json 'objects=[{"apiVersion": "apps/v1", "kind": "Deployment", "name": "controller"}]'
helm3=$(helm_folder 3)
PATH=$helm3:$PATH cases=0

for way in forced-apply unforced-apply; do
  story "by $way, a volume of another type is released after another controller's patch" releases_a_volume
  story "by $way, a volume that was edited under a freeze is released under it, or after it" releases_a_volume_of_a_freeze
  story "by $way, a released removal brings back no key that the operator has dropped" releases_the_removal_of_a_dropped_key
  story "by $way, a released removal brings back no field that the operator has dropped" releases_the_removal_of_a_dropped_field
  story "by $way, a key whose dropping was all of an upgrade is gone one apply after the release" releases_a_removal_that_was_all_of_an_upgrade
done
for way in forced-apply unforced-apply helm; do
  story "by $way, an added variable and a sidecar leave with their release" releases_additions_to_a_pod
  story "by $way, an added key leaves with its release" releases_an_added_key
done
way=forced-apply
story "an editor who drops her addition from a manifest that she applies is told how to remove it" tells_an_editor_who_applies
