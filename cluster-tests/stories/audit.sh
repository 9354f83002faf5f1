# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # $pod is jq's; shares its variables with lib/
# What the audit covers as kinds come and go.

checks=(--set-json 'configMaps=[]' --set-json 'labels={"required": ["team"], "action": "warn"}'
  --set-json 'prerequisites=[{"references": ["serviceAccounts"]}]')

failing() { reported "any(.results[]; .result == \"fail\" and (.policy | contains(\"$1\")))"; }

audits_a_bare_cluster() {
  install_chart "${checks[@]}"
  audit
  equal CronJob/apps/backup failing labels
  equal CronJob/apps/backup failing prerequisites
  equal "" reported '.summary.error > 0'
  finding CronJob backup
  says spec.jobTemplate.spec.template.metadata.labels "ServiceAccount apps/runner"
}

# This is what the chart avoids, and it shows that the imitation would notice.
loses_all_for_one_unknown_resource() {
  succeeds kubectl patch clusteradmissionpolicy guard-labels-validating --type json --patch '[{"op": "add", "path": "/spec/rules/-",
    "value": {"apiGroups": ["ray.io"], "apiVersions": ["v1"], "resources": ["rayjobs"], "operations": ["CREATE"]}}]'
  audit
  equal "" failing labels
  succeeds kubectl delete clusteradmissionpolicy guard-labels-validating
}

takes_up_a_new_kind() {
  add_kind ray.io/v1 RayCluster
  succeeds create kubectl '{apiVersion: "ray.io/v1", kind: "RayCluster", metadata: {name: "ray"},
    spec: {headGroupSpec: {template: ($pod | .spec.serviceAccountName = "runner")}}}'
  says "lacks the required" "ServiceAccount apps/runner"
  install_chart "${checks[@]}"
  does_not_say rayclusters.ray.io
  audit
  equal "CronJob/apps/backup RayCluster/apps/ray" failing labels
  equal "CronJob/apps/backup RayCluster/apps/ray" failing prerequisites
  is_refused as_user scanner kubectl auth can-i list rayjobs.ray.io --all-namespaces
}

outlives_a_kind() {
  succeeds kubectl delete customresourcedefinition rayclusters.ray.io
  audit
  equal CronJob/apps/backup failing labels
  equal CronJob/apps/backup failing prerequisites
}

counts_no_error_for_a_guard_without_its_kind() {
  install_chart "${checks[@]}" --set-json 'objects=[{"apiVersion": "example.com/v1", "kind": "Widget", "name": "a", "pins": {"spec/size": 2}}]'
  audit
  equal CronJob/apps/backup failing labels
  equal "" reported '.summary.error > 0'
  add_kind example.com/v1 Widget
  succeeds create operator '{apiVersion: "example.com/v1", kind: "Widget", metadata: {name: "a"}, spec: {size: 1}}'
  equal 2 read_back widget/a .spec.size
}

reports_on_config_maps() {
  install_chart
  audit
  equal "ConfigMap/apps/kube-root-ca.crt ConfigMap/default/kube-root-ca.crt" reported true
  install_chart --set-json 'configMaps=[{"name": "app", "namespaces": ["apps"]}]'
  audit
  equal ConfigMap/apps/kube-root-ca.crt reported true
  install_chart --set audit.configMaps=false
  audit
  equal "" reported true
}

namespace=apps
make_namespace "$namespace"
succeeds create kubectl '{apiVersion: "batch/v1", kind: "CronJob", metadata: {name: "backup"},
  spec: {schedule: "0 0 30 2 *", jobTemplate: {spec: {template: ($pod | .spec.serviceAccountName = "runner")}}}}'
install_scanner

story "labels and prerequisites are audited on a cluster without Ray or KServe" audits_a_bare_cluster
story "a policy that names one unknown resource is not audited at all" loses_all_for_one_unknown_resource
story "a new kind is checked at once, and audited after the next helm upgrade" takes_up_a_new_kind
story "a CRD that is removed costs no other kind its audit" outlives_a_kind
story "a guard for a kind that the cluster lacks is no error, and applies once the kind is there" counts_no_error_for_a_guard_without_its_kind
story "every ConfigMap gets a report, unless namespaces or a value narrow that" reports_on_config_maps
