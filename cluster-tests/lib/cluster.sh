# shellcheck shell=bash disable=SC2154 # scratch and the ports are set in harness.sh
# A control plane. With no scheduler and no kubelet, Pods are created and never run.

# One authority, and one certificate that the API server and the webhook both serve.
make_certificates() (
  cd "$scratch" || exit
  local request=(openssl req -x509 -newkey rsa:2048 -nodes -days 1)
  succeeds "${request[@]}" -subj /CN=authority -keyout ca.key -out ca.crt
  succeeds "${request[@]}" -subj /CN=127.0.0.1 -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
  succeeds openssl genrsa -out accounts.key 2048
)

# add_user NAME USER [GROUP...]: someone whom `as_user NAME` acts as. Without groups, an administrator.
add_user() {
  local groups=("${@:3}")
  jq --arg user "$2" '.users[0].user += {as: $user, "as-groups": $ARGS.positional}' \
    "$scratch/alice.kubeconfig" --args "${groups[@]:-system:masters}" >"$scratch/$1.kubeconfig"
  chmod 600 "$scratch/$1.kubeconfig"
}

# as_user NAME COMMAND... The command may be kubectl, helm or a function. Otherwise all is done by alice.
as_user() { KUBECONFIG=$scratch/$1.kubeconfig "${@:2}"; }

# kubectl, as a service account.
operator() { as_user operator kubectl "$@"; }

# The one user with a token of her own. The others are impersonated, so they can be added at any time.
add_alice() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,alice,alice,system:masters" >"$scratch/tokens.csv"
  jq -n --arg server "https://127.0.0.1:$api_port" --arg ca "$scratch/ca.crt" --arg token "$token" '{
    apiVersion: "v1", kind: "Config", "current-context": "test",
    clusters: [{name: "test", cluster: {server: $server, "certificate-authority": $ca}}],
    users: [{name: "test", user: {token: $token}}],
    contexts: [{name: "test", context: {cluster: "test", user: "test"}}]
  }' >"$scratch/alice.kubeconfig"
  chmod 600 "$scratch/alice.kubeconfig"
}

start_cluster() {
  local port
  for port in etcd_port peer_port api_port; do reserve_port "$port"; done
  make_certificates
  add_alice
  add_user operator system:serviceaccount:operators:controller
  add_user policy-server system:serviceaccount:kubewarden:policy-server system:serviceaccounts
  add_user controllers system:kube-controller-manager

  local etcd=http://127.0.0.1:$etcd_port peer=http://127.0.0.1:$peer_port
  start etcd etcd --data-dir "$scratch/etcd" --unsafe-no-fsync \
    --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
  start kube-apiserver kube-apiserver --etcd-servers "$etcd" --secure-port "$api_port" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --tls-cert-file "$scratch/tls.crt" --tls-private-key-file "$scratch/tls.key" \
    --token-auth-file "$scratch/tokens.csv" --authorization-mode RBAC --allow-privileged \
    --service-account-issuer "https://127.0.0.1:$api_port" --service-cluster-ip-range 10.0.0.0/24 \
    --service-account-key-file "$scratch/accounts.key" --service-account-signing-key-file "$scratch/accounts.key"
  eventually kubectl get --raw /readyz

  succeeds kubectl create --filename "$(policy_crd)"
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

# add_kind GROUP/VERSION KIND [SCOPE]: a custom kind without a schema, and without its operator.
# The garbage collector looks for new kinds only twice a minute. A group under k8s.io needs the annotation.
add_kind() {
  jq -n --arg group "${1%/*}" --arg version "${1#*/}" --arg kind "$2" --arg scope "${3:-Namespaced}" '
    "\($kind | ascii_downcase)s" as $plural | {
      apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition",
      metadata: {name: "\($plural).\($group)", annotations: {"api-approved.kubernetes.io": "unapproved"}},
      spec: {$group, $scope, names: {$kind, $plural}, versions: [{name: $version, served: true, storage: true,
        schema: {openAPIV3Schema: {type: "object", "x-kubernetes-preserve-unknown-fields": true}}}]}
    }' >"$scratch/kind.json"
  succeeds kubectl create --filename "$scratch/kind.json"
  eventually kubectl get --raw "/apis/$1/${2,,}s"
  # kubectl would go on trusting its list of kinds.
  rm -rf "$KUBECACHEDIR/discovery"
}
