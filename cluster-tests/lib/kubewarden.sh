# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with harness.sh and cluster.sh
# Does the work of Kubewarden's controller: installed policies → policies.yml and webhooks.

release=guard module=file://$PWD/annotated-policy.wasm revision=0
real_crd=../shared/data/kubewarden/policies.kubewarden.io_clusteradmissionpolicies.yaml

policy_crd() {
  if [[ -f $real_crd ]]; then echo "$real_crd"; else echo cluster-tests/fixtures/policy-kind.yaml; fi
}

# install_chart [HELM_OPTION...]: installs or upgrades with these values alone, and returns once they
# are in force. For a second release beside the first: `release=other install_chart …`.
install_chart() {
  upgrade_release "$@"
  activate_policies
}

upgrade_release() {
  succeeds helm upgrade --install "$release" deploy/operator-guard --namespace kubewarden \
    --reset-values --set-string "module=$module" "$@"
}

uninstall_chart() {
  succeeds helm uninstall "$release" --namespace kubewarden
  activate_policies
}

# roll_chart CHECK [HELM_OPTION...]: the same as install_chart, through each state that Kubewarden's
# controller passes. CHECK runs in each. The webhooks stay as they were until only the new server is left.
roll_chart() {
  local old_port=$webhook_port
  upgrade_release "${@:2}"
  mv "$scratch/installed.json" "$scratch/earlier.json"
  kubectl get clusteradmissionpolicies --output json >"$scratch/installed.json"
  # The webhook of a policy that was deleted goes at once.
  jq --slurpfile now "$scratch/installed.json" '.items |= map(select(.metadata.name | IN($now[0].items[].metadata.name)))' \
    "$scratch/earlier.json" >"$scratch/staying.json"
  mark_policies False true
  register_webhooks "$scratch/staying.json" "$old_port" "$old_port"
  "$1"

  process_ids[old-webhook]=${process_ids[webhook]}
  unset 'process_ids[webhook]' webhook_port
  start_webhook
  register_webhooks "$scratch/staying.json" "$old_port" "$webhook_port"
  "$1"
  register_webhooks "$scratch/staying.json" "$webhook_port" "$old_port"
  "$1"
  register_webhooks "$scratch/staying.json" "$webhook_port" "$webhook_port"
  stop old-webhook
  "$1"

  register_webhooks "$scratch/installed.json" "$webhook_port" "$webhook_port"
  mark_policies True true
  "$1"
}

# Leaves `told` as it was, so that a story can read Helm's notes.
activate_policies() {
  local told
  kubectl get clusteradmissionpolicies --output json >"$scratch/installed.json"
  start_webhook
  register_webhooks "$scratch/installed.json" "$webhook_port" "$webhook_port"
  mark_policies True '.status == null'
}

# register_webhooks POLICIES_FILE MUTATING_PORT VALIDATING_PORT
register_webhooks() {
  local current
  revision=$((revision + 1))
  jq --argjson ports "{\"Mutating\": $2, \"Validating\": $3}" --rawfile ca "$scratch/ca.crt" --arg revision "$revision" \
    --from-file cluster-tests/lib/webhooks.jq "$1" >"$scratch/webhooks.json"
  current=$(jq --raw-output '[.items[].metadata.name] | map("metadata.name!=" + .) | join(",")' "$scratch/webhooks.json")
  succeeds kubectl delete mutatingwebhookconfigurations,validatingwebhookconfigurations --field-selector "$current"
  succeeds kubectl apply --filename "$scratch/webhooks.json"
  eventually has_seen_marker Mutating
  eventually has_seen_marker Validating
}

# mark_policies True|False JQ_CONDITION: sets PolicyActive on the policies that meet the condition.
mark_policies() {
  jq ".items |= map(select($2))" "$scratch/installed.json" >"$scratch/marked.json"
  [[ $(jq '.items | length' "$scratch/marked.json") != 0 ]] || return 0
  succeeds kubectl patch --filename "$scratch/marked.json" --subresource status --type merge --patch '{"status": {
    "policyStatus": "active", "conditions": [{"type": "PolicyActive", "status": "'"$1"'", "reason": "PolicyActive",
      "message": "", "lastTransitionTime": "2000-01-01T00:00:00Z"}]}}'
}

# The API server learns of webhooks in order, and webhooks.jq puts a marker of each type last.
has_seen_marker() {
  is_refused kubectl create --raw '/api/v1/namespaces/default/limitranges?dryRun=All' --filename - \
    <<<'{"metadata": {"name": "probe", "labels": {"marker": "'"$1"'"}}}' && says "revision-$revision.marker.test"
}

# Starts the policy server, or starts it anew. `stop webhook` is an outage.
start_webhook() {
  stop webhook
  [[ -n ${webhook_port:-} ]] || reserve_port webhook_port
  jq '.items | map({key: "clusterwide-\(.metadata.name)", value: (.spec | {
    "module": .module, settings, policyMode: .mode, allowedToMutate: .mutating, timeoutEvalSeconds,
    contextAwareResources: (.contextAwareResources // []), hostCapabilities: ["*"]
  })}) | from_entries' "$scratch/installed.json" >"$scratch/policies.yml"
  [[ -f $scratch/sources.yaml ]] || echo '{}' >"$scratch/sources.yaml"

  local as_policy_server=(env "KUBECONFIG=$scratch/policy-server.kubeconfig")
  if has policy-server; then
    reserve_port probe_port
    start webhook "${as_policy_server[@]}" policy-server --addr 127.0.0.1 --port "$webhook_port" \
      --readiness-probe-port "$probe_port" --cert-file "$scratch/tls.crt" --key-file "$scratch/tls.key" \
      --policies "$scratch/policies.yml" --policies-download-dir "$scratch/policies" \
      --sources-path "$scratch/sources.yaml" --sigstore-trust-config "$(no_sigstore)" \
      --sigstore-cache-dir "$scratch/sigstore" --log-level warn
  else
    start webhook "${as_policy_server[@]}" "${CARGO_TARGET_DIR:-target}/debug/webhook" \
      annotated-policy.wasm "$scratch/policies.yml" "$webhook_port" \
      "$scratch/tls.crt" "$scratch/tls.key"
  fi
  eventually has_answered_or_exited
  kill -0 "${process_ids[webhook]}" 2>/dev/null || fail "The policy server has exited."
}

# needs_the_webhook COMMAND... In an outage, the command is refused for that reason.
needs_the_webhook() { is_refused "$@" && says "failed calling webhook"; }

has_answered_or_exited() {
  curl --silent --cacert "$scratch/ca.crt" "https://127.0.0.1:$webhook_port/" || ! kill -0 "${process_ids[webhook]}"
}

# A trust configuration that keeps kwctl and policy-server from contacting Sigstore.
# `kwctl verify` insists on an authority even for a signature by key, so it gets the test's own.
no_sigstore() {
  jq -n --arg certificate "$(openssl x509 -in "$scratch/ca.crt" -outform der | base64 --wrap 0)" '{
    trustedRoot: {certificateAuthorities: [{
      certChain: {certificates: [{rawBytes: $certificate}]}, validFor: {start: "2000-01-01T00:00:00Z"}
    }]}
  }' >"$scratch/trust.json"
  echo "$scratch/trust.json"
}
