# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# docs/way-out.md: edits move into Git, and the policy goes.

source cluster-tests/lib/plugin.sh
install_plugin dev debug
release=operator-guard

# upgrade_to RELEASE: the manual's upgrade, with `render` as the post-renderer.
upgrade_to() {
  echo "release: $1" >"$scratch/reader/values.yaml"
  reads_manual way-out "Ship them" 1
}

ships_the_edits() {
  install_chart --values "$scratch/guards.yaml"
  shop_release app 1
  succeeds k label deployment web operator-guard/enabled=true
  edit_the_shop
  run_manual way-out "Export the edits" 1
  exits 2 guard forget
  says /Corefile "nothing was written"

  if ((major == 4)); then reads_manual way-out "Ship them" 2; fi
  upgrade_to 2
  has_edited_shop 2
  equal "" rows 'select(.state != "shipped") | .path' guard status
}

leaves_nothing_behind() {
  run_manual way-out Uninstall 1
  activate_policies
  has_nothing_of_ours
  upgrade_to 2
  has_edited_shop 2
  equal "" rows .path guard scan
}

stops_at_a_conflict() {
  is_refused upgrade_to 3
  if ((major == 3)); then says "configmap/dns /Corefile: conflict"; else says "post-renderer"; fi
  has_edited_shop 2
  succeeds app_helm uninstall app --wait
}

renders_without_a_cluster() {
  local edits=$scratch/reader/edits.yaml
  app_helm template "$shop_chart" --set release=3 >"$scratch/manifests.yaml"
  KUBECONFIG=$scratch/absent exits 0 kubectl guard render --edits "$edits" <"$scratch/manifests.yaml"
  says "/server.json/workers: moved" '"workers": 8,' '"image": "server:3"' "defaultMode: 288"
  does_not_say operator-guard
  # Nothing but the edited objects is touched.
  kubectl guard render --edits "$edits" --namespace other <"$scratch/manifests.yaml" >"$scratch/rendered.yaml"
  cmp "$scratch/manifests.yaml" "$scratch/rendered.yaml"
  exits 1 guard render --edits "$edits" --fail-on dormant <<<"$(app_helm template "$shop_chart" --set 'parts={dns}')"
  exits 2 guard render --edits "$edits" </dev/null
  exits 0 guard render --edits /dev/null <"$scratch/manifests.yaml"
  says "/dev/null holds no edits"
}

patches_a_kustomization() {
  install_chart --values "$scratch/guards.yaml"
  shop_release app 1
  succeeds k label deployment web operator-guard/enabled=true
  edit_the_shop
  succeeds k patch deployment web --patch '{"spec": {"template": {"spec": {"containers": [
    {"name": "server", "ports": [{"containerPort": 8080, "name": "web"}], "args": ["--fast"]}]}}}}'
  succeeds k annotate configmap dns team=network
  app_helm template "$shop_chart" --set release=2 >"$scratch/reader/manifests.yaml"
  echo "resources: [manifests.yaml]" >"$scratch/reader/kustomization.yaml"
  run_manual way-out "Ship them" 3
  says "/data/Corefile of configmap/dns in shop is patched whole"
  kubectl kustomize "$scratch/reader" | k create --dry-run=client --output json --filename - >"$scratch/built.json"
  equal '["server:2","2Gi",["EMPTY","POD","METRICS"],["web"],["--fast"]]' jq --compact-output 'select(.kind == "Deployment")
    | .spec.template.spec.containers[0] | [.image, .resources.limits.memory, [.env[].name], [.ports[].name], .args]' "$scratch/built.json"
  equal "$(read_back configmap/dns '[.data, {team: "network"}]')" \
    jq --compact-output 'select(.metadata.name == "dns") | [.data, .metadata.annotations]' "$scratch/built.json"
}

# sized SIZE: an object whose one value a chart's values would set.
sized() { jq -n --arg size "$1" '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "sized"}, data: {$size}}'; }

releases_to_helms_value() {
  enter_namespace values
  helm_releases 1 sized
  succeeds k patch configmap sized --patch '{"data": {"size": "2"}}'
  helm_releases 2 sized
  equal "shipped 2" rows '"\(.state) \(.operatorValue)"' guard status
  succeeds k patch configmap sized --patch '{"data": {"size": "3"}}'
  equal "steady 2" rows '"\(.state) \(.operatorValue)"' guard status
  succeeds guard release cm/sized /size
  equal 2 read_back configmap/sized .data.size
  equal "" states

  succeeds k patch configmap sized --patch '{"data": {"size": "4"}}'
  succeeds guard forget cm/sized /size
  equal 4 read_back configmap/sized .data.size
  equal "" states
}

# Helm 3 sends the addition along with its own change, so the policy has to doubt whose it is.
confirms_an_addition_by_helms_release() {
  succeeds k patch configmap sized --patch '{"data": {"size": "5", "mine": "1"}}'
  helm_releases 6 sized
  equal "$(lines "sized /mine steady" "sized /size moved")" states
}

exports_a_long_text() {
  seq --format 'line %g of a text that is far too long to be copied twice' 2500 >"$scratch/long"
  succeeds as_user operator k create configmap long --from-file "text=$scratch/long"
  sed --in-place 's/^line 1200 .*/mine/' "$scratch/long"
  k create configmap long --from-file "text=$scratch/long" --dry-run=client --output json >"$scratch/long.json"
  succeeds k patch configmap long --patch-file "$scratch/long.json"
  guard export cm/long >"$scratch/long.yaml"
  succeeds guard release cm/long '*'
  succeeds guard import --filename "$scratch/long.yaml"
  k get configmap long --output json | jq --join-output .data.text | cmp - "$scratch/long"
}

enter_namespace shop
ln -s "$shop_chart" "$scratch/reader/chart"
cat >"$scratch/guards.yaml" <<'END'
configMaps: [{name: dns}, {name: settings}, {name: sized}, {name: long}]
optIn: [{apiVersion: apps/v1, kind: Deployment}]
END

for major in 3 4; do
  story "with render as the post-renderer of Helm $major, each edit is shipped or has ended" ships_the_edits
  story "after forget and an uninstall, the edits hold and nothing of the policy's is left" leaves_nothing_behind
  story "render stops an upgrade that collides with an edit" stops_at_a_conflict
done
story "render needs no cluster, and passes other manifests on unchanged" renders_without_a_cluster
story "kustomize builds the edits from what export prints" patches_a_kustomization
major=3
story "an edit that moved into Helm's values is shipped, and a release brings back Helm's value" releases_to_helms_value
story "an addition that Helm's release still lacks is steady" confirms_an_addition_by_helms_release
story "one line in a long text is exported and imported" exports_a_long_text
