# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# docs/first-day.md: three Helm releases carry hand edits from before the install.

source cluster-tests/lib/plugin.sh
install_plugin dev debug
release=operator-guard

container=/spec/template/spec/containers/name=server
edits=("dns /Corefile" "settings /server.json/workers" "web $container/env/name=DEBUG" "web $container/resources/limits/memory")
scanned() { rows '"\(.name) \(.path)"' kubectl guard scan "$@"; }

each_release() {
  local part
  for part in settings dns web; do shop_release "$part" "$1" --set "parts={$part}"; done
}

finds_nothing_in_untouched_releases() {
  each_release 1
  # A generation above 1 makes the scan trust no shortcut, and a restart is no edit.
  succeeds k rollout restart deployment/web statefulset/queue
  equal "" scanned --all-namespaces
  exits 0 guard scan --fail-on findings
  says "Compared 9 objects" "Not looked at"
}

finds_the_edits_and_no_default() {
  edit_the_shop
  install_chart
  equal "$(lines "${edits[@]}")" scanned --all-namespaces
  run_manual first-day "Find the edits" 1
  shows_as_in_manual first-day "Find the edits" 2
}

# The manual's commands, with the work of Kubewarden's controller before the last.
adopts_exactly_those() {
  local before commands
  exits 1 guard scan --fail-on findings
  exits 2 guard adopt
  says "left out the edits of 3 objects" "scan -o values -n shop"
  commands=$(from_manual first-day "Adopt them" 1)
  succeeds env --chdir "$scratch/reader" bash -ec "$(head -n 2 <<<"$commands")"
  activate_policies

  before=$(shop_versions)
  succeeds guard adopt --dry-run
  says "Adopted 4 edits in 3 objects (dry run)."
  equal "$before" shop_versions
  succeeds bash -c "$(tail -n 1 <<<"$commands")"
  equal "Adopted 4 edits in 3 objects." tail -n 1 <<<"$told"
  equal "$(lines "${edits[@]/%/ steady}")" states
  equal "" scanned --all-namespaces
  # A second scan may overwrite the file of the first.
  equal "$(<"$scratch/reader/guards.yaml")" guard scan --output values
  succeeds guard adopt cm/dns
  says "has no edits to adopt"
}

upgrades_around_them() {
  each_release 2
  has_edited_shop 2
  equal "" scanned --all-namespaces
}

marks_what_cannot_be_kept() {
  install_chart --values "$scratch/reader/guards.yaml" --set-json 'optIn=[{"apiVersion": "v1", "kind": "ConfigMap"},
    {"apiVersion": "apps/v1", "kind": "Deployment"}, {"apiVersion": "apps/v1", "kind": "StatefulSet", "follow": ["spec/replicas", "spec/minReadySeconds"]}]'
  succeeds k delete networkpolicy web
  succeeds k patch role web --patch '{"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}'
  succeeds k patch statefulset queue --patch '{"spec": {"minReadySeconds": 3}}'
  succeeds as_user operator k patch service web --field-manager mesh --patch '{"metadata": {"labels": {"mesh": "on"}}}'
  succeeds k annotate service web team=shop
  equal "$(lines "NetworkPolicy  deleted" "Role /rules unkeepable" "Service /metadata/annotations/team keepable" \
    "Service /metadata/labels/mesh unplaced" "StatefulSet /spec/minReadySeconds excluded")" rows '"\(.kind) \(.path) \(.finding)"' guard scan
  equal "web /metadata/annotations/team" scanned services --namespace "$namespace" --operator mesh
}

# No Pod ever runs here, so an upgrade that waits for them times out after it has written everything.
takes_no_value_of_a_failed_upgrade_for_an_edit() {
  shop_release web 1 --set 'parts={web}'
  is_refused app_helm upgrade web "$shop_chart" --set release=2 --set 'parts={web}' --wait --timeout 1s
  equal server:2 read_back deployment/web '.spec.template.spec.containers[0].image'
  succeeds k set resources deployment web --limits memory=2Gi
  equal "web $container/resources/limits/memory" scanned --namespace "$namespace"
}

# Flux keeps a release beside its HelmRelease, which it names in two labels.
finds_a_release_in_another_namespace() {
  shop_release dns 1 --set 'parts={dns}'
  k get secret sh.helm.release.v1.dns.v1 --output json | jq '.metadata |= {name, labels}' | succeeds kubectl create --namespace default --filename -
  succeeds k delete secret sh.helm.release.v1.dns.v1
  succeeds k label configmap dns helm.toolkit.fluxcd.io/namespace=kubewarden --field-manager helm-controller
  rewrite dns Corefile 's/cache 30/cache 120/'
  equal "/Corefile helm:dns" rows '"\(.path) \(.base)"' guard scan configmaps
}

sees_an_edit_that_was_applied_from_a_copy() {
  succeeds as_user operator k create --field-manager operator --filename - <<<"$(shipped_flags)"
  shipped_flags | jq '.metadata.name = "applied"' | succeeds k apply --filename -
  k get configmaps flags applied --output json | jq '.items[].data.api = "alpha"' | succeeds k apply --filename -
  equal "$(lines "applied  unplaced" "flags /api keepable")" rows 'select(.name != "dns") | "\(.name) \(.path) \(.finding)"' guard scan configmaps
}

start_over() {
  succeeds app_helm uninstall settings dns web --wait
  uninstall_chart
}

