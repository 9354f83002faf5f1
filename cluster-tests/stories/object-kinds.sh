# shellcheck shell=bash disable=SC2016,SC2034,SC2154,SC2329 # the quoted variables are jq's; ships calls the functions; shares its variables with lib/
# Guarded objects that are no Deployments, and what the API server fills in by itself.

source cluster-tests/lib/controller.sh

# workload KIND RELEASE
workload() { controller "$2" ".kind = \"$1\" | del(.spec.replicas)"; }

keeps_a_daemon_sets_tolerations() {
  local tolerations='.spec.template.spec.tolerations'
  with_tolerations() { workload DaemonSet "$1" | jq --args "$tolerations = [{key: \$ARGS.positional[], operator: \"Exists\"}]" "${@:2}"; }
  ships unforced-apply with_tolerations 1 infra
  succeeds k patch daemonset controller --type json \
    --patch '[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"key": "gpu", "operator": "Exists"}}]'
  ships unforced-apply with_tolerations 2 infra spot
  equal '["infra","gpu","spot"]' read_back daemonset/controller "$tolerations | map(.key)"
  equal manager:2 manager .image daemonset/controller
  repeats_without_a_write daemonset/controller unforced-apply with_tolerations 2 infra spot
}

# The API server merges this list by a key that the policy does not know, and leaves the editor's item in.
releases_an_added_item() {
  local aliases='.spec.template.spec.hostAliases'
  with_alias() { workload DaemonSet "$1" | jq "$aliases = [{ip: \"192.0.2.1\", hostnames: [\"a\"]}]"; }
  ships unforced-apply with_alias 1
  succeeds k patch daemonset controller --patch "$(jq -n "$aliases = [{ip: \"192.0.2.2\", hostnames: [\"b\"]}]")"
  ships unforced-apply with_alias 2
  equal 2 read_back daemonset/controller "$aliases | length"
  succeeds k annotate daemonset controller operator-guard/release=spec/template/spec/hostAliases
  ships unforced-apply with_alias 2
  equal '["192.0.2.1"]' read_back daemonset/controller "$aliases | map(.ip)"
}

keeps_a_stateful_sets_resources() {
  installs put workload StatefulSet 1
  succeeds k set resources statefulset controller --requests memory=1Gi --limits memory=2Gi
  ships put workload StatefulSet 2
  equal '["manager:2","1Gi","2Gi"]' manager '[.image, .resources.requests.memory, .resources.limits.memory]' statefulset/controller
  repeats_without_a_write statefulset/controller put workload StatefulSet 2
}

# service NAME TARGET_PORT
service() {
  jq -n --arg name "$1" --argjson port "$2" '{apiVersion: "v1", kind: "Service",
    metadata: {$name, annotations: {target: "\($port)"}}, spec: {type: "ClusterIP", ports: [{name: "http", port: 80, targetPort: $port}]}}'
}

keeps_a_services_type_and_annotations() {
  local way node_port
  for way in unforced-apply put; do
    installs "$way" service "$way" 8080
    succeeds k patch service "$way" --patch '{"metadata": {"annotations": {"example.com/internal": "true"}}, "spec": {"type": "LoadBalancer"}}'
    node_port=$(read_back "service/$way" '.spec.ports[0].nodePort')
    ships "$way" service "$way" 8443
    equal "[\"LoadBalancer\",$node_port,8443,\"true\",\"8443\"]" read_back "service/$way" \
      '[.spec.type, (.spec.ports[0] | .nodePort, .targetPort), (.metadata.annotations | .["example.com/internal"], .target)]'
    repeats_without_a_write "service/$way" "$way" service "$way" 8443
  done
}

# widget VERSION SIZE
widget() {
  jq -n --arg version "$1" --argjson size "$2" \
    '{apiVersion: "example.com/\($version)", kind: "Widget", metadata: {name: "main"}, spec: {$size, colour: "red"}}'
}

keeps_a_cluster_scoped_resource() {
  ships unforced-apply widget v1 1
  succeeds kubectl patch widgets.v1.example.com main --type merge --patch '{"spec": {"colour": "blue"}}'
  ships unforced-apply widget v1 2
  equal '{"colour":"blue","size":2}' read_back widget/main .spec
  repeats_without_a_write widget/main unforced-apply widget v1 2
}

keeps_edits_across_versions() {
  succeeds kubectl patch widgets.v2.example.com main --type merge --patch '{"spec": {"shape": "round"}}'
  ships unforced-apply widget v2 3
  equal '{"colour":"blue","shape":"round","size":3}' read_back widget/main .spec
  repeats_without_a_write widget/main unforced-apply widget v2 3
  succeeds kubectl annotate widget main operator-guard/release=spec/colour
  ships unforced-apply widget v2 4
  equal '{"colour":"red","shape":"round","size":4}' read_back widget/main .spec
}

drops_a_parent_that_is_no_longer_applied() {
  with_border() { widget v1 4 | jq '.spec.border = {width: 1}'; }
  ships unforced-apply with_border
  succeeds kubectl patch widget main --type merge --patch '{"spec": {"border": {"width": 2}}}'
  ships unforced-apply widget v1 5
  says "lies dormant"
  equal null read_back widget/main .spec.border
  repeats_without_a_write widget/main unforced-apply widget v1 5
  ships unforced-apply with_border
  equal 2 read_back widget/main .spec.border.width
}

