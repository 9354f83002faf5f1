# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# Objects that come under guard by a label, with the manual's values and command.

source cluster-tests/lib/controller.sh

enabled=operator-guard/enabled

# app_config RELEASE [NAME]: as the operator ships it, with no label.
app_config() {
  jq -n --arg release "$1" --arg name "${2:-app-config}" '{apiVersion: "v1", kind: "ConfigMap", metadata: {$name}, data: {$release, workers: "2"}}'
}

set_workers() { k patch configmap "${2:-app-config}" --field-manager kubectl-edit --patch '{"data": {"workers": "'"$1"'"}}'; }

state() { read_back configmap/app-config "[.data.release, .data.workers, .metadata.labels[\"$enabled\"]]"; }

leaves_an_unlabelled_object_alone() {
  installs put app_config 1
  succeeds set_workers 8
  does_not_say Warning
  ships put app_config 1
  equal '["1","2",null]' state
}

guards_by_one_label() {
  run_manual install "Opting in" 2
  succeeds set_workers 8
  says "now keeps /workers"
  ships put app_config 2
  says "kept its label $enabled"
  equal '["2","8","true"]' state
  repeats_without_a_write configmap/app-config put app_config 2
}

guards_another_kind_with_its_settings() {
  installs forced-apply controller 1
  succeeds k label deployment controller "$enabled=true"
  succeeds k set image deployment/controller manager=mine
  succeeds k set resources deployment/controller --limits memory=1Gi
  ships put controller 2
  equal '["manager:2","1Gi"]' manager '[.image, .resources.limits.memory]'
}

lets_an_editor_opt_out() {
  succeeds k label configmap app-config "$enabled-"
  says "is no longer guarded"
  ships put app_config 3
  equal '["3","2",null]' state
  run_manual install "Opting in" 2
}

audits_only_labelled_deployments() {
  succeeds k create deployment other --image none
  audit
  equal Deployment/shop/controller reported '.scope.kind == "Deployment" and .results != []'
}

stops_only_labelled_objects() {
  stop webhook
  needs_the_webhook set_workers 4
  needs_the_webhook k label configmap app-config "$enabled-"
  needs_the_webhook k set env deployment/controller A=b

  installs put app_config 1 other
  succeeds set_workers 4 other
  succeeds k label configmap other "$enabled=false" team=search
  needs_the_webhook k label configmap other "$enabled=true" --overwrite
  succeeds k set env deployment/other A=b
  succeeds k scale deployment controller --replicas 2

  namespace=kube-system
  installs put app_config 1
  succeeds k label configmap app-config "$enabled=true"
}

# The first two writes have one of the labels in the stored object, and the other in the sent one.
needs_all_labels_of_a_guard() {
  namespace=shop
  succeeds k label configmap other team- tier=1
  succeeds k label configmap other tier- team=search
  needs_the_webhook k label configmap other tier=1
}

enter_namespace shop
install_scanner
from_manual install "Opting in" 1 >"$scratch/values.yaml"
install_chart --values "$scratch/values.yaml" --set-json 'guards={"search": {"matchLabels": {"team": "search", "tier": 1}}}'

story "an unlabelled ConfigMap of an opted-in kind is not guarded" leaves_an_unlabelled_object_alone
story "one label guards it with no restart, and an operator's PUT does not take the label off" guards_by_one_label
story "a labelled Deployment is guarded with the settings of its entry" guards_another_kind_with_its_settings
story "an editor takes the label off, and is told what follows" lets_an_editor_opt_out
story "the audit is sent only the labelled Deployments" audits_only_labelled_deployments
story "with the webhook stopped, only labelled objects outside kube-system wait" stops_only_labelled_objects
story "with the webhook stopped, an object waits only if one version has all the labels of a guard" needs_all_labels_of_a_guard
