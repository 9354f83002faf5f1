# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# docs/upgrade-review.md: an upgrade from its preview to its review, a rollback and a reinstall.

source cluster-tests/lib/plugin.sh
install_plugin dev debug

objects=(configmap/settings configmap/dns deployment/web)

# The reader of the manual has the chart, and values that choose its release.
choose_release() { echo "release: $1" >"$scratch/reader/values.yaml"; }

preview() { app_helm template app "$shop_chart" --set "release=$1" | guard preview --filename - "${@:2}"; }

# Saved edits hold a JSON value, and not the white space in it.
contents() { k get "${objects[@]}" --output json | jq --compact-output --sort-keys '.items[] | .spec // (.data | map_values(fromjson? // .))'; }

previews_what_is_then_stored() {
  local before
  shop_release app 1
  edit_the_shop
  before=$(shop_versions)
  choose_release 2
  reads_manual upgrade-review "Preview the upgrade" 1
  says "-  legacy: " "-  minReadySeconds: 5" '+  "image": "server:2",' "+    ready" "secret/database in shop would be"
  does_not_say shipped-password
  preview 2 --output json >"$scratch/preview.json" 2>/dev/null
  equal "$before" shop_versions

  reads_manual upgrade-review "Review the result" 1
  stores_as_previewed "$scratch/preview.json"
  equal "$(jq --raw-output '.[].edits[] | "\(.name) \(.path) \(.state)"' "$scratch/preview.json" | sort)" states
  has_edited_shop 2
}

foresees_and_shows_a_conflict() {
  exits 0 preview 2 --fail-on conflict
  exits 1 preview 3 --fail-on conflict
  exits 0 guard status --fail-on conflict
  choose_release 3
  reads_manual upgrade-review "Review the result" 1
  shows_as_in_manual upgrade-review "Review the result" 2
  exits 1 guard status --fail-on lost,conflict
  run_manual upgrade-review "Review the result" 3
  says "/Corefile: conflict" $'\n-    cache 60\n+    cache 120\n'
  succeeds guard diff cm settings
  says $'\n-  "workers": 4,\n+  "workers": 8,\n'
}

ends_it_by_a_rollback() {
  reads_manual upgrade-review "Roll back" 1
  has_edited_shop 2
  exits 0 guard status --fail-on conflict
  shop_release app 3
  equal "dns /Corefile conflict" states cm/dns
}

ends_it_by_keep_or_release() {
  succeeds guard keep cm/dns /Corefile --dry-run
  succeeds guard release cm/dns /Corefile --dry-run
  equal "dns /Corefile conflict" states cm/dns
  run_manual upgrade-review "Review the result" 4
  equal "dns steady The upstream resolver is slow" rows '"\(.name) \(.state) \(.reason)"' guard status configmaps
  equal 4 read_back configmap/settings '.data["server.json"] | fromjson.workers'
  shop_release app 3
  exits 0 guard status --fail-on conflict,moved
}

reinstalls_with_import() {
  local before paths
  rewrite settings server.json 's/"30s"}/&, {"job": "mine", "every": "1.50s", "weight": 1.50}/'
  before=$(contents) paths=$(rows .path guard status)
  reads_manual upgrade-review "Reinstall" 1
  equal "$before" contents
  equal "$paths" rows .path guard status
  equal "The upstream resolver is slow" rows .reason guard status cm/dns
}

reinstalls_with_restore() {
  local before
  before=$(contents)
  run_manual upgrade-review "Reinstall" 2
  install_chart --values "$scratch/guards.yaml" --values "$scratch/reader/saved-edits.yaml"
  succeeds app_helm uninstall app --wait
  shop_release app 3
  equal "$before" contents
  # The guard's other settings came along.
  succeeds k set image deployment/web server=mine
  says "lists under follow"
}

start_over() {
  succeeds app_helm uninstall app --wait
  install_chart --values "$scratch/guards.yaml"
}

previews_helm_4_on_a_release_of_helm_3() {
  major=3 shop_release app 1
  edit_the_shop
  succeeds k set env deployment web MINE=1
  preview 2 --output json >"$scratch/preview.json" 2>/dev/null
  equal '["patched by Helm"]' jq --compact-output 'map(.write) | unique' "$scratch/preview.json"
  shop_release app 2
  stores_as_previewed "$scratch/preview.json"
}

