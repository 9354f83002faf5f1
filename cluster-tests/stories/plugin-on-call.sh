# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# docs/on-call.md: what `doctor` finds, and that its cures work.

source cluster-tests/lib/plugin.sh
install_plugin dev debug
release=operator-guard

doctor() { kubectl guard doctor --watch 0 "$@"; }
checks() { { doctor "$@" --output json || true; } | jq --raw-output '.[].check'; }

# ship [JQ_FILTER]: the operator applies its ConfigMap.
ship() {
  jq -n "{apiVersion: \"v1\", kind: \"ConfigMap\", metadata: {name: \"app\"}, data: {size: \"1\"}} | ${1:-.}" |
    as_user operator k apply --server-side --force-conflicts --field-manager operator --filename -
}

names_a_guard_that_matches_nothing() {
  exits 1 doctor
  says "is not installed"
  install_chart --values "$scratch/guards.yaml"
  exits 1 doctor
  says 'The guard for ConfigMap {"name":"app","namespaces":["shop"]} matches no object.' "Cure: "
  succeeds ship
  succeeds k patch configmap app --patch '{"data": {"size": "2"}}'
  exits 0 doctor
  says "1 instance, 1 guard and 1 edited object: 0 findings"
}

gets_writes_going_in_an_outage() {
  stop webhook
  exits 1 doctor
  says "The policy server default does not answer"
  needs_the_webhook ship '.data.more = "1"'
  run_manual on-call "Get writes going in an outage" 1
  run_manual on-call "Get writes going in an outage" 2
  eventually ship '.data.more = "1"'
  equal 1 read_back configmap/app .data.size
  exits 1 doctor
  says "unseen: the policy server default is down"

  succeeds helm rollback "$release" --namespace kubewarden
  activate_policies
  succeeds guard import --filename "$scratch/reader/edits.yaml"
  equal '{"more":"1","size":"2"}' read_back configmap/app .data
  exits 0 doctor
}

# It counts its attempts in the object for as long as it does not get its own value. kubectl would be too slow.
fights() {
  local attempt=0 token
  token=$(cut -d , -f 1 "$scratch/tokens.csv")
  while curl --silent --fail --cacert "$scratch/ca.crt" --oauth2-bearer "$token" --request PATCH \
    --header "Content-Type: application/apply-patch+yaml" --header "Impersonate-Group: system:masters" \
    --header "Impersonate-User: system:serviceaccount:operators:controller" \
    --data "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {size: '1', attempt: '$((attempt += 1))'}}" \
    "https://127.0.0.1:$api_port/api/v1/namespaces/shop/configmaps/app?fieldManager=operator&force=true" >"$scratch/answer"; do
    grep --quiet '"size": *"2"' "$scratch/answer" || return 0
  done
}

names_and_ends_a_fight() {
  start fighter fights
  exits 1 kubectl guard doctor
  says "may be fighting the edits of configmap/app in shop: its resourceVersion kept rising" "release configmap/app '*' -n shop"
  succeeds guard release configmap/app '*'
  equal 1 read_back configmap/app .data.size
  stop fighter
}

names_an_operator_that_restarts_pods() {
  succeeds k create deployment web --image web
  succeeds k set env deployment/web --from configmap/app
  succeeds k patch configmap app --patch '{"data": {"size": "2"}}'
  sleep 2
  equal "" checks
  for attempt in 1 2 3; do
    succeeds k set env deployment/web "ATTEMPT=$attempt"
    eventually equal $((attempt + 2)) count replicasets
  done
  exits 1 doctor
  says "deployment.apps/web has 3 new ReplicaSets"
  succeeds k delete deployment web --cascade=foreground
}

names_a_stuck_owner_and_a_recreation() {
  succeeds k create --filename - <<<'{"apiVersion": "operator.tekton.dev/v1", "kind": "TektonInstallerSet", "metadata": {"name": "set"},
    "status": {"conditions": [{"type": "Ready", "status": "False"}]}}'
  succeeds ship ".metadata.ownerReferences = $(owned_by tektoninstallerset/set)"
  exits 1 doctor
  says "has the condition Ready=False" "Tekton's operator re-creates configmap/app in shop"
  succeeds k patch tektoninstallerset set --type merge --patch '{"status": {"conditions": null, "observedGeneration": 1}}'
  guard export --output values >"$scratch/saved.yaml"
  install_chart --values "$scratch/guards.yaml" --values "$scratch/saved.yaml"
  equal owner checks
  succeeds k patch configmap app --patch '{"data": {"size": "3"}}'
  equal "$(lines owner recreation)" checks
}

add_kind operator.tekton.dev/v1 TektonInstallerSet
make_namespace shop
namespace=shop
echo 'configMaps: [{name: app, namespaces: [shop]}]' >"$scratch/guards.yaml"

story "doctor names a missing policy, and a guard that matches nothing" names_a_guard_that_matches_nothing
story "doctor names a stopped policy server, and the manual gets writes going" gets_writes_going_in_an_outage
story "doctor names a fight, and release gets through it" names_and_ends_a_fight
story "doctor names an operator that rolls Pods over an edit" names_an_operator_that_restarts_pods
story "doctor names a stuck owner, and edits that a re-creation would lose" names_a_stuck_owner_and_a_recreation
