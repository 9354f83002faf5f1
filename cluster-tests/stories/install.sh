# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# What the chart installs, as the API server sees it.

# Every example of values in the manual's pages on the chart, and every fixture, at once.
all_values() {
  local heading
  for heading in Values "Opting in" "Where labels and prerequisites are checked" Kinds; do
    from_manual install "$heading" 1 >"$scratch/example-$heading.yaml"
  done
  from_manual secrets Secrets 1 >"$scratch/example-secrets.yaml"
  from_manual label-rollout "Try the rules" 1 >"$scratch/example-rollout.yaml"
  printf -- '--values=%s\n' "$scratch"/example-*.yaml cluster-tests/fixtures/{config-maps,prerequisites}.yaml
}

passes_strict_validation() {
  helm template guard deploy/operator-guard --set-string "module=$module" "${values[@]}" >"$scratch/rendered.yaml"
  succeeds kubectl create --dry-run=server --validate=strict --filename "$scratch/rendered.yaml"
  sed -i s/backgroundAudit/backgroundAudits/ "$scratch/rendered.yaml"
  is_refused kubectl create --dry-run=server --validate=strict --filename "$scratch/rendered.yaml"
  says "unknown field"
}

# The API server compiles each condition and checks each selector, and the policy server all settings.
takes_the_examples() {
  install_chart "${values[@]}"
  says "This cluster does not have" rayjobs.ray.io pytorchjobs.kubeflow.org
  does_not_say "guard nothing"
}

names_a_misspelt_kind() {
  succeeds helm upgrade "$release" deploy/operator-guard --namespace kubewarden --dry-run=server --reuse-values \
    --set-json 'objects=[{"apiVersion": "apps/v1", "kind": "Statefulset", "name": "db"}, {"apiVersion": "v1", "kind": "Service", "name": "db"}]'
  told=${told#*NOTES:}
  says "guard nothing" "apps/v1 Statefulset"
  does_not_say "v1 Service"
}

# Kubewarden's controller drops them all if its probe of the API server fails.
drop_match_conditions() {
  kubectl patch mutatingwebhookconfiguration "clusterwide-$release-config-maps" --type json \
    --patch '[{"op": "remove", "path": "/webhooks/0/matchConditions"}]'
}

holds_without_match_conditions() {
  install_chart --set-json 'configMaps=[{"name": "app", "namespaces": ["pipelines"]}]'
  stop webhook
  succeeds drop_match_conditions
  eventually needs_the_webhook kubectl --namespace pipelines create configmap unguarded --dry-run=server
  succeeds kubectl --namespace training create configmap app
}

runs_beside_a_second_release() {
  install_chart
  release=pilot install_chart --set-json 'configMaps=[]' --set-json 'labels={"required": ["team"]}'
  is_refused k create deployment web --image none
  says clusterwide-pilot-labels "lacks the required"
  release=pilot uninstall_chart
  succeeds k create deployment web --image none
  succeeds reconcile 1
  edit deploy '.defaultDeploymentMode = "RawDeployment"'
  says "keeps /deploy/defaultDeploymentMode"
}

make_namespace pipelines
make_namespace training
listed=$(all_values)
mapfile -t values <<<"$listed"

if [[ -f $real_crd ]]; then
  story "Kubewarden's CRD accepts the chart under strict validation" passes_strict_validation
else
  skip "Kubewarden's CRD accepts the chart under strict validation" "../shared/data is absent"
fi
story "the manual's values are installed, and the notes name the kinds that the cluster lacks" takes_the_examples
story "the notes name a guarded kind that is misspelt" names_a_misspelt_kind
story "a guard's literal namespaces hold without matchConditions" holds_without_match_conditions
story "a second release comes and goes beside the first" runs_beside_a_second_release