loses_the_edits_of_an_object_that_the_release_drops() {
  local without_dns=(template app "$shop_chart" --set release=2 --set 'parts={settings,web}')
  exits 1 guard preview --summary --fail-on lost --filename - <<<"$(app_helm "${without_dns[@]}")"
  says "configmap/dns in shop would be deleted" "would lose 1 edit"
  does_not_say "@@"
  succeeds k annotate configmap dns helm.sh/resource-policy=keep
  exits 0 guard preview --fail-on lost --filename - <<<"$(app_helm "${without_dns[@]}")"
}

# pair RELEASE: two ConfigMaps without a guard, one of them in another namespace. Release 2 renames the other.
pair() {
  jq -n --arg release "$1" --arg elsewhere "elsewhere-$major" '{apiVersion: "v1", kind: "ConfigMap", data: {size: "1", $release}}
    | .metadata = ({name: "name-\($release)"}, {name: $elsewhere, namespace: "default"})'
}

previews_objects_without_a_guard() {
  enter_namespace "unguarded-$major"
  exits 2 guard preview --filename - <<<"$(pair 1 | jq --slurp)"
  says "none of these objects is in the cluster"
  helm_releases 1 pair
  succeeds k patch configmap name-1 --patch '{"data": {"size": "2"}}'
  succeeds kubectl patch configmap "elsewhere-$major" --namespace default --patch '{"data": {"size": "2", "added": "1"}}'
  local force=()
  if ((major == 4)); then
    exits 2 guard preview --filename - <<<"$(pair 2 | jq --slurp)"
    says "the upgrade would fail" 'conflict with "kubectl-patch"'
    force=(--force-conflicts)
  fi
  pair 2 | jq --slurp | guard preview --filename - --output json "${force[@]}" >"$scratch/preview.json" 2>/dev/null
  equal "$(lines "elsewhere-$major /added unguarded" "elsewhere-$major /size lost" "name-1 /size lost")" \
    jq --raw-output '.[].edits[] | "\(.name) \(.path) \(.state)"' "$scratch/preview.json"
  pair 2 | jq --raw-output '"---\n\(.)"' >"$scratch/app-chart/templates/objects.yaml"
  succeeds app_helm upgrade app "$scratch/app-chart" "${force[@]}"
  stores_as_previewed "$scratch/preview.json"
}

previews_a_chart_that_kubectl_applies() {
  local flags
  for flags in --server-side=false --server-side; do
    enter_namespace "applied${flags//[=-]/}"
    app_helm template "$shop_chart" | succeeds k apply "$flags" --filename -
    edit_the_shop
    app_helm template "$shop_chart" --set release=2 >"$scratch/manifests.yaml"
    guard preview --filename "$scratch/manifests.yaml" --force-conflicts --output json >"$scratch/preview.json" 2>/dev/null
    [[ $flags != --server-side ]] || flags+=" --force-conflicts"
    # shellcheck disable=SC2086 # one flag or two
    succeeds k apply $flags --filename "$scratch/manifests.yaml"
    stores_as_previewed "$scratch/preview.json"
    equal 2Gi read_back deployment/web '.spec.template.spec.containers[0].resources.limits.memory'
  done
}

# by_flux RELEASE: an object with a label that Flux adds to what `helm template` prints.
by_flux() {
  jq -n --arg release "$1" '{apiVersion: "v1", kind: "ConfigMap", data: {size: "1", $release},
    metadata: {name: "flux", labels: {"helm.toolkit.fluxcd.io/name": "app"}}}'
}

