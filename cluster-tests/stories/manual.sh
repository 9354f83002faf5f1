# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# The commands and settings of the manual's general pages, as they are printed there.

pages=(concepts config-maps formats limits lists platforms review saved-edits settings ../CHANGELOG)
config=configmap/inferenceservice-config

# as_printed PAGE HEADING N: runs a block's commands. Those of a console block must print its other lines.
as_printed() {
  local block command='^(\$ |    )'
  block=$(from_manual "$@")
  echo "$block" >>"$scratch/played"
  if [[ $block == '$ '* ]]; then
    succeeds bash -euo pipefail -c "$(sed -En "s/$command//p" <<<"$block")"
    equal "$(grep -Ev "$command" <<<"$block")" echo "$told"
  else
    run_manual "$@"
  fi
}

# install_settings PAGE HEADING N
install_settings() {
  from_manual "$@" >"$scratch/values.yaml"
  install_chart --values "$scratch/values.yaml"
}

# shows_symptom TEXT: the last command printed this, and the on-call page quotes it.
shows_symptom() {
  says "$1"
  grep --quiet --fixed-strings "\"$1\"" docs/on-call.md || fail "The page does not quote \"$1\"."
}

# ship N: the operator applies examples/release-N.yaml, without force.
ship() {
  succeeds operator --namespace demo apply --server-side --field-manager operator-guard-upgrade \
    --filename "examples/release-$1.yaml"
}

start_afresh() {
  succeeds k delete "$config"
  ship 1
}

# set_key KEY TEXT [OPTION...]
set_key() { k patch "$config" --patch "$(jq -n --arg key "$1" --arg text "$2" '{data: {($key): $text}}')" "${@:3}"; }

kept_paths() { read_back "${1:-$config}" '.metadata.annotations["operator-guard/overrides"] // "{}" | [fromjson.overrides[]?.path]'; }

plays_the_worked_example() {
  local step
  for step in 1 2 3 4; do as_printed concepts "From an edit to an upgrade" "$step"; done
}

keeps_and_releases() {
  as_printed config-maps "Keep an earlier edit" 1
  ship 1
  equal '{"cpuLimit":"1","image":"kserve/agent:v0.14.0","memoryLimit":"1Gi"}' field logger .
  as_printed config-maps "Give a field back" 1
  equal '{"image":"kserve/agent:v0.14.0","memoryLimit":"1Gi"}' field logger .
}

lifts_a_freeze() {
  start_afresh
  succeeds as_user operator set_key logger '{"image": "kserve/agent:v0.14.0", "memoryLimit": "4Gi"}' \
    --field-manager operator-guard-upgrade
  equal '[]' kept_paths
  as_printed config-maps Freezes 1
  succeeds operator --namespace demo apply --server-side --force-conflicts --field-manager operator-guard-upgrade \
    --filename examples/release-2.yaml
  equal '{"image":"kserve/agent:v0.14.0","memoryLimit":"4Gi"}' field logger .
  as_printed config-maps Freezes 2
  ship 2
  equal '{"cpuLimit":"1","image":"kserve/agent:v0.15.0","memoryLimit":"4Gi"}' field logger .
}

finds_each_symptom() {
  start_afresh
  as_printed on-call "Why was my edit not kept?" 1
  equal null read_back "$config" .data.zone

  add_hook
  succeeds as_user hook set_key zone a --dry-run=server
  shows_symptom "for an operator's write"
  install_chart --set-json 'configMaps=[{"name": "inferenceservice-config", "follow": ["*/image"]}]'
  edit logger '.image = "mine"'
  shows_symptom "lists under follow"
  install_chart
  edit logger '.memoryLimit = "4Gi"'
  edit logger '.memoryLimit = "1Gi"'
  shows_symptom "has the operator's value again"
  succeeds set_key logger '{"memoryLimit": "4Gi", "image": "mine", "memoryLimit": "1Gi"}' --dry-run=server
  shows_symptom "has the duplicate field"
  succeeds as_user operator set_key ca.crt $'-----BEGIN CERTIFICATE-----\nT05F\n-----END CERTIFICATE-----\n' \
    --field-manager operator
  succeeds set_key ca.crt $'-----BEGIN CERTIFICATE-----\nVFdP\n-----END CERTIFICATE-----\n' --dry-run=server
  shows_symptom "as a whole text"
  edit logger '.levels = [1, 1]'
  shows_symptom "as a whole list"
  is_refused set_key logger '{"image"'
  shows_symptom "would no longer hold a valid document"
  is_refused k annotate "$config" operator-guard/release=loger
  shows_symptom "has nothing at"
}

