# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# The plugin as a command among others: bad input, missing rights, pipes, terminals and completion.

source cluster-tests/lib/plugin.sh
install_plugin dev debug
major=4

tells_of_a_missing_cluster() {
  local closed_port
  reserve_port closed_port
  jq --arg server "https://127.0.0.1:$closed_port" '.clusters[0].cluster.server = $server' "$KUBECONFIG" >"$scratch/closed.kubeconfig"
  exits 2 guard status --kubeconfig "$scratch/closed.kubeconfig"
  says "cannot talk to the cluster at https://127.0.0.1:$closed_port" "refused"
  KUBECONFIG=$scratch/absent exits 2 guard status
  says "there is no cluster to talk to"
  exits 2 guard status --context other
  says other
  KUBECONFIG=$scratch/closed.kubeconfig succeeds guard status --kubeconfig "$scratch/alice.kubeconfig" --context test
}

leaves_nothing_behind_without_a_policy() {
  local before
  before=$(shop_versions)
  exits 2 guard keep cm/dns /Corefile
  says "has no guard on this cluster" "nothing was written" 'name: "dns"'
  equal "$before" shop_versions
}

# Kubewarden registers the webhook only once the policy server has rolled out.
leaves_nothing_behind_while_the_policy_is_not_active() {
  local before
  succeeds helm install guard deploy/operator-guard --namespace kubewarden --set-string "module=$module" --values "$scratch/guards.yaml"
  before=$(shop_versions)
  exits 2 guard adopt cm/dns
  says "the policy did not act on operator-guard/import" "older than this plugin, is not active yet"
  equal "$before" shop_versions
  activate_policies
}

leaves_nothing_behind_under_an_older_policy() {
  local before
  module=file://$(realpath "$OLD_MODULE") install_chart --values "$scratch/guards.yaml"
  before=$(shop_versions)
  exits 2 guard adopt cm/dns
  says "the policy did not act on operator-guard/import" "older than this plugin"
  equal "$before" shop_versions
  install_chart --values "$scratch/guards.yaml"
}

# The plugin reads the object before its base, so the object is stale by the time that the pipe has a reader.
adopts_after() {
  rm -f "$scratch/base"
  mkfifo "$scratch/base"
  { "$@" >/dev/null 2>&1 && app_helm template "$shop_chart"; } >"$scratch/base" &
  guard adopt deploy/web --base "$scratch/base"
}

refuses_a_stale_object() {
  exits 2 adopts_after k set env deployment/web LATER=1
  says "has changed meanwhile"
  equal /spec/template/spec/containers/name=server/env/name=LATER rows .path guard status deploy/web
  exits 0 adopts_after k patch deployment web --subresource status --type merge --patch '{"status": {"collisionCount": 7}}'
  says "adopted 2 edits"
}

goes_on_without_a_right() {
  succeeds guard adopt cm/dns
  succeeds k create role reader --verb get,list --resource configmaps
  succeeds k create rolebinding reader --role reader --user bob
  exits 2 guard status --as bob
  says "may not list ClusterAdmissionPolicies" "left out deployments.apps" /Corefile
  exits 0 guard status configmaps --as bob
  exits 2 guard scan configmaps --as bob
  says "cannot read the Helm release app in shop" "kubectl guard keep configmap/settings /server.json -n shop --as bob"
  exits 2 guard release cm/dns /Corefile --as bob
  says forbidden
  exits 2 guard export cm/dns --output values --as bob
  says "its guard's settings are unknown"
}

names_what_is_wrong_with_a_command() {
  exits 2 guard status cm/absent cm/dns
  says "there is no configmap/absent in shop" /Corefile
  exits 2 guard status gadgets
  says 'no kind "gadgets"'
  exits 2 guard status cm/dns --all-namespaces
  exits 2 guard status --fail-on conflicts
  says "a similar value exists: 'conflict'"
  exits 2 guard keep cm/dns
  says "name a path"
  exits 2 guard release cm/dns /Corefil
  says /Corefile
  exits 2 guard keep role/web /rules
  says "RBAC objects cannot be guarded"
}

foresees_that_helm_4_refuses_an_unrecorded_edit() {
  exits 2 guard preview --filename - <<<"$(app_helm template app "$shop_chart" --set release=2)"
  says "left out ConfigMap settings: the upgrade would fail" 'conflict with "kubectl-edit"' "+    ready"
  succeeds guard adopt cm/settings
}

