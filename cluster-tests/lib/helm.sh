# shellcheck shell=bash disable=SC2154 # shares its variables with the other libraries
# Somebody else's chart, under the Helm whose major version is in `major`. The stories that need it source this.

# app_helm ARGUMENT...
app_helm() {
  local folder
  folder=$(helm_folder "$major")
  "$folder/helm" --namespace "$namespace" "$@"
}

# helm_releases VERSION COMMAND...: installs or upgrades to a chart of the objects that `COMMAND... VERSION` prints.
helm_releases() {
  local chart=$scratch/app-chart
  mkdir -p "$chart/templates"
  echo "{apiVersion: v2, name: app, version: $1.0.0}" >"$chart/Chart.yaml"
  "${@:2}" "$1" | jq --raw-output '"---\n\(.)"' >"$chart/templates/objects.yaml"
  succeeds app_helm upgrade --install app "$chart"
}
