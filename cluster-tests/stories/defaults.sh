# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# The chart with no value but the module's address.

loses_the_edit() {
  namespace=unguarded
  make_namespace "$namespace"
  succeeds reconcile 1
  edit deploy '.defaultDeploymentMode = "RawDeployment"'
  is_refused reconcile 1
  says conflict
  succeeds reconcile 1 --force-conflicts
  equal Serverless field deploy .defaultDeploymentMode
}

keeps_the_edit() {
  edit deploy '.defaultDeploymentMode = "RawDeployment"'
  says "now keeps /deploy/defaultDeploymentMode"
  edit logger '.caBundle = "bundle" | .image = "mine"'
  says "/logger/image"

  succeeds reconcile 1
  equal RawDeployment field deploy .defaultDeploymentMode
  succeeds reconcile 1 --force-conflicts
  equal RawDeployment field deploy .defaultDeploymentMode
  equal mine field logger .image
  succeeds reconcile 2
  says "kept its edits at /deploy/defaultDeploymentMode, /logger/caBundle"
  equal RawDeployment field deploy .defaultDeploymentMode
  equal '{"caBundle":"bundle","image":"agent:2","memoryLimit":"1Gi"}' field logger .
  equal '["deploy","logger","new-in-2","storageInitializer"]' read_back configmap/inferenceservice-config '.data | keys'
}

story "without the policy, the operator conflicts with an edit and then reverts it" loses_the_edit

namespace=kserve
make_namespace "$namespace"
succeeds reconcile 1
install_chart

story "an edit survives forced and unforced applies and an upgrade, and an image lasts until the next" keeps_the_edit
story "100 reconciles leave resourceVersion as it is" reconciles_without_a_write
