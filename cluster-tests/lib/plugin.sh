# shellcheck shell=bash disable=SC2016,SC2154 # the quoted variables are jq's; shares its own with the other libraries
# Builds the plugin and puts it on PATH, where kubectl finds it. The stories that need it source this.

source cluster-tests/lib/helm.sh

shop_chart=$PWD/cluster-tests/fixtures/shop-chart

# install_plugin PROFILE FOLDER: Cargo's profile, and the folder that it builds into.
install_plugin() {
  local program
  cargo build --quiet --locked --profile "$1" --manifest-path crates/kubectl-guard/Cargo.toml
  program=$(realpath "${CARGO_TARGET_DIR:-crates/kubectl-guard/target}/$2/kubectl-guard")
  mkdir -p "$scratch/bin" "$scratch/reader"
  ln -sf "$program" "$scratch/bin/kubectl-guard"
  ln -sf "$program" "$scratch/bin/kubectl_complete-guard"
  PATH=$scratch/bin:$PATH
}

guard() { kubectl guard --namespace "$namespace" "$@"; }

# exits STATUS COMMAND... Leaves all that it printed in `told`.
exits() {
  local status=0
  told=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) || fail "\`${*:2}\` exited with $status and not $1: $told"
}

# hides_values STATUS COMMAND...: each secret of the stories starts with `hunter`, which is `aHVudGVy` in base64.
hides_values() { exits "$@" && does_not_say hunter && does_not_say aHVudGVy; }

# rows JQ_FILTER COMMAND...: one line for each row that the command prints as JSON.
rows() { "${@:2}" --output json | jq --raw-output ".[] | $1"; }

# states [OBJECT]: `name path state` for each edit in the namespace.
states() { rows '"\(.name) \(.path) \(.state)"' guard status "$@"; }

# lines LINE...
lines() { printf '%s\n' "$@"; }

# shop_release NAME RELEASE [OPTION...]: installs or upgrades the shop's chart, with the Helm in `major`.
shop_release() { succeeds app_helm upgrade --install "$1" "$shop_chart" --set "release=$2" "${@:3}"; }

# reads_manual PAGE HEADING N: run_manual, with the Helm in `major`.
reads_manual() {
  local folder
  folder=$(helm_folder "$major")
  PATH=$folder:$PATH run_manual "$@"
}

# shows_as_in_manual PAGE HEADING N: the table that was printed last is that block, but for ages and the width of columns.
shows_as_in_manual() {
  local table='/^NAMESPACE  /,/^$/!d; /^$/d; s/ +/ /g; s/ [0-9]+[smhd] / AGE /' shown
  shown=$(from_manual "$@" | sed -E "$table")
  [[ $shown ]] || fail "The manual has no table there."
  diff <(echo "$shown") <(sed -E "$table" <<<"$told")
}

# rewrite CONFIG_MAP KEY SED_SCRIPT: what a person does in `kubectl edit`.
rewrite() {
  succeeds k patch configmap "$1" --type merge --field-manager kubectl-edit --patch \
    "$(k get configmap "$1" --output json | jq --join-output --arg key "$2" '.data[$key]' | sed "$3" |
      jq --raw-input --slurp --arg key "$2" '{data: {($key): .}}')"
}

# A JSON field, a Corefile's line, a limit and a removed variable.
edit_the_shop() {
  rewrite settings server.json 's/"workers": 2/"workers": 8/'
  rewrite dns Corefile 's/cache 30/cache 120/'
  succeeds k set resources deployment web --limits memory=2Gi
  succeeds k set env deployment web DEBUG-
}

# has_edited_shop RELEASE: that release, which is not the first, has arrived around those edits.
has_edited_shop() {
  equal "[\"server:$1\",8,1]" read_back configmap/settings '.data["server.json"] | fromjson | [.image, .workers, (.scrape | length)]'
  equal '["server.json"]' read_back configmap/settings '.data | keys'
  equal $'.:53 {\n    errors\n    ready\n    forward . /etc/resolv.conf\n    loop\n    cache 120\n}' read_back configmap/dns .data.Corefile
  equal "[\"server:$1\",\"2Gi\",[\"EMPTY\",\"POD\",\"METRICS\"]]" \
    read_back deployment/web '.spec.template.spec.containers[0] | [.image, .resources.limits.memory, [.env[].name]]'
}

# stores_as_previewed FILE: each object of a preview is now as that showed it, or gone. A preview leaves out
# bookkeeping and a Secret's values.
stores_as_previewed() {
  local shown='del(.status, (.metadata | .creationTimestamp, .generation, .managedFields, .resourceVersion, .uid),
    (.metadata.annotations // empty | .["operator-guard/overrides", "deployment.kubernetes.io/revision",
      "deprecated.daemonset.template.generation", "kubectl.kubernetes.io/last-applied-configuration"]))
    | del(.metadata.annotations | select(. == {}))
    | if .kind == "Secret" then (.data, .metadata.annotations) |= (. // {} | keys) end'
  diff <(jq --sort-keys "map(.object // empty | $shown)" "$1") \
    <(jq '{apiVersion: "v1", kind: "List", items: map({apiVersion, kind, metadata: {namespace, name}})}' "$1" |
      kubectl get --filename - --ignore-not-found --output json | jq --sort-keys ".items // [.] | map($shown)")
}

# The versions of the shop's ConfigMaps and Secrets, and what a write would change in its Deployment.
shop_versions() {
  k get configmaps,secrets,deployments --output json |
    jq --compact-output '[.items[].metadata | if .generation then [.generation, .labels] else .resourceVersion end]'
}

# No object in the namespace has a label, an annotation or a field manager of the policy's.
has_nothing_of_ours() {
  local kinds
  kinds=$(kubectl api-resources --namespaced --verbs list --output name | paste --serial --delimiters ,)
  k get "$kinds" --show-managed-fields --output json 2>/dev/null >"$scratch/all.json"
  equal "" jq --raw-output '.items[] | select(tojson | contains("operator-guard")) | "\(.kind) \(.metadata.name)"' "$scratch/all.json"
}
