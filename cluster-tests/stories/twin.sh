# shellcheck shell=bash disable=SC2154 # shares its variables with lib/
# Seeded histories, in which an operator writes both a guarded object and a twin that nobody edits.
# TWIN_ONLY=WRITER plays one writer, and TWIN_ONLY=WRITER:SEED one history, or several with spaces between.
# TWIN_FIRST_SEED and TWIN_SCALE try others.

declare -A histories=([forced-apply]=240 [unforced-apply]=240 [put]=240 [helm3]=6 [helm4]=6 [kubeadm]=3 [ansible]=3)
# Later seeds that have each shown a fault. They stand for other histories once the catalogue changes.
declare -A telling_seeds=(
  [forced-apply]='240 249 275 283 333 354 404 454 494 511 551 554 606 667 711 719 763 780 805 837 857 881 905 956 1000 1001 1055 1068 1160'
  [unforced-apply]='253 331 444 449 575 594 650 651 679 859 944 973 1018 1060 1065'
  [put]='369 497 598 618 770 944'
)
IFS=: read -r only_writer only_seed <<<"${TWIN_ONLY:-}"
[[ -z $only_writer || -n ${histories[$only_writer]:-} ]] || fail "TWIN_ONLY names none of ${!histories[*]}."

# Ansible's client cannot take an impersonation from a kubeconfig, so its account has a token.
prepare_ansible() {
  succeeds kubectl --namespace twin create serviceaccount ansible
  succeeds kubectl create clusterrolebinding ansible --clusterrole cluster-admin --serviceaccount twin:ansible
  export K8S_AUTH_KUBECONFIG=$scratch/ansible.kubeconfig ANSIBLE_HOME=$scratch/ansible ANSIBLE_REMOTE_TMP=$scratch/ansible
  export ANSIBLE_PIPELINING=true LC_ALL=C.UTF-8
  jq --arg token "$(kubectl --namespace twin create token ansible --duration 24h)" '.users[0].user = {$token}' \
    "$KUBECONFIG" >"$K8S_AUTH_KUBECONFIG"
}

matches_its_twin() {
  local programs='' first=${TWIN_FIRST_SEED:-0} seeds
  read -ra seeds <<<"${only_seed:-$(seq -s ' ' "$first" $((first + histories[$writer] * ${TWIN_SCALE:-1} - 1)))}"
  [[ -n $only_seed${TWIN_FIRST_SEED:-}${TWIN_SCALE:-} ]] || read -ra seeds <<<"${seeds[*]} ${telling_seeds[$writer]:-}"
  case $writer in
    helm?) programs=$(helm_folder "${writer#helm}") ;;
    kubeadm) programs=$(kubeadm_folder) ;;
    ansible) programs=$(ansible_folder) ;;
  esac
  PATH=${programs:+$programs:}$PATH TMPDIR=$scratch "${CARGO_TARGET_DIR:-target}/debug/twin" \
    cluster-tests/fixtures/twin.yaml "$writer" "${seeds[@]}"
}

cargo build --quiet --locked --package e2e-tests --bin twin
make_namespace twin
prepare_ansible
install_chart --set-json 'configMaps=[{"name": "guarded-*"}]' --set-json "objects=$(jq -n '
  (["apps/v1 Deployment", "apps/v1 DaemonSet", "apps/v1 StatefulSet", "v1 Service"]
    | map(split(" ") | {apiVersion: .[0], kind: .[1], name: "guarded-*"}))
  + [{apiVersion: "apps/v1", kind: "Deployment", name: "coredns", namespaces: ["kube-system"]}]')"
# Their writes of status would look like changes that a repeat has made.
stop kube-controller-manager

for writer in ${only_writer:-forced-apply unforced-apply put helm3 helm4 kubeadm ansible}; do
  story "by $writer, an object differs from its twin only at its edits, and not at all after their release" matches_its_twin
done
