# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# A Deployment that a person has edited goes through reconciles and upgrades.

source cluster-tests/lib/controller.sh
source cluster-tests/lib/helm.sh

releases=../shared/data/upgrades/kserve-controller-deployment
summary='.spec.template.spec | [.tolerations[0].key] + (.containers[0] | [.image, .resources.limits.memory, .args, (.env | map(.name))])'

# rescue DEPLOYMENT: what a person does when it is killed for memory.
rescue() {
  succeeds k set resources "$1" --limits memory=2Gi
  says "now keeps /spec/template/spec/containers/name=manager/resources/limits/memory"
  succeeds k patch "$1" --patch '{"spec": {"template": {"spec": {"tolerations": [{"key": "large", "operator": "Exists"}]}}}}'
  succeeds k set env "$1" GOMEMLIMIT=1800MiB
  succeeds k set image "$1" manager=manager:hotfix
  says "until the operator's own value"
}

survives_an_upgrade() {
  namespace=$way
  succeeds kubectl create namespace "$namespace"
  installs "$way" controller 1
  rescue deployment/controller
  eventually is_at_rest deployment/controller
  local edited replica_sets
  edited=$(read_back deployment/controller .spec)
  replica_sets=$(count replicasets)

  ships "$way" controller 1
  repeats_without_a_write deployment/controller "$way" controller 1
  equal "$edited" read_back deployment/controller .spec
  equal "$replica_sets" count replicasets

  ships "$way" controller 2
  equal '["large","manager:2","2Gi",["--leader-elect","--metrics=:8443"],["RELEASE","GOMEMLIMIT","WEBHOOK"]]' \
    read_back deployment/controller "$summary"
  repeats_without_a_write deployment/controller "$way" controller 2
  equal $((replica_sets + 1)) count replicasets
  : "${upgraded:=$(read_back deployment/controller .spec)}"
  equal "$upgraded" read_back deployment/controller .spec
}

upgrades_after_a_hook() {
  namespace=hook-helm$major
  make_namespace "$namespace"
  add_hook
  helm_releases 1 controller
  succeeds k set resources deployment/controller --limits memory=2Gi
  succeeds as_user hook k patch deployment controller --patch '{"spec": {"replicas": 0}}'
  equal 0 read_back deployment/controller .spec.replicas
  helm_releases 2 controller
  equal 1 read_back deployment/controller .spec.replicas
  equal '["manager:2","2Gi"]' manager '[.image, .resources.limits.memory]'
  equal /spec/template/spec/containers/name=manager/resources/limits/memory kept deployment/controller
}

# kserve FILE: its Deployment. The files have a placeholder where a release has its own image.
kserve() {
  k create --dry-run=client --output json --filename "$1" | jq --arg image "kserve-controller:$(basename "$1" .yaml)" \
    'select(.kind == "Deployment") | .spec.template.spec.containers[0].image = $image'
}

follows_kserves_releases() {
  namespace=kserve
  succeeds kubectl create namespace "$namespace"
  local files=("$releases"/*.yaml) name=deployment/kserve-controller-manager file expected
  equal 4 echo "${#files[@]}"
  ships forced-apply kserve "${files[0]}"
  rescue "$name"
  succeeds k patch "$name" --type json --patch '[
    {"op": "add", "path": "/spec/template/spec/containers/0/args", "value": ["--zap-log-level=debug"]},
    {"op": "replace", "path": "/spec/template/spec/containers/0/livenessProbe/initialDelaySeconds", "value": 60}]'
  for file in "${files[@]:1}"; do
    # The release as the API server would store it without the policy, with the edits made by hand.
    expected=$(kserve "$file" | jq '.metadata.name = "unguarded"' | k create --dry-run=server --output json --filename - |
      jq --compact-output --sort-keys '.spec | .template.spec |= (
        .tolerations = [{key: "large", operator: "Exists"}] | .containers[0] |= (
          .resources.limits.memory = "2Gi" | .env += [{name: "GOMEMLIMIT", value: "1800MiB"}]
          | .args = ["--zap-log-level=debug"] + .args | .livenessProbe.initialDelaySeconds = 60))')
    ships forced-apply kserve "$file"
    equal "$expected" read_back "$name" .spec
    repeats_without_a_write "$name" forced-apply kserve "$file"
  done
}

install_chart --set-json 'configMaps=[]' --set-json 'objects=[{"apiVersion": "apps/v1", "kind": "Deployment", "name": "*controller*"}]'

for way in forced-apply unforced-apply put patch three-way-patch helm; do
  story "by $way, four edits survive reconciles without a rollout, and three survive an upgrade" survives_an_upgrade
done
for major in 3 4; do
  story "a hook that patches the replicas to 0 stops no upgrade with Helm $major" upgrades_after_a_hook
done
title="KServe's controller keeps its edits through four releases, and takes all else"
if [[ -d $releases ]]; then story "$title" follows_kserves_releases; else skip "$title" "$releases is absent"; fi
