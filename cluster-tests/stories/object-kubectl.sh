# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# kubectl's everyday commands on a guarded Deployment, a freeze, and a merge that is refused.

source cluster-tests/lib/controller.sh

name=deployment/controller
replicas() { read_back "$name" .spec.replicas; }
revision() { read_back "$name" '.metadata.annotations["deployment.kubernetes.io/revision"]'; }
variables() { manager '.env | map(.name) | join(" ")'; }

# begin NAMESPACE: a namespace with release 1 in it.
begin() {
  namespace=$1
  make_namespace "$namespace"
  ships unforced-apply controller 1
  eventually equal 1 revision
}

keeps_a_scale() {
  begin scale
  succeeds k scale "$name" --replicas 2
  ships forced-apply controller 1
  says "now keeps /spec/replicas"
  equal 2 replicas

  ships unforced-apply controller 1
  equal 2 replicas
  succeeds k scale "$name" --replicas 3
  ships unforced-apply controller 1
  repeats_without_a_write "$name" unforced-apply controller 1
  equal 3 replicas
}

# Without metrics, the real autoscaler still brings a Deployment up to its minimum.
follows_an_autoscaler() {
  succeeds k autoscale "$name" --min 5 --max 9
  eventually equal 5 replicas
  ships unforced-apply controller 2
  equal 5 replicas
  succeeds k delete horizontalpodautoscaler controller
  succeeds k annotate "$name" operator-guard/release=spec/replicas
  ships unforced-apply controller 2
  equal 1 replicas
}

restarts_once() {
  begin restart
  succeeds k rollout restart "$name"
  does_not_say Warning
  eventually equal 2 revision
  local way
  for way in forced-apply put; do
    ships "$way" controller 1
    repeats_without_a_write "$name" "$way" controller 1
  done
  equal 2 count replicasets
}

# answers_requests MANAGER: a controller that restarts the Pods if an annotation asks for it, and takes that off.
answers_requests() {
  [[ $(read_back "$name" '.metadata.annotations["example.com/restart"]') == now ]] || return 0
  restarts=$((restarts + 1))
  succeeds operator --namespace "$namespace" patch "$name" --field-manager "$1" --patch '{
    "metadata": {"annotations": {"example.com/restart": null}},
    "spec": {"template": {"metadata": {"annotations": {"example.com/restarts": "'"$restarts"'"}}}}}'
}

restarts_once_on_request() {
  local answering restarts
  for answering in restarter operator; do
    begin "asks-$answering"
    restarts=0
    succeeds k annotate "$name" example.com/restart=now
    says "now keeps /metadata/annotations/example.com~1restart"
    answers_requests "$answering"
    ships unforced-apply controller 1
    answers_requests "$answering"
    equal 1 echo "$restarts"
    equal "" kept "$name"
    eventually equal 2 revision
  done
}

edits_and_undoes() {
  begin undo
  KUBE_EDITOR="sed -i s/300Mi/1Gi/" succeeds k edit "$name"
  says "now keeps /spec/template/spec/containers/name=manager/resources/limits/memory"
  eventually equal 2 revision
  succeeds k set env "$name" MISTAKE=yes
  eventually equal 3 revision
  # The ReplicaSets are guarded too, and have copies of the record.
  equal '["Deployment"]' read_back replicasets \
    '[.items[].metadata.annotations["operator-guard/overrides"] | values | fromjson.kind] | unique'

  succeeds k rollout undo "$name"
  eventually equal 4 revision
  ships unforced-apply controller 1
  equal RELEASE variables
  equal /spec/template/spec/containers/name=manager/resources/limits/memory kept "$name"
  repeats_without_a_write "$name" unforced-apply controller 1
  equal 3 count replicasets
}

undoes_an_upgrade() {
  ships unforced-apply controller 2
  eventually equal 5 revision
  succeeds k rollout undo "$name"
  ships unforced-apply controller 2
  equal '["manager:1","1Gi",["--leader-elect"]]' manager '[.image, .resources.limits.memory, .args]'
  equal RELEASE variables
  repeats_without_a_write "$name" unforced-apply controller 2

  succeeds k annotate "$name" 'operator-guard/release=*'
  ships unforced-apply controller 2
  equal '["manager:2","300Mi"]' manager '[.image, .resources.limits.memory]'
  equal "RELEASE WEBHOOK" variables
}

deletes_with_its_edits() {
  succeeds k set resources "$name" --limits memory=2Gi
  succeeds k delete "$name" --cascade=foreground --timeout 2m
  equal 0 count replicasets
  ships unforced-apply controller 2
  equal 300Mi manager .resources.limits.memory
}

freezes() {
  begin freeze
  succeeds k annotate "$name" opendatahub.io/managed=false
  ships unforced-apply controller 2
  says "is frozen"
  repeats_without_a_write "$name" unforced-apply controller 2
  equal manager:1 manager .image
  equal 1 count replicasets

  succeeds k set resources "$name" --limits memory=2Gi
  eventually equal 2 revision
  eventually equal '[true,2]' read_back "$name" '[.status.observedGeneration == .metadata.generation, .status.replicas]'

  succeeds k annotate "$name" opendatahub.io/managed-
  ships unforced-apply controller 2
  equal '["manager:2","2Gi"]' manager '[.image, .resources.limits.memory]'
}

recovers_from_a_refusal() {
  begin demo
  succeeds k patch "$name" --patch '{"spec": {"template": {"spec": {"hostNetwork": true}}}}'
  local with_port='.spec.template.spec.securityContext.sysctls = [{name: "net.ipv4.ip_unprivileged_port_start", value: "0"}]'
  is_refused write_by unforced-apply <<<"$(controller 2 "$with_port")"
  says "$(from_manual objects "When the API server refuses a merge" 1)"
  run_manual objects "When the API server refuses a merge" 2
  ships unforced-apply controller 2 "$with_port"
  equal manager:2 manager .image
}

install_chart --set-json 'configMaps=[]' --set-json 'objects=[
  {"apiVersion": "apps/v1", "kind": "Deployment", "name": "controller"},
  {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "*", "namespaces": ["undo"]}]'

story "kubectl scale is adopted, and the next one leaves an applier no conflict" keeps_a_scale
story "an autoscaler moves the kept replicas, and a release gives them back" follows_an_autoscaler
story "kubectl rollout restart makes one ReplicaSet, and no reconcile makes another" restarts_once
story "an annotation that asks a controller, or the operator itself, for a restart causes one" restarts_once_on_request
story "kubectl edit is kept, and kubectl rollout undo takes back only the last edit" edits_and_undoes
story "kubectl rollout undo of an upgrade lasts until it is released" undoes_an_upgrade
story "a deleted Deployment takes its ReplicaSets and its edits along" deletes_with_its_edits
story "a freeze stops the operator, while the status and the revision still move" freezes
story "the manual's cure ends a merge that the API server refuses" recovers_from_a_refusal