# shipped_flags: an object that an operator creates, and of which the cluster keeps no manifest.
shipped_flags() {
  jq -n '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "flags"}, data: {api: "beta", "it.s": "off", tracing: "on"}}'
}

goes_by_field_managers_without_a_base() {
  succeeds as_user operator k create --field-manager operator --filename - <<<"$(shipped_flags)"
  succeeds k patch configmap flags --patch '{"data": {"api": "alpha", "tracing": null}}'
  succeeds guard scan configmaps
  says "went by the field managers" "kubectl guard keep configmap/flags /api -n $namespace"
  does_not_say tracing
  exits 2 guard adopt cm/flags
  says "give that manifest with --base"

  # Lens writes under the name of its HTTP library, and so do operators that are written in JavaScript.
  shipped_flags | jq '.metadata.name = "lens"' | succeeds as_user operator k create --field-manager operator --filename -
  succeeds k patch configmap lens --field-manager node-fetch --patch '{"data": {"api": "alpha"}}'
  equal "/api unplaced" rows 'select(.name == "lens") | "\(.path) \(.finding)"' guard scan configmaps
  equal "/api keepable" rows '"\(.path) \(.finding)"' guard scan configmap/lens --editor node-fetch
  succeeds k delete configmap lens
}

adopts_from_a_file() {
  shipped_flags >"$scratch/reader/shipped.yaml"
  run_manual first-day "Objects without a base" 1
  equal "$(lines "flags /api steady" "flags /tracing steady")" states cm/flags
  succeeds guard release cm/flags '*'
  equal '{"api":"beta","it.s":"off","tracing":"on"}' read_back configmap/flags .data
}

compares_with_the_last_applied_manifest() {
  app_helm template "$shop_chart" --set 'parts={web}' | succeeds k apply --filename -
  equal "" scanned --namespace "$namespace"
  succeeds k patch cronjob backup --patch '{"spec": {"suspend": true}}'
  succeeds k set env deployment web PROXY=on
  succeeds k patch deployment web --field-manager my-script --patch '{"spec": {"minReadySeconds": 9}}'
  equal "$(lines "backup /spec/suspend" "web $container/env/name=PROXY")" scanned --namespace "$namespace" --operator my-script
  succeeds guard adopt deploy/web
  says "/spec/minReadySeconds differs from the base, but my-script wrote it" "adopted 1 edit"
  succeeds guard adopt deploy/web --editor my-script
  equal "$(lines "web /spec/minReadySeconds steady" "web $container/env/name=PROXY steady")" states
}

looks_at_every_kind() {
  succeeds k apply --filename - <<<'{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "applied"}}'
  succeeds k create secret generic own --from-literal key=hunter
  succeeds as_user operator kubectl create --field-manager add-ons --filename - \
    <<<'{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "local"}, "provisioner": "local"}'
  succeeds k annotate serviceaccount/applied secret/own storageclass/local team=shop
  equal "$(lines ServiceAccount StorageClass)" rows 'select(.path == "/metadata/annotations/team" and .namespace != "shop") | .kind' kubectl guard scan -A

  succeeds k create rolebinding viewer --clusterrole view --user bob
  exits 2 guard scan --as bob
  says "Not listed by the server: " roles.rbac.authorization.k8s.io serviceaccount/applied
  does_not_say "left out roles"
}

prints_the_guard_to_add() {
  local status=0
  guard adopt cronjob/backup >"$scratch/guard.yaml" 2>"$scratch/error" || status=$?
  equal 2 echo "$status"
  grep --quiet "no guard covers cronjob.batch/backup" "$scratch/error"
  equal '[null,["kubectl.kubernetes.io/last-applied-configuration"]]' read_back cronjob/backup '.metadata | [.labels, (.annotations | keys)]'
  install_chart --values "$scratch/guard.yaml"
  succeeds guard adopt cronjob/backup
  equal "backup /spec/suspend steady" states cronjobs
}

enter_namespace shop
for major in 3 4; do
  story "scan finds nothing in releases of Helm $major that nobody edited" finds_nothing_in_untouched_releases
  story "scan lists exactly the four hand edits to them" finds_the_edits_and_no_default
  story "three commands guard the objects, and record exactly those" adopts_exactly_those
  story "the next upgrade with Helm $major arrives around them" upgrades_around_them
  if ((major == 3)); then start_over; fi
done
story "scan marks what cannot be kept, what is deleted and what it cannot place" marks_what_cannot_be_kept
story "without a base, scan goes by the field managers and says so" goes_by_field_managers_without_a_base
story "a file gives adopt its base, so that a release puts the shipped values back" adopts_from_a_file
enter_namespace applied
story "the last-applied annotation is a base, and a program's change is no edit" compares_with_the_last_applied_manifest
story "where no guard can cover an object, adopt prints one that does" prints_the_guard_to_add
story "scan finds edits in any kind that is shipped, and names the kinds that it may not list" looks_at_every_kind
uninstall_chart
for major in 3 4; do
  enter_namespace "failed-$major"
  story "what an upgrade with Helm $major wrote before it timed out is no edit" takes_no_value_of_a_failed_upgrade_for_an_edit
done
story "a release that Flux keeps in another namespace is a base" finds_a_release_in_another_namespace
story "a manifest that was made from the stored object is no base" sees_an_edit_that_was_applied_from_a_copy