imports_and_reviews() {
  start_afresh
  as_printed saved-edits Import 1
  equal 4Gi field logger .memoryLimit
  as_printed platforms "Operators that act on a difference" 1
  says "$(read_back "$config" '.metadata | "\(.uid) \(.resourceVersion)"')"
  ship 2
  equal '["/logger/memoryLimit",true,null]' review_of_the_edit
  as_printed review "Mark an edit as seen" 1
  equal '["/logger/memoryLimit",null,"The agent ran out of memory"]' review_of_the_edit
  as_printed ../CHANGELOG "Going back" 1
  equal '["/logger/memoryLimit"]' kept_paths
  equal 4Gi field logger .memoryLimit
}

review_of_the_edit() { read_back "$config" '.metadata.annotations["operator-guard/overrides"] | fromjson.overrides[] | [.path, .moved, .reason]'; }

marks_a_job_as_an_editor() {
  start_afresh
  add_user ansible system:serviceaccount:automation:ansible
  as_user ansible as_printed platforms "Ansible and CI jobs" 1
  succeeds as_user ansible set_key zone a --field-manager OpenAPI-Generator
  equal '["/region"]' kept_paths
  install_settings platforms "Ansible and CI jobs" 2
  succeeds as_user ansible set_key zone b --field-manager OpenAPI-Generator
  equal '["/region","/zone"]' kept_paths
}

ends_a_hotfix() {
  install_settings config-maps Hotfixes 1
  start_afresh
  edit logger '.image = "hotfix" | .memoryLimit = "4Gi"'
  shows_symptom "until the operator's own value there changes"
  ship 1
  equal '["hotfix","4Gi"]' field logger '[.image, .memoryLimit]'
  ship 2
  equal '["kserve/agent:v0.15.0","2Gi"]' field logger '[.image, .memoryLimit]'
}

holds_a_pin() {
  succeeds k annotate "$config" opendatahub.io/managed=false
  install_settings config-maps Pins 1
  ship 2
  equal 8Gi field logger .memoryLimit
  start_afresh
  equal 8Gi field logger .memoryLimit
  is_refused set_key logger '{"memoryLimit": "1Gi"}'
  shows_symptom "pinned by the policy"
}

guards_a_deployment() {
  local manager=deployment/kserve-controller-manager namespace
  enter_namespace kserve
  install_settings objects "Guard a Deployment" 1
  ships_manager 1
  as_printed objects "Guard a Deployment" 2
  as_printed objects "Scaling, restarts and rollbacks" 1
  succeeds k scale "$manager" --replicas 2
  ships_manager 2
  equal '[2,"manager:2","2Gi"]' read_back "$manager" '.spec | [.replicas, (.template.spec.containers[0] | .image, .resources.limits.memory)]'
}

ships_manager() {
  k create deployment kserve-controller-manager --image "manager:$1" --dry-run=client --output json |
    operator --namespace kserve apply --server-side --force-conflicts --field-manager operator --filename - >/dev/null
}

has_run_every_command() {
  local page left
  for page in "${pages[@]}"; do
    left=$(awk '/^```/ { inside = /^```(sh|console)$/; next } inside' "docs/$page.md" |
      grep --invert-match --line-regexp --fixed-strings --file "$scratch/played" || true)
    [[ -z $left ]] || fail "No story runs this in docs/$page.md: $left"
  done
}

release=operator-guard namespace=demo
install_chart

story "the worked example prints what the manual shows" plays_the_worked_example
story "keep holds a field that the operator drops, and release lets it go" keeps_and_releases
story "an earlier edit is kept in the write that lifts a freeze" lifts_a_freeze
story "the on-call page's commands work, and it quotes the real messages" finds_each_symptom
story "an imported edit is flagged by an upgrade, marked as seen, and kept anew" imports_and_reviews
story "a service account's edit is kept once it is marked as an editor's" marks_a_job_as_an_editor
story "a Deployment keeps its limit and its replicas through an upgrade" guards_a_deployment
story "a hotfix survives a reconcile, and ends with the upgrade" ends_a_hotfix
story "a pin holds under a freeze and after a deletion, and refuses an edit" holds_a_pin
story "the general pages have no command that was not run" has_run_every_command
