# shellcheck shell=bash disable=SC2154 # scratch and the ports are set in harness.sh
# A registry and a control plane. With no scheduler and no kubelet, Pods are created and never run.

start_registry() {
  reserve_port registry_port
  registry=127.0.0.1:$registry_port
  jq -n --arg address "$registry" --arg root "$scratch/registry" \
    '{version: "0.1", http: {addr: $address}, storage: {filesystem: {rootdirectory: $root}}}' >"$scratch/registry.yml"
  jq -n --arg address "$registry" '{insecure_sources: [$address]}' >"$scratch/sources.yaml"
  start registry docker-registry serve "$scratch/registry.yml"
  eventually curl --silent --fail "http://$registry/v2/"
}

# One authority, and one certificate that the API server and the webhook both serve.
make_certificates() (
  cd "$scratch" || exit
  local request=(openssl req -x509 -newkey rsa:2048 -nodes -days 1)
  succeeds "${request[@]}" -subj /CN=authority -keyout ca.key -out ca.crt
  succeeds "${request[@]}" -subj /CN=127.0.0.1 -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
  succeeds openssl genrsa -out accounts.key 2048
)

# add_user FILE_STEM USER GROUP
add_user() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,$2,$1,$3" >>"$scratch/tokens.csv"
  jq -n --arg server "https://127.0.0.1:$api_port" --arg ca "$scratch/ca.crt" --arg token "$token" '{
    apiVersion: "v1", kind: "Config", "current-context": "test",
    clusters: [{name: "test", cluster: {server: $server, "certificate-authority": $ca}}],
    users: [{name: "test", user: {token: $token}}],
    contexts: [{name: "test", context: {cluster: "test", user: "test"}}]
  }' >"$scratch/$1.kubeconfig"
  chmod 600 "$scratch/$1.kubeconfig"
}

# kubectl, as a service account. Plain kubectl and helm are the person alice.
operator() { kubectl --kubeconfig "$scratch/operator.kubeconfig" "$@"; }

start_cluster() {
  local port
  for port in etcd_port peer_port api_port; do reserve_port "$port"; done
  make_certificates
  add_user alice alice system:masters
  add_user operator system:serviceaccount:operators:controller system:masters
  add_user policy-server system:serviceaccount:kubewarden:policy-server system:serviceaccounts
  add_user controllers system:kube-controller-manager system:masters

  local etcd=http://127.0.0.1:$etcd_port peer=http://127.0.0.1:$peer_port
  start etcd etcd --data-dir "$scratch/etcd" --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
  start kube-apiserver kube-apiserver --etcd-servers "$etcd" --secure-port "$api_port" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --tls-cert-file "$scratch/tls.crt" --tls-private-key-file "$scratch/tls.key" \
    --token-auth-file "$scratch/tokens.csv" --authorization-mode RBAC \
    --service-account-issuer "https://127.0.0.1:$api_port" --service-cluster-ip-range 10.0.0.0/24 \
    --service-account-key-file "$scratch/accounts.key" --service-account-signing-key-file "$scratch/accounts.key"
  eventually kubectl get --raw /readyz

  # First, because the garbage collector looks for new kinds only twice a minute.
  succeeds kubectl create --filename cluster-tests/fixtures/kinds.yaml --filename "$(policy_crd)"
  succeeds kubectl wait --for condition=Established --all customresourcedefinitions
  start kube-controller-manager kube-controller-manager --kubeconfig "$scratch/controllers.kubeconfig" \
    --secure-port 0 --leader-elect=false --use-service-account-credentials \
    --root-ca-file "$scratch/ca.crt" --service-account-private-key-file "$scratch/accounts.key" \
    --flex-volume-plugin-dir "$scratch/plugins"
  make_namespace kubewarden
}

# make_namespace NAME [LABEL...]
make_namespace() {
  succeeds kubectl create namespace "$1"
  if (($# > 1)); then succeeds kubectl label namespace "$@"; fi
  eventually kubectl --namespace "$1" get serviceaccount default
}
