# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# What the cluster does, and holds, before the chart is installed.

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

passes_strict_validation() {
  local values
  for values in /dev/null cluster-tests/fixtures/values.yaml; do
    helm template guard deploy/operator-guard --set-string "module=$module" --values "$values" >"$scratch/rendered.yaml"
    succeeds kubectl create --dry-run=server --validate=strict --filename "$scratch/rendered.yaml"
  done
  sed -i s/backgroundAudit/backgroundAudits/ "$scratch/rendered.yaml"
  is_refused kubectl create --dry-run=server --validate=strict --filename "$scratch/rendered.yaml"
  says "unknown field"
}

for namespace in pipelines registry search; do
  make_namespace "$namespace" team=platform cost-center=42
done
namespace=legacy
make_namespace "$namespace"
succeeds k create deployment scaled --image none --replicas 2
succeeds k create deployment deleted --image none
succeeds k create job tracked --image none
eventually equal 4 count pods

story "without the policy, the operator conflicts with an edit and then reverts it" loses_the_edit
if [[ -f $real_crd ]]; then
  story "Kubewarden's CRD accepts the chart under strict validation" passes_strict_validation
else
  skip "Kubewarden's CRD accepts the chart under strict validation" "../shared/data is absent"
fi