# records_only KIND SPEC PATCH PATH...: of an object with that spec, the patch records these paths and no default.
records_only() {
  succeeds operator --namespace "$namespace" create --filename - <<<"$(controller 1 "
    {apiVersion: \"${1%/*}\", kind: \"${1##*/}\", metadata: {name: \"defaults\"}, spec: (.spec | del(.replicas) | $2)}")"
  succeeds k patch "${1##*/}" defaults --patch "{\"spec\": $3}"
  equal "$(printf '/spec/%s\n' "${@:4}")" kept "${1##*/}/defaults"
  succeeds k delete "${1##*/}" defaults
}

records_no_default() {
  local side=template/spec/containers/name=side
  records_only apps/v1/Deployment . '{"template": {"spec": {"serviceAccountName": "own",
    "containers": [{"name": "side", "image": "side:1", "ports": [{"containerPort": 80}],
      "livenessProbe": {"httpGet": {"port": 80}}, "readinessProbe": {"grpc": {"port": 80}},
      "startupProbe": {"tcpSocket": {"port": 80}}, "lifecycle": {"preStop": {"httpGet": {"port": 80}}}}],
    "initContainers": [{"name": "setup", "image": "setup"}]}}}' \
    "$side"/{image,lifecycle/preStop/httpGet/port,livenessProbe/httpGet/port,name,ports/containerPort=80/containerPort} \
    "$side"/{readinessProbe/grpc/port,startupProbe/tcpSocket/port} \
    template/spec/{initContainers/name=setup/{image,name},serviceAccountName}
  records_only apps/v1/Deployment . '{"template": {"spec": {"containers": [{"name": "side", "image": "side:1", "imagePullPolicy": "Always"}]}}}' \
    "$side"/{image,imagePullPolicy,name}
  records_only apps/v1/Deployment '.strategy.type = "Recreate"' '{"strategy": {"type": "RollingUpdate"}}' strategy/type
  records_only apps/v1/DaemonSet '.updateStrategy.type = "OnDelete"' '{"updateStrategy": {"type": "RollingUpdate"}}' updateStrategy/type
  records_only apps/v1/StatefulSet '.updateStrategy.type = "OnDelete"' '{"updateStrategy": null}' updateStrategy/type
  records_only v1/Service '{ports: [{name: "http", port: 80}]}' \
    '{"type": "LoadBalancer", "sessionAffinity": "ClientIP", "ports": [{"name": "tls", "port": 443}]}' \
    ports/name=tls/{name,port} sessionAffinity type
  records_only v1/Service '{type: "ExternalName", externalName: "example.com", ports: [{port: 80}]}' '{"type": "ClusterIP"}' type
  records_only autoscaling/v2/HorizontalPodAutoscaler '{maxReplicas: 2, scaleTargetRef: {apiVersion: "apps/v1", kind: "Deployment", name: "none"}}' \
    '{"behavior": {"scaleDown": {"stabilizationWindowSeconds": 60}}}' behavior/scaleDown/stabilizationWindowSeconds
}

# applies_account NAME LABELS
applies_account() {
  succeeds k apply --filename - <<END
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: $1, labels: {$2}}}
END
}

upgrades_an_object_that_is_all_metadata() {
  applies_account shipped "version: one, team: none"
  succeeds k label serviceaccount shipped --overwrite team=shop
  applies_account shipped "version: two, team: none"
  equal '{"team":"shop","version":"two"}' read_back serviceaccount/shipped .metadata.labels
  equal /metadata/labels/team kept serviceaccount/shipped

  # Kubernetes made this one, so her applies are edits.
  applies_account default "team: one"
  applies_account default "team: two"
  equal '{"team":"two"}' read_back serviceaccount/default .metadata.labels
  equal /metadata/labels/team kept serviceaccount/default
}

add_kind example.com/v1 Widget Cluster
succeeds kubectl patch customresourcedefinition widgets.example.com --type json --patch '[
  {"op": "copy", "from": "/spec/versions/0", "path": "/spec/versions/1"},
  {"op": "replace", "path": "/spec/versions/1/name", "value": "v2"},
  {"op": "replace", "path": "/spec/versions/1/storage", "value": false}]'
namespace=apps
make_namespace "$namespace"
install_chart --set-json 'configMaps=[]' --set-json "objects=$(jq -n '[
  (("Deployment", "DaemonSet", "StatefulSet") | {apiVersion: "apps/v1", kind: .}),
  (("Service", "ServiceAccount") | {apiVersion: "v1", kind: .}),
  {apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler"},
  {apiVersion: "example.com/v1", kind: "Widget"}
] | map(.name = "*")')"

story "a DaemonSet keeps an added toleration, and takes the operator's" keeps_a_daemon_sets_tolerations
story "an item that was added to an applied list leaves when it is released" releases_an_added_item
story "a StatefulSet keeps its resources" keeps_a_stateful_sets_resources
story "a Service keeps its type, its node port and an annotation" keeps_a_services_type_and_annotations
story "a cluster-scoped custom resource keeps an edit" keeps_a_cluster_scoped_resource
story "a custom resource is guarded in whichever of two versions it is written" keeps_edits_across_versions
story "an edit lies dormant while an applier ships nothing of its parent" drops_a_parent_that_is_no_longer_applied
story "kubectl apply upgrades a ServiceAccount that it shipped, and edits any other" upgrades_an_object_that_is_all_metadata
story "no value that the API server fills in is recorded" records_no_default
