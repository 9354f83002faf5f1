# shellcheck shell=bash disable=SC2154 # set in harness.sh, cluster.sh and the first story
# Does the work of Kubewarden's controller: installed policies → policies.yml and webhooks.

real_crd=../shared/data/kubewarden/policies.kubewarden.io_clusteradmissionpolicies.yaml

policy_crd() {
  if [[ -f $real_crd ]]; then echo "$real_crd"; else echo cluster-tests/fixtures/policy-kind.yaml; fi
}

# install_chart [HELM_OPTION...]
install_chart() {
  succeeds helm upgrade --install guard deploy/operator-guard --namespace kubewarden \
    --reset-values --set-string "module=$module" "$@"
  kubectl get clusteradmissionpolicies --output json >"$scratch/installed.json"
  [[ -n ${webhook_port:-} ]] || reserve_port webhook_port
  start_webhook
  jq --arg url "https://127.0.0.1:$webhook_port" --rawfile ca "$scratch/ca.crt" \
    --from-file cluster-tests/lib/webhooks.jq "$scratch/installed.json" >"$scratch/webhooks.json"
  succeeds kubectl apply --filename "$scratch/webhooks.json"
}

start_webhook() {
  stop webhook
  jq '.items | map({key: .metadata.name, value: (.spec | {
    "module": .module, settings, policyMode: .mode, allowedToMutate: .mutating,
    contextAwareResources: (.contextAwareResources // []), hostCapabilities: ["*"]
  })}) | from_entries' "$scratch/installed.json" >"$scratch/policies.yml"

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
      "$scratch/pulled/annotated-policy.wasm" "$scratch/policies.yml" "$webhook_port" \
      "$scratch/tls.crt" "$scratch/tls.key"
  fi
  eventually curl --silent --cacert "$scratch/ca.crt" "https://127.0.0.1:$webhook_port/"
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
