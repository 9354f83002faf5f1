# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# The chart with no value but the module's address.

is_guarding() {
  is_refused k annotate --dry-run=server configmap inferenceservice-config operator-guard/keep=nothing &&
    says "has nothing at /nothing"
}

keeps_the_edit() {
  edit deploy '.defaultDeploymentMode = "RawDeployment"'
  says "now keeps /deploy/defaultDeploymentMode"
  edit logger '.caBundle = "bundle" | .image = "mine"'
  says "follows the operator at /logger/image"

  succeeds reconcile 1
  equal RawDeployment field deploy .defaultDeploymentMode
  succeeds reconcile 1 --force-conflicts
  equal RawDeployment field deploy .defaultDeploymentMode
  succeeds reconcile 2
  says "kept its edits at /deploy/defaultDeploymentMode, /logger/caBundle"
  equal RawDeployment field deploy .defaultDeploymentMode
  equal '{"caBundle":"bundle","image":"agent:2","memoryLimit":"1Gi"}' field logger .
  equal '["deploy","logger","new-in-2","storageInitializer"]' read_back configmap/inferenceservice-config '.data | keys'
}

reconciles_without_a_write() {
  local version round
  version=$(read_back configmap/inferenceservice-config .metadata.resourceVersion)
  for round in {1..100}; do
    succeeds reconcile 2 --force-conflicts
    # managedFields holds times in whole seconds, so a quick run could hide a loop.
    if ((round == 50)); then sleep 1.1; fi
  done
  equal "$version" read_back configmap/inferenceservice-config .metadata.resourceVersion
}

namespace=kserve
make_namespace "$namespace"
succeeds reconcile 1
install_chart
eventually is_guarding

story "an edit survives forced and unforced applies and an upgrade, and the images move" keeps_the_edit
story "100 reconciles leave resourceVersion as it is" reconciles_without_a_write
