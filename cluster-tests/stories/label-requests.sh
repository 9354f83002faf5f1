# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # $pod is jq's; shares its variables with lib/
# Rules for some kinds and namespaces, annotations, claims, and changes of the rules as they roll out.

# stateful NAME LABELS
stateful() {
  create kubectl '{apiVersion: "apps/v1", kind: "StatefulSet", metadata: {name: "'"$1"'", labels: '"$2"'}, spec: {
    selector: {matchLabels: {app: "db"}},
    template: ($pod | del(.spec.restartPolicy) | .metadata.labels = {app: "db", team: "pods"}),
    volumeClaimTemplates: [{metadata: {name: "raw-data"},
      spec: {storageClassName: "fast", accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Gi"}}}}]}}'
}

lets_old_workloads_run() {
  local namespace=legacy
  succeeds k set image deployment/old none=other
  says Warning "lacks the required"
  eventually equal 2 count pods --selector app=old
  is_refused k run by-hand --image none
}

checks_each_kind_for_its_own_rule() {
  is_refused kubectl create namespace open
  says pod-security.kubernetes.io/enforce
  does_not_say '"team"'
  is_refused create kubectl '{apiVersion: "batch/v1", kind: "Job", metadata: {name: "run", labels: {team: "a"}}, spec: {template: $pod}}'
  says '"queue"'
}

labels_a_stateful_sets_claims() {
  is_refused stateful my-db '{}'
  says 'spec.volumeClaimTemplates[0].metadata.labels'
  succeeds stateful my-db '{team: "storage"}'
  says Warning "StorageClass fast"
  eventually equal 1 count persistentvolumeclaims --selector team=storage
  eventually equal 1 count pods --selector team=pods,workload=my-db,acme.io/zone=north
  equal "Zoë <zoe@example.com>" read_back pod/my-db-0 .metadata.annotations.contact
  is_refused k label statefulset my-db team=other --overwrite
  says immutable
}

spares_helm_and_warns_of_an_ingress() {
  mkdir -p "$scratch/empty"
  echo '{apiVersion: v2, name: empty, version: 1.0.0}' >"$scratch/empty/Chart.yaml"
  succeeds helm install empty "$scratch/empty" --namespace "$namespace"
  is_refused k create secret generic unlabelled
  succeeds k create ingress web --rule 'example.com/=web:80'
  says Warning "Service apps/web"
}

waits_only_for_the_annotations_with_a_rule() {
  stop webhook
  succeeds k annotate statefulset my-db note=free
  needs_the_webhook k annotate statefulset my-db contact=other --overwrite
  says "connection refused"
  needs_the_webhook k annotate statefulset my-db contact-
  succeeds k scale statefulset my-db --replicas 2
  succeeds k delete pod my-db-0
  eventually equal 1 count pods --selector 'app=db,!workload'
  start_webhook
}

admits_an_operators_pod() {
  succeeds create operator '$pod + {apiVersion: "v1", kind: "Pod",
    metadata: {name: "probe", ownerReferences: '"$(owned_by statefulset/my-db)}}" --dry-run=server
}

denies_nothing_while_sources_change() {
  local bare=(--set-json 'configMaps=[]' --set-json 'audit={"labels": false, "prerequisites": false}')
  install_chart "${bare[@]}" --set-json 'labels={"required": [{"key": "team", "from": ["owner"]}]}' \
    --set-json 'prerequisites=[{"resources": [{"apiVersion": "v1", "kind": "ServiceAccount", "name": "default"}],
      "match": {"kinds": ["Pod"]}, "action": "deny"}, {"references": ["configMaps"]}]'
  roll_chart admits_an_operators_pod "${bare[@]}" --set-json 'prerequisites=[{"references": ["configMaps"]}]' \
    --set-json 'labels={"required": [{"key": "tier", "default": "bronze"}]}'
  # The next upgrade takes back what only the first settings read.
  upgrade_release "${bare[@]}" --set-json 'labels={"required": [{"key": "tier", "default": "bronze"}]}'
  is_refused as_user policy-server kubectl auth can-i get statefulsets
}

denies_a_controllers_pod_if_strict() {
  local namespace=legacy
  install_chart --set-json 'labels={"required": ["team"], "strict": true}'
  succeeds k delete pods --all
  eventually has_failed_to_create
  equal 0 count pods
}

has_failed_to_create() { succeeds k get events --field-selector reason=FailedCreate && says "lacks the required"; }

make_namespace legacy
succeeds kubectl --namespace legacy create deployment old --image none
namespace=apps
make_namespace "$namespace" tenant=acme acme.io/zone=north
succeeds kubectl annotate namespace "$namespace" "contact=Zoë <zoe@example.com>"
install_chart --values cluster-tests/fixtures/label-requests.yaml

story "an old unlabelled Deployment takes a new image, and gets its Pod" lets_old_workloads_run
story "Namespaces and Jobs are checked for the rules that name them" checks_each_kind_for_its_own_rule
story "a StatefulSet's claim and Pod inherit labels, a name and an annotation" labels_a_stateful_sets_claims
story "Helm installs although Secrets are checked, and an Ingress is told of its Service" spares_helm_and_warns_of_an_ingress
story "in an outage, only an annotation with a rule waits, and a Pod comes back" waits_only_for_the_annotations_with_a_rule
story "no state of a rollout denies a Pod that both sets of values admit" denies_nothing_while_sources_change
story "under strict, a controller's Pod is denied" denies_a_controllers_pod_if_strict