# Flux's helm-controller runs Helm's library under a field manager of its own, and forces its applies.
previews_a_release_that_flux_applies() {
  enter_namespace flux
  helm_releases 1 by_flux
  succeeds k patch configmap flux --type json --patch '[{"op": "replace", "path": "/metadata/managedFields/0/manager", "value": "helm-controller"}]'
  # That is Lens, or else some program.
  succeeds k patch configmap flux --field-manager node-fetch --patch '{"data": {"size": "2", "added": "1"}}'
  by_flux 2 | exits 0 guard preview --filename - --fail-on lost --operator node-fetch
  by_flux 2 | jq 'del(.metadata.labels)' | guard preview --filename - --output json >"$scratch/preview.json"
  equal "applied by helm-controller /size lost" jq --raw-output '.[] | "\(.write) \(.edits[] | "\(.path) \(.state)")"' "$scratch/preview.json"
  by_flux 2 | jq --argjson marks "$(read_back configmap/flux '.metadata | {labels, annotations}')" '.metadata += $marks' |
    succeeds k apply --server-side --force-conflicts --field-manager helm-controller --filename -
  stores_as_previewed "$scratch/preview.json"
}

# widget RELEASE: a custom resource, whose second release drops a field.
widget() {
  jq -n --argjson release "$1" '{apiVersion: "example.com/v1", kind: "Widget", metadata: {name: "widget"},
    spec: ({$release, size: 1, tags: ["a"]} + if $release == 1 then {legacy: true} else {} end)}'
}

# previews_a_widget COMMAND...: the command ships the release that is its last argument.
previews_a_widget() {
  "$@" 1
  succeeds k patch widget widget --type merge --patch '{"spec": {"size": 5}}'
  widget 2 | guard preview --filename - --output json >"$scratch/preview.json" 2>/dev/null
  "$@" 2
  stores_as_previewed "$scratch/preview.json"
  equal '{"release":2,"size":5,"tags":["a"]}' read_back widget/widget .spec
}

by_helm() { helm_releases "$1" widget; }
by_apply() { succeeds as_user operator k apply --filename - <<<"$(widget "$1")"; }
by_forced_apply() { succeeds as_user operator k apply --server-side --force-conflicts --field-manager operator --filename - <<<"$(widget "$1")"; }
by_put() {
  local verbs=([1]=create [2]=replace)
  succeeds as_user operator k "${verbs[$1]}" --filename - <<<"$(widget "$1")"
}

previews_each_writer_of_a_custom_resource() {
  for major in 3 4; do enter_namespace "helm$major" && previews_a_widget by_helm; done
  enter_namespace apply && previews_a_widget by_apply
  enter_namespace forced && previews_a_widget by_forced_apply
  enter_namespace put && previews_a_widget by_put
}

add_kind example.com/v1 Widget
enter_namespace shop
ln -s "$shop_chart" "$scratch/reader/chart"
# One object has a guard of its own, one is under a glob that sorts early, and one is in a list.
cat >"$scratch/guards.yaml" <<'END'
guards:
  a-glob: {name: "sett*", namespaces: [shop]}
  dns: {name: dns, namespaces: [shop], formats: {Corefile: lines}}
objects:
  - {apiVersion: apps/v1, kind: Deployment, name: web, follow: [spec/template/spec/containers/*/image]}
  - {apiVersion: example.com/v1, kind: Widget, name: widget}
END
install_chart --values "$scratch/guards.yaml"

for major in 3 4; do
  story "a preview writes nothing, and shows what Helm $major then stores and drops" previews_what_is_then_stored
  story "preview foresees a conflict, and status and diff show it" foresees_and_shows_a_conflict
  story "a rollback with Helm $major ends the conflict" ends_it_by_a_rollback
  story "keep and release end the flags" ends_it_by_keep_or_release
  story "export, a reinstall with Helm $major and import give the same objects" reinstalls_with_import
  story "export -o values, given to the chart, does that with no second step" reinstalls_with_restore
  start_over
done
story "a preview holds where Helm 4 upgrades a release of Helm 3" previews_helm_4_on_a_release_of_helm_3
story "the edits of an object that the release drops are lost, unless Helm is to keep it" loses_the_edits_of_an_object_that_the_release_drops
for major in 3 4; do
  story "a preview shows what Helm $major does to edits that no guard covers" previews_objects_without_a_guard
done
story "a preview forces the apply of Flux, keeps its labels, and shows a stranger's change as lost" previews_a_release_that_flux_applies
story "a preview shows what kubectl apply stores, on either side" previews_a_chart_that_kubectl_applies
story "a custom resource is previewed as both Helms, both kinds of apply and a PUT then store it" previews_each_writer_of_a_custom_resource
