# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# Appliers without force: no edit, freeze or restore may leave them with a conflict or a loop.

config=configmap/inferenceservice-config

# come_to_rest JQ_FILTER MANAGER...: each applies once, and a second round writes nothing.
come_to_rest() {
  local manager version
  for manager in "${@:2}"; do succeeds applies_as "$manager" "$1"; done
  version=$(read_back "$config" .metadata.resourceVersion)
  # managedFields holds times in whole seconds, so a quick repeat could hide a loop.
  sleep 1.1
  for manager in "${@:2}"; do succeeds applies_as "$manager" "$1"; done
  equal "$version" read_back "$config" .metadata.resourceVersion
}

two_managers_agree() {
  enter_namespace agreeing
  succeeds applies_as one
  succeeds applies_as two
  edit logger '.memoryLimit = "4Gi"'
  come_to_rest . one two
  equal 4Gi field logger .memoryLimit
  succeeds k annotate "$config" operator-guard/release=logger
  come_to_rest . one two
  equal 1Gi field logger .memoryLimit
}

freezes_over_a_shipped_annotation() {
  enter_namespace shipped-annotation
  local managed='.metadata.annotations["opendatahub.io/managed"] = "true"'
  succeeds applies_as operator "$managed"
  succeeds k annotate --overwrite "$config" opendatahub.io/managed=false
  come_to_rest "$managed"' | .data.logger = "{}"' operator
  equal agent:1 field logger .image
  succeeds k annotate "$config" opendatahub.io/managed-
  come_to_rest "$managed"' | .data.logger = "{}"' operator
  equal '{}' field logger .
}

an_editor_replaces_by_force() {
  enter_namespace replaced
  succeeds applies_as operator
  edit logger '.memoryLimit = "4Gi"'
  k get "$config" --output json >"$scratch/backup.json"
  succeeds k replace --force --filename "$scratch/backup.json"
  come_to_rest '.data.logger |= sub("agent:1"; "agent:2") | .data.deploy = "{}"' operator
  equal '{"image":"agent:2","memoryLimit":"4Gi"}' field logger .
  equal '{}' field deploy .
}

the_applier_is_renamed() {
  enter_namespace renamed
  succeeds applies_as old-name
  edit logger '.memoryLimit = "4Gi"'
  succeeds applies_as old-name
  is_refused applies_as new-name
  says 'conflict with "old-name": .data.logger'
  succeeds applies_as new-name . --force-conflicts
  come_to_rest . new-name
  equal 4Gi field logger .memoryLimit
}

the_operator_moves_to_server_side_apply() {
  enter_namespace moved
  succeeds as_user operator k create --field-manager operator --filename <(shipped 1)
  edit logger '.memoryLimit = "4Gi"'
  succeeds as_user operator k replace --field-manager operator --filename <(shipped 1)
  come_to_rest . operator
  equal 4Gi field logger .memoryLimit
}

the_last_owned_key_is_removed() {
  enter_namespace emptied
  local one_key='del(.metadata.annotations) | .data |= {logger, deploy}'
  succeeds applies_as operator "$one_key"
  edit logger '.memoryLimit = "4Gi"'
  succeeds k patch "$config" --type merge --patch '{"data": {"deploy": null}}'
  come_to_rest "$one_key" operator
  equal '["logger"]' read_back "$config" '.data | keys'
}

a_command_is_applied() {
  enter_namespace commanded
  succeeds applies_as operator
  succeeds k annotate "$config" operator-guard/keep=logger
  succeeds k apply --server-side --filename <(shipped 1 |
    jq '{apiVersion, kind, metadata: {name: .metadata.name, annotations: {"operator-guard/keep": "deploy"}}}')
  says "now keeps /deploy"
}

install_chart

story "two managers that agree on an edited key neither conflict nor loop" two_managers_agree
story "a freeze over an annotation that the applier ships leaves no conflict" freezes_over_a_shipped_annotation
story "an editor's replace --force leaves no conflict" an_editor_replaces_by_force
story "an applier that is renamed has to force once over an edit, which stays" the_applier_is_renamed
story "an operator that moves to server-side apply gets no conflict over an edit" the_operator_moves_to_server_side_apply
story "removing the last key that has an owner leaves no conflict" the_last_owned_key_is_removed
story "a command leaves no owner for the next one to conflict with" a_command_is_applied
