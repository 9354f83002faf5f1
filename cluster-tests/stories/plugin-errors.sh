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

# with_user JQ_FILTER: a kubeconfig whose user is what the filter gives.
with_user() { jq ".users[0].user = ($1)" "$scratch/alice.kubeconfig" >"$scratch/user.kubeconfig" && echo "$scratch/user.kubeconfig"; }

# with_plugin SCRIPT: one whose credential plugin runs this, and has secrets in its arguments and environment.
with_plugin() {
  script=$1 with_user '{exec: {apiVersion: "client.authentication.k8s.io/v1", interactiveMode: "Never", command: "sh",
    args: ["-c", env.script, "--client-secret=hunter-argument"], env: [{name: "KEY", value: "hunter-variable"}]}}'
}

prints_no_credential() {
  hides_values 2 guard status --kubeconfig "$(with_plugin 'echo hunter-output; exit 3')"
  says "the credential plugin sh failed (exit status: 3)"
  hides_values 2 guard status --kubeconfig "$(with_plugin 'echo "{token: hunter-output"')"
  says "printed no valid credential"
  # The first token has expired when the first request is made, and the second call fails.
  local expired='{"status": {"token": "hunter-token", "expirationTimestamp": "2000-01-01T00:00:00Z"}}'
  hides_values 2 guard status --kubeconfig "$(with_plugin "echo >>$scratch/calls; [ \$(wc -l <$scratch/calls) -le 3 ] && echo '$expired'")"
  says "the credential plugin sh failed"
  printf 'users:\n- name: a\n  user: {token: hunter-token\n' >"$scratch/broken.kubeconfig"
  KUBECONFIG=$scratch/broken.kubeconfig hides_values 2 guard status
  says "broken.kubeconfig is no valid kubeconfig"
}

connects_as_kubectl_does() {
  local closed_port
  reserve_port closed_port
  echo '{"current-context": ""}' >"$scratch/empty.kubeconfig"
  KUBECONFIG=$scratch/absent:$scratch/empty.kubeconfig:$scratch/alice.kubeconfig succeeds guard status --request-timeout 1m30s
  HTTPS_PROXY=http://127.0.0.1:$closed_port succeeds guard status --request-timeout 30
  KUBECONFIG=$scratch/absent succeeds guard status --server "https://127.0.0.1:$api_port" \
    --certificate-authority "$scratch/ca.crt" --token "$(cut -d , -f 1 "$scratch/tokens.csv")"
  exits 2 guard status --tls-server-name other.test
  says "not valid for name"
  kill -STOP "${process_ids[kube-apiserver]}"
  exits 2 guard status --request-timeout 200ms
  kill -CONT "${process_ids[kube-apiserver]}"
  says "did not answer in 200ms"
}

refreshes_an_oidc_token() {
  local provider_port python file
  reserve_port provider_port
  python=$(kopf_folder)
  # kubectl takes only a JWT, and the API server only one that it has signed.
  succeeds k create serviceaccount login
  succeeds kubectl create clusterrolebinding login --clusterrole cluster-admin --serviceaccount "$namespace:login"
  start provider "$python/python3" cluster-tests/fixtures/oidc_provider.py "$provider_port" "$(k create token login)"
  eventually curl --silent --fail "http://127.0.0.1:$provider_port/.well-known/openid-configuration"
  file=$(issuer=http://127.0.0.1:$provider_port with_user '{"auth-provider": {name: "oidc",
    config: {"idp-issuer-url": env.issuer, "client-id": "test", "refresh-token": "first"}}}')
  succeeds guard status --kubeconfig "$file"
  grep --quiet "refresh-token: second" "$file"
  stop provider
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
  says "the policy did not act on configmap/dns" "kubectl guard doctor"
  exits 1 guard doctor --watch 0
  says "and not active"
  equal "$before" shop_versions
  activate_policies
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
  says "cannot read Helm's releases" "kubectl guard keep configmap/settings /server.json -n shop --as bob"
  exits 2 guard release cm/dns /Corefile --as bob
  says forbidden
  exits 2 guard export cm/dns --output values --as bob
  says "its guard's settings are unknown"
}

names_what_is_wrong_with_a_command() {
  exits 2 guard status cm/absent cm/dns
  says "there is no configmap/absent in shop" /Corefile
  for command in status scan export adopt forget doctor; do
    exits 2 kubectl guard "$command" --namespace shpo
    says 'there is no namespace "shpo"'
  done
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

reads_a_file_however_it_was_saved() {
  local clean=$scratch/clean.yaml expected file
  app_helm template app "$shop_chart" --set release=2 --set 'parts={dns,settings}' >"$clean"
  succeeds guard adopt cm/settings
  previewed() { guard preview --filename "$1" --output json 2>/dev/null | jq --sort-keys 'map(.object // empty) | sort'; }
  expected=$(previewed "$clean")
  equal 3 jq length <<<"$expected"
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
  succeeds env --unset COLUMNS NO_COLOR=1 script --quiet --return --command "stty cols 80 rows 24; kubectl guard status -A" /dev/null </dev/null
  says YOURS SHIPPED /memory
  equal true jq --raw-input --slurp 'split("\r\n") | map(length) | max <= 80' <<<"$told"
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
story "no credential is printed when logging in fails" prints_no_credential
story "KUBECONFIG, proxies, time-outs and kubectl's flags work as in kubectl" connects_as_kubectl_does
story "an OIDC token is refreshed, and the next refresh token is stored" refreshes_an_oidc_token
story "without a policy, a command writes nothing" leaves_nothing_behind_without_a_policy
story "while the policy is not active, a command writes nothing" leaves_nothing_behind_while_the_policy_is_not_active
story "a write fails if the object has changed meanwhile, but for its status" refuses_a_stale_object
story "without a right, a command says what it left out and does the rest" goes_on_without_a_right
story "a mistake in a command is named" names_what_is_wrong_with_a_command
story "comments, several documents, a List, a BOM and CRLF make no difference" reads_a_file_however_it_was_saved
story "a mistake in a file is named" names_what_is_wrong_with_a_file
story "an edit on the second page of a list is found" reads_past_the_first_page
story "a pipe gets no colour, and a closed one changes no exit status" behaves_in_a_pipe
title="a terminal gets colour, and a table that fits"
if has script; then story "$title" has_colour_on_a_terminal; else skip "$title" "script is not on PATH"; fi
story "kubectl and bash complete the plugin's commands" completes_through_kubectl
