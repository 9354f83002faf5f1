# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # $pod is jq's; shares its variables with lib/
# Labels, with the real controllers of Deployments, Jobs and namespaces.

labels_a_deployments_pods() {
  succeeds create kubectl '{apiVersion: "apps/v1", kind: "Deployment", metadata: {name: "web", labels: {team: "vision"}},
    spec: {replicas: 2, selector: {matchLabels: {app: "web"}},
      template: ($pod | del(.spec.restartPolicy) | .metadata.labels.app = "web")}}'
  eventually equal 2 count pods --selector app=web,team=vision,cost-center=42
  # A patched template would show as a second ReplicaSet at the controller's next pass.
  succeeds k scale deployment web --replicas 3
  eventually equal 3 count pods --selector app=web,team=vision,cost-center=42
  equal 1 count replicasets
  equal '{"app":"web"}' read_back deployment/web .spec.template.metadata.labels
}

labels_rays_pods() {
  local cluster='{headGroupSpec: {template: $pod}, workerGroupSpecs: [{template: $pod}]}'
  local job='{apiVersion: "ray.io/v1", kind: "RayJob", metadata: {name: "train"}, spec: {rayClusterSpec: '$cluster'}}'
  is_refused create kubectl "$job"
  says '"team"' 'workerGroupSpecs[0].template.metadata.labels' spec.submitterPodTemplate
  succeeds create kubectl "$job"' | .metadata.labels.team = "speech"'

  local by_job by_cluster
  by_job=$(owned_by rayjob/train)
  succeeds create operator '{apiVersion: "ray.io/v1", kind: "RayCluster",
    metadata: {name: "train", ownerReferences: '"$by_job"'}, spec: '"$cluster}"
  by_cluster=$(owned_by raycluster/train)
  succeeds create operator '$pod + {apiVersion: "v1", kind: "Pod",
    metadata: {generateName: "head-", ownerReferences: '"$by_cluster}}"
  equal 1 count pods --selector team=speech,cost-center=42
  succeeds create operator '{apiVersion: "batch/v1", kind: "Job",
    metadata: {name: "submitter", ownerReferences: '"$by_job"'}, spec: {template: $pod}}'
  eventually equal 1 count pods --selector job-name=submitter,team=speech,cost-center=42
}

warns_of_a_lost_source() {
  succeeds kubectl label namespace apps cost-center-
  says Warning 'no longer has a valid label "cost-center"' "be denied"
  succeeds kubectl label namespace apps cost-center=42
  does_not_say Warning
}

lets_old_workloads_go() {
  is_refused k create deployment new --image none
  says "lacks the required"
  succeeds k scale deployment scaled --replicas 1
  eventually equal 1 count pods --selector app=scaled
  succeeds k patch deployment scaled --patch '{"spec": {"replicas": 0}}'
  says Warning "lacks the required"
  eventually equal 0 count pods --selector app=scaled
  succeeds k delete deployment deleted --cascade=foreground --timeout 2m
  succeeds k delete deployment orphaned --cascade=orphan --timeout 2m
  succeeds kubectl delete namespace "$namespace" --timeout 2m
}

namespace=legacy
make_namespace "$namespace"
succeeds k create deployment scaled --image none --replicas 2
succeeds k create deployment deleted --image none
succeeds k create deployment orphaned --image none
succeeds k create job tracked --image none
eventually equal 5 count pods
add_kind ray.io/v1 RayCluster
add_kind ray.io/v1 RayJob
install_chart --values cluster-tests/fixtures/labels.yaml

namespace=apps
make_namespace "$namespace" cost-center=42
story "a Deployment's Pods inherit labels, from exactly one ReplicaSet" labels_a_deployments_pods
story "Pods inherit labels through RayCluster and Job from a RayJob" labels_rays_pods
story "taking an inherited label off a namespace is warned" warns_of_a_lost_source
namespace=legacy
story "an old unlabelled workload is scaled, orphaned and deleted, and its namespace terminates" lets_old_workloads_go
