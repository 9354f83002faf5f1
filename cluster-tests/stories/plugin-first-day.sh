# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# docs/first-day.md: three Helm releases carry hand edits from before the install.

source cluster-tests/lib/plugin.sh
install_plugin dev debug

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
  succeeds as_user operator k patch service web --field-manager mesh --patch '{"metadata": {"labels": {"mesh": "on"}}}'
  equal "" scanned --all-namespaces
}

finds_the_edits_and_no_default() {
  edit_the_shop
  from_manual first-day "Install" 1 >"$scratch/opt-in.yaml"
  install_chart --values "$scratch/opt-in.yaml"
  equal "$(lines "${edits[@]}")" scanned --all-namespaces
  run_manual first-day "Find the edits" 1
  shows_as_in_manual first-day "Find the edits" 2
}

adopts_exactly_those() {
  local before
  before=$(shop_versions)
  succeeds guard adopt deploy web --dry-run
  says "adopted 2 edits (dry run)"
  equal "$before" shop_versions

  run_manual first-day "Adopt them" 1
  says "configmap/dns labelled operator-guard/enabled=true" "deployment.apps/web adopted 2 edits"
  equal "$(lines "${edits[@]/%/ steady}")" states
  equal "" scanned --all-namespaces
  run_manual first-day "Check the result" 1
  shows_as_in_manual first-day "Check the result" 2
  succeeds guard adopt cm/dns
  says "has no edits to adopt"
}

upgrades_around_them() {
  each_release 2
  has_edited_shop 2
  equal "" scanned --all-namespaces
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
  succeeds guard scan
  says "went by the field managers" "kubectl guard keep configmap/flags /api -n $namespace"
  does_not_say tracing
  exits 2 guard adopt cm/flags
  says "give that manifest with --base"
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
  equal "$(lines "backup /spec/suspend" "web $container/env/name=PROXY")" scanned --namespace "$namespace"
  succeeds guard adopt deploy/web
  says "/spec/minReadySeconds differs from the base, but my-script wrote it" "adopted 1 edit"
  succeeds guard adopt deploy/web --editor my-script
  equal "$(lines "web /spec/minReadySeconds steady" "web $container/env/name=PROXY steady")" states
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
  story "adopt opts the objects in, and records exactly those" adopts_exactly_those
  story "the next upgrade with Helm $major arrives around them" upgrades_around_them
  if ((major == 3)); then start_over; fi
done
story "without a base, scan goes by the field managers and says so" goes_by_field_managers_without_a_base
story "a file gives adopt its base, so that a release puts the shipped values back" adopts_from_a_file
enter_namespace applied
story "the last-applied annotation is a base, and a program's change is no edit" compares_with_the_last_applied_manifest
story "where no guard can cover an object, adopt prints one that does" prints_the_guard_to_add