reads_a_file_however_it_was_saved() {
  local clean=$scratch/clean.yaml expected file
  app_helm template app "$shop_chart" --set release=2 --set 'parts={dns,settings}' >"$clean"
  previewed() { guard preview --filename "$1" --output json 2>/dev/null | jq --sort-keys 'map(.object) | sort'; }
  expected=$(previewed "$clean")
  equal 2 jq length <<<"$expected"
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$clean"; } >"$scratch/windows.yaml"
  k create --dry-run=client --output json --filename "$clean" | jq --slurp '{apiVersion: "v1", kind: "List", items: .}' >"$scratch/list.json"
  for file in windows.yaml list.json; do equal "$expected" previewed "$scratch/$file"; done
}

names_what_is_wrong_with_a_file() {
  exits 2 guard preview --filename - </dev/null
  says "standard input is empty"
  exits 2 guard preview --filename "$scratch/absent.yaml"
  says "cannot read $scratch/absent.yaml"
  exits 2 guard preview --filename "$shop_chart/values.yaml"
  says "it is no Kubernetes object"
  exits 2 guard adopt cm/settings --base - <<<"$(cat "$scratch/clean.yaml" "$scratch/clean.yaml")"
  says "2 times"
  exits 2 guard adopt deploy/web --base "$scratch/clean.yaml"
  says "the base does not hold deployment.apps/web"
  exits 2 guard import --filename "$scratch/clean.yaml"
  says "it has no savedEdits"
  exits 2 guard import --filename - <<<"$(guard export cm/dns --output values)"
  says "these are values for the chart"
  exits 2 kubectl guard import --namespace default --filename - <<<"$(guard export cm/dns)"
  says "but -n names default"
  exits 2 guard import --filename - <<<"$(guard export cm/dns --output json | jq '.[0].savedEdits |= .[:40]')"
  says "cut short"
}

reads_past_the_first_page() {
  enter_namespace many
  jq -n '{apiVersion: "v1", kind: "List", items: [range(510) | {apiVersion: "v1", kind: "ConfigMap", metadata: {name: "a-\(.)"}}]}' |
    succeeds k create --validate=false --filename -
  succeeds k create configmap dns --from-literal cache=30
  succeeds k patch configmap dns --patch '{"data": {"cache": "60"}}'
  equal "dns /cache steady" states
}

behaves_in_a_pipe() {
  local closed
  succeeds guard status
  does_not_say $'\e['
  # Its reader has ended before it starts.
  exec {closed}> >(true)
  wait $!
  # shellcheck disable=SC2329 # called by name
  into_closed_pipe() { guard status --fail-on steady >&"$closed"; }
  exits 1 into_closed_pipe
  equal "" echo "$told"
}

has_colour_on_a_terminal() {
  succeeds env --unset NO_COLOR TERM=xterm script --quiet --return --command "kubectl guard status --namespace $namespace" /dev/null </dev/null
  says $'\e[32msteady'
}

completes_through_kubectl() {
  succeeds kubectl __complete guard status --fail-on con
  says $'conflict\n:4'
  succeeds bash -c 'source <(kubectl guard completion bash) && complete -p kubectl-guard'
}

enter_namespace shop
shop_release app 1
edit_the_shop
cat >"$scratch/guards.yaml" <<'END'
configMaps: [{name: dns}, {name: settings}]
objects: [{apiVersion: apps/v1, kind: Deployment, name: web}]
END

story "a cluster that is not there is an error that names it" tells_of_a_missing_cluster
story "without a policy, a command writes nothing" leaves_nothing_behind_without_a_policy
story "while the policy is not active, a command writes nothing" leaves_nothing_behind_while_the_policy_is_not_active
title="under the module of 0.2.0, adopt writes nothing"
if [[ -n ${OLD_MODULE:-} ]]; then story "$title" leaves_nothing_behind_under_an_older_policy; else skip "$title" "OLD_MODULE does not name that module"; fi
story "a write fails if the object has changed meanwhile, but for its status" refuses_a_stale_object
story "without a right, a command says what it left out and does the rest" goes_on_without_a_right
story "a mistake in a command is named" names_what_is_wrong_with_a_command
story "a write that Helm 4 would fail on is an error of the preview, which goes on" foresees_that_helm_4_refuses_an_unrecorded_edit
story "comments, several documents, a List, a BOM and CRLF make no difference" reads_a_file_however_it_was_saved
story "a mistake in a file is named" names_what_is_wrong_with_a_file
story "an edit on the second page of a list is found" reads_past_the_first_page
story "a pipe gets no colour, and a closed one changes no exit status" behaves_in_a_pipe
title="a terminal gets colour"
if has script; then story "$title" has_colour_on_a_terminal; else skip "$title" "script is not on PATH"; fi
story "kubectl and bash complete the plugin's commands" completes_through_kubectl
