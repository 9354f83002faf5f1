# shellcheck shell=bash disable=SC2154 # shares its variables with lib/
# The random histories of tests/model, on a real API server and under real writers.
# MODEL_ONLY plays the tests whose names contain it. MODEL_FIRST and MODEL_SCALE choose other histories.

# Ansible's client cannot take an impersonation from a kubeconfig, so its account has a token.
prepare_ansible() {
  succeeds kubectl --namespace model create serviceaccount ansible
  succeeds kubectl create clusterrolebinding ansible --clusterrole cluster-admin --serviceaccount model:ansible
  export K8S_AUTH_KUBECONFIG=$scratch/ansible.kubeconfig ANSIBLE_HOME=$scratch/ansible ANSIBLE_REMOTE_TMP=$scratch/ansible
  export ANSIBLE_PIPELINING=true LC_ALL=C.UTF-8
  jq --arg token "$(kubectl --namespace model create token ansible --duration 24h)" '.users[0].user = {$token}' \
    "$KUBECONFIG" >"$K8S_AUTH_KUBECONFIG"
}

# An outage would hit all the histories that are being played, so the policy is away for one user only.
hide_one_user() {
  kubectl get mutatingwebhookconfigurations --output json |
    jq '.items[].webhooks[].matchConditions += [{name: "seen", expression: "request.userInfo.username != \"unseen\""}]' \
      >"$scratch/hiding.json"
  succeeds kubectl replace --filename "$scratch/hiding.json"
}

# The packages are those of `make test`, so that nothing is built again.
follows_the_model() {
  HELM3=$(helm_folder 3)/helm HELM4=$(helm_folder 4)/helm KUBEADM=$(kubeadm_folder)/kubeadm \
  ANSIBLE=$(ansible_folder)/ansible-playbook MODEL_KUBECONFIG=$KUBECONFIG TMPDIR=$scratch \
    cargo test --quiet --locked --workspace --exclude demo --exclude e2e-tests --exclude package --test model -- \
    --test-threads 12 "${MODEL_ONLY:-}"
}

make_namespace model
add_kind example.com/v1 Widget
install_chart --values tests/model/guards.yaml
hide_one_user
prepare_ansible
# Their writes of status would look like changes that a repeat has made.
stop kube-controller-manager

story "under each writer, every step of a random history has the values and flags that the manual promises" follows_the_model
