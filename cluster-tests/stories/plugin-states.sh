# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# Each state that `status` can show, and what it must never print.

source cluster-tests/lib/plugin.sh
install_plugin dev debug

# ship NAME DATA: the operator creates or replaces a ConfigMap. Each value of DATA becomes a text of JSON.
ship() {
  local verb=replace
  is_gone "configmap/$1" && verb=create
  succeeds as_user operator k "$verb" --filename - <<<"$(jq -n --arg name "$1" "{apiVersion: \"v1\", kind: \"ConfigMap\",
    metadata: {\$name}, data: ($2 | map_values(if type == \"string\" then . else tojson end))}")"
}

# A write that the policy never sees, as in an outage under `failurePolicy: Ignore`.
bypassing() {
  succeeds kubectl delete mutatingwebhookconfigurations --all
  eventually is_bypassed
  "$@"
  activate_policies
}

is_bypassed() {
  [[ $(k annotate configmap app operator-guard/keep=plain --dry-run=server --output json) == *'"operator-guard/keep"'* ]]
}

shows_how_each_edit_stands() {
  ship app '{config: {steady: 1, moved: 1, jobs: [{name: "a", every: 1}, {name: "b"}]}, text: "cache 30\nloop\n", plain: "1"}'
  edit config '.steady = 2 | .moved = 2 | .jobs[0].every = 2' app
  rewrite app text 's/30/120/'
  ship app '{config: {steady: 1, moved: 3, jobs: [{name: "b"}]}, text: "cache 60\nloop\n", plain: "1"}'
  succeeds guard keep cm app plain
  equal "$(lines "app /config/jobs/name=a/every dormant" "app /config/moved moved" "app /config/steady steady" \
    "app /plain unknown" "app /text conflict")" states
  equal '["ConfigMap","states","alice",2,3]' rows 'select(.state == "moved") | [.kind, .namespace, .by, .value, .operatorValue] | tojson' guard status
  equal "$(lines "app /config/moved moved" "app /text conflict")" states --state moved,conflict
  equal "" states --selector team=other
  succeeds guard diff cm/app
  says "The operator's value at /plain is unknown"
}

never_shows_a_lost_edit_as_kept() {
  succeeds k create deployment web --image server:1
  succeeds k set env deployment/web PROXY=on
  succeeds k patch deployment web --patch '{"spec": {"replicas": 3}}'
  succeeds k scale deployment web --replicas 1
  # shellcheck disable=SC2329 # called by name
  revert() {
    edit config '.steady = 1' app
    rewrite app text 's/120/60/'
    succeeds k patch configmap app --patch '{"data": {"plain": null}}'
    succeeds k set env deployment/web PROXY-
  }
  bypassing revert
  equal "$(lines "app /config/steady" "app /plain" "app /text" "web /spec/replicas" "web /spec/template/spec/containers/name=server/env/name=PROXY")" \
    rows 'select(.state == "lost") | "\(.name) \(.path)"' guard status
  exits 1 guard status deploy/web --fail-on lost
}

shows_a_pin_until_a_write_applies_it() {
  ship pinned '{level: "info"}'
  install_chart --values "$scratch/guards.yaml" --set-json 'guards.a-pin={"name": "pinned", "pins": {"level": "debug"}}'
  equal "pinned /level pending" rows 'select(.name == "pinned") | "\(.name) \(.path) \(.state)"' guard status
  ship pinned '{level: "warn"}'
  equal "" states cm/pinned
}

prints_other_peoples_text_as_text() {
  local key=$'it\'s $(touch ran) \e[2J' command
  ship odd '{config: {}}'
  succeeds k patch configmap odd --patch "$(jq -n --arg key "$key" '{data: {config: ({($key): "\u009b2J"} | tojson)}}')"
  succeeds guard keep cm/odd /config --reason $'why\e[2J'
  for command in "status cm/odd" "status cm/odd -o json" "diff cm/odd" "export cm/odd"; do
    # A terminal's colours are let through, so that nothing is stripped along with them.
    # shellcheck disable=SC2086 # the words of a command
    CLICOLOR_FORCE=1 succeeds guard $command
    says "2J"
    does_not_say $'\e[2J'
    does_not_say $'\xc2\x9b'
  done
}

suggests_commands_that_a_shell_can_run() {
  local field='it'\''s $(touch ran); *'
  succeeds as_user operator k create --field-manager operator --filename - \
    <<<'{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "odd"}, "spec": {"size": 1}}'
  succeeds k patch widget odd --type merge --patch "$(jq -n --arg field "$field" '{spec: {($field): 1}}')"
  succeeds env --chdir "$scratch" bash -c "$(rows .command guard scan widgets 2>/dev/null)"
  [[ ! -e $scratch/ran ]] || fail "The shell ran a part of a field's name."
  equal "odd /spec/${field%?}~* unknown" states widgets
}

secret() {
  jq -n --arg password "$1" '{apiVersion: "v1", kind: "Secret", stringData: {$password, user: "hunter-user", old: "hunter-old"},
    metadata: {name: "database", annotations: {"kapp.k14s.io/original": ({$password} | tojson)}}}'
}

never_prints_a_secrets_value() {
  succeeds as_user operator k apply --filename - <<<"$(secret hunter-1)"
  succeeds k patch secret database --patch '{"stringData": {"password": "hunter-mine"}, "data": {"old": null}}'
  succeeds k annotate secret database copy=hunter-mine
  hides_values 0 guard scan secrets --output json
  says /data/password /data/old /metadata/annotations/copy
  does_not_say /data/user
  hides_values 2 guard adopt secret/database
  says "adopted 2 edits" "a removal from a Secret"
  equal "$(lines /data/password /metadata/annotations/copy)" rows .path guard status secrets
  hides_values 0 guard status secret/database --output json
  hides_values 2 guard diff secret/database
  hides_values 0 guard export secret/database
  says "never saved"

  secret hunter-2 | jq '.stringData.user = "hunter-other"' >"$scratch/secret.json"
  hides_values 0 guard preview --filename "$scratch/secret.json"
  says "+  user: (hidden, new)" "   password: (hidden)"
  hides_values 0 guard preview --filename "$scratch/secret.json" --output json
  hides_values 2 guard preview --filename - <<<"$(secret hunter-2 | jq '.stringData.user = ["hunter-list"]')"
  says "the upgrade would fail"
}

shows_edits_that_have_lost_their_guard() {
  install_chart --set-json 'guards={"odd": {"name": "odd"}}'
  equal "$(lines "app unguarded" "odd steady")" rows 'select(.path == "/config/moved" or .name == "odd") | "\(.name) \(.state)"' guard status cm
  equal "web /spec/replicas" rows 'select(.path == "/spec/replicas") | "\(.name) \(.path)"' guard status
  install_chart --set-json 'guards={"odd": {"name": "odd"}}' --set mode=monitor
  exits 1 guard status cm/odd --fail-on unguarded
  says "monitor mode"
}

tells_a_reverted_edit_once_the_policy_is_gone() {
  uninstall_chart
  succeeds k patch configmap app --patch '{"data": {"config": "{\"steady\": 1, \"moved\": 3}"}}'
  equal lost rows 'select(.path == "/config/moved") | .state' guard status cm/app
  exits 2 guard forget
  says /config/moved --yes
  succeeds guard forget --yes
  has_nothing_of_ours
}

add_kind example.com/v1 Widget
enter_namespace states
cat >"$scratch/guards.yaml" <<'END'
guards:
  config-maps: {name: "*", namespaces: [states]}
  web: {apiVersion: apps/v1, kind: Deployment, name: web}
optIn: [{apiVersion: v1, kind: Secret}, {apiVersion: example.com/v1, kind: Widget}]
END
install_chart --values "$scratch/guards.yaml"

story "status shows steady, moved, conflict, dormant and unknown" shows_how_each_edit_stands
story "an edit that a bypass or a scale has undone is lost" never_shows_a_lost_edit_as_kept
story "a pin is pending until a write applies it" shows_a_pin_until_a_write_applies_it
story "control characters from the cluster are escaped" prints_other_peoples_text_as_text
story "a suggested command runs in a shell, whatever a field is called" suggests_commands_that_a_shell_can_run
story "no command prints a Secret's value" never_prints_a_secrets_value
story "an edit whose guard is gone, or only monitors, is unguarded" shows_edits_that_have_lost_their_guard
story "with the policy gone, a reverted edit is lost, and forget takes all records off" tells_a_reverted_edit_once_the_policy_is_gone
