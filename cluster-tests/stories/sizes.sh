# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# Very many guards, and objects that are too large for the policy server.

# A guard for each object, in a namespace of its own, as `export -o values` prints them.
many_guards() {
  jq -n '{guards: ([range(1000) | {key: "app-\(.)", value: {name: "settings-of-app-\(.)", namespaces: ["team-\(.)-production"]}}] | from_entries),
    configMaps: [{name: "dashboard-*"}, {name: "pinned-*", pins: {mode: "safe"}}, {name: "named"}],
    optIn: [{apiVersion: "example.com/v1", kind: "Board"}],
    labels: {constrained: ["team"]}}'
}

# ship_text NAME TEXT COUNT: an operator creates a ConfigMap that holds the text so many times.
ship_text() {
  succeeds create operator '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "'"$1"'"}, data: {mode: "safe", text: ("'"$2"'" * '"$3"')}}'
}

# ship_board NAME COUNT: the same for an opted-in custom kind, with so many small items.
ship_board() {
  succeeds create operator '{apiVersion: "example.com/v1", kind: "Board", metadata: {name: "'"$1"'", labels: {"operator-guard/enabled": "true"}},
    spec: {panels: [range('"$2"') | {id: ., title: "requests per second", width: 0.5, hidden: false, link: null}]}}'
}

set_zone() { k patch configmap "$1" --field-manager kubectl-edit --patch '{"data": {"zone": "'"${2:-a}"'"}}'; }
set_board_zone() { k patch board "$1" --type merge --field-manager kubectl-edit --patch '{"spec": {"zone": "a"}}'; }

guards_one_of_a_thousand() {
  ship_text settings-of-app-999 a 1
  ship_text settings-of-app-998 a 1
  succeeds set_zone settings-of-app-999
  says "now keeps /zone"
}

keeps_edits_wherever_they_fit() {
  ship_text dashboard-plain a $((1000 * 1024))
  succeeds set_zone dashboard-plain
  says "now keeps /zone"
  ship_text dashboard-markup '<p>é</p>\n' $((30 * 1024))
  succeeds set_zone dashboard-markup
  says "now keeps /zone"
  ship_board small 10000
  succeeds set_board_zone small
  says "now keeps /spec/zone"
}

# The texts with escapes are too large only as JSON.
leaves_out_what_is_too_large() {
  stop webhook
  local name
  for name in "${too_large[@]}"; do succeeds set_zone "$name"; done
  succeeds set_board_zone large
}

still_waits_where_there_is_something_to_lose() {
  needs_the_webhook set_zone named
  needs_the_webhook set_zone pinned-large
  needs_the_webhook k annotate configmap dashboard-large operator-guard/keep=zone
  needs_the_webhook k patch configmap dashboard-plain --patch-file <(jq -n '{data: {more: ("\n" * 20000)}}')
  needs_the_webhook k annotate configmap settings-of-app-999 operator-guard/forget=zone
  succeeds set_zone settings-of-app-998
}

waits_for_any_write_that_fits() {
  needs_the_webhook k label configmap dashboard-small tier=1
  needs_the_webhook k annotate configmap dashboard-small note=1
  needs_the_webhook operator --namespace "$namespace" label board unedited operator-guard/enabled-
  needs_the_webhook operator --namespace "$namespace" label board unedited operator-guard/enabled=false --overwrite
}

add_kind example.com/v1 Board
namespace=team-999-production
make_namespace "$namespace"
too_large=(dashboard-large dashboard-quotes dashboard-tags)
for name in named pinned-large dashboard-large; do ship_text "$name" a $((1023 * 1024)); done
ship_text dashboard-quotes '\"é\"\n' $((130 * 1024))
ship_text dashboard-tags '<&>' $((58 * 1024))
ship_text dashboard-small a 1
ship_board large 15000
ship_board unedited 1
many_guards >"$scratch/values.json"
install_chart --values "$scratch/values.json" --set-json 'labelledKinds=[{"apiVersion": "v1", "kind": "ConfigMap"}]'

story "a thousand guards of one kind are installed, and the last keeps an edit" guards_one_of_a_thousand
story "a glob or a label keeps the edit of an object that only just fits the policy server" keeps_edits_wherever_they_fit
story "an object without edits that is too large is never sent to the policy server" leaves_out_what_is_too_large
story "it is sent if it has an exact name, a pin, a command or a record" still_waits_where_there_is_something_to_lose
story "a change of a label, an annotation or the opt-in label is sent" waits_for_any_write_that_fits
