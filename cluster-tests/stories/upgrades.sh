# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# Upgrades of a ConfigMap that must arrive, whoever runs them and whatever has been edited.

config=configmap/inferenceservice-config

# edits_by_replacing JQ_FILTER: for data that is too large to pass as a patch.
edits_by_replacing() {
  read_back "$config" "$1" >"$scratch/edited.json"
  succeeds k replace --filename "$scratch/edited.json"
}

has_key() { read_back "$config" ".data | has(\"$1\")"; }

a_person_applies_a_release() {
  enter_namespace by-hand
  succeeds k apply --filename <(shipped 1)
  succeeds k apply --filename <(shipped 2 | jq '.data.router = "{\"image\": \"router:2\", \"replicas\": 1}"')
  equal agent:2 field logger .image
  equal '{"image":"router:2","replicas":1}' field router .

  enter_namespace as-an-upgrade
  local upgrade=(k apply --field-manager operator-guard-upgrade --filename)
  succeeds "${upgrade[@]}" <(shipped 1)
  edit logger '.memoryLimit = "4Gi"'
  succeeds "${upgrade[@]}" <(shipped 2)
  equal '{"image":"agent:2","memoryLimit":"4Gi"}' field logger .
  equal false has_key new-in-1
}

a_person_runs_helm() {
  enter_namespace by-helm
  local chart=$scratch/chart
  mkdir -p "$chart/templates"
  cp cluster-tests/fixtures/app-chart/Chart.yaml "$chart"
  local upgrade=(helm --namespace "$namespace" upgrade --install app "$chart")
  shipped 1 >"$chart/templates/config.yaml"
  succeeds "${upgrade[@]}"
  shipped 2 | jq '.data.router = "{\"image\": \"router:2\"}"' >"$chart/templates/config.yaml"
  succeeds "${upgrade[@]}"
  equal null read_back "$config" '.metadata.annotations["operator-guard/overrides"]'
  equal agent:2 field logger .image
  equal router:2 field router .image
}

a_released_key_leaves() {
  enter_namespace released
  succeeds applies_as operator .
  edit logger '.memoryLimit = "4Gi"'
  succeeds applies_as operator 'del(.data.logger)'
  equal '{"image":"agent:1","memoryLimit":"4Gi"}' field logger .
  succeeds k annotate "$config" operator-guard/release=logger
  succeeds applies_as operator 'del(.data.logger)'
  equal false has_key logger
}

a_thawed_key_leaves() {
  enter_namespace thawed
  succeeds applies_as operator .
  succeeds k annotate "$config" opendatahub.io/managed=false
  succeeds applies_as operator 'del(.data.logger)'
  equal true has_key logger
  succeeds k annotate "$config" opendatahub.io/managed-
  succeeds applies_as operator 'del(.data.logger)'
  equal false has_key logger
}

becomes_immutable() {
  enter_namespace immutable
  succeeds applies_as operator .
  edit logger '.memoryLimit = "4Gi"'
  local next='.immutable = true | .data.logger |= sub("agent:1"; "agent:2")' version
  succeeds applies_as operator "$next"
  equal '{"image":"agent:2","memoryLimit":"4Gi"}' field logger .
  version=$(read_back "$config" .metadata.resourceVersion)
  sleep 1.1
  succeeds applies_as operator "$next"
  succeeds applies_as operator "$next" --force-conflicts
  equal "$version" read_back "$config" .metadata.resourceVersion
}

# Go writes each angle bracket in six bytes, so this page is close to half of the engine's limit.
a_large_page_takes_upgrades() {
  enter_namespace large-page
  local page='.data.page = "<p>abcde</p>" * 31300'
  succeeds applies_as operator "$page"
  edits_by_replacing '.data.page += "<hr>"'
  succeeds applies_as operator "$page"' | .data.logger |= sub("agent:1"; "agent:2")'
  equal agent:2 field logger .image
  equal true read_back "$config" '.data.page | endswith("<hr>")'
  succeeds k annotate "$config" 'operator-guard/release=*'
  succeeds applies_as operator "$page"
  equal false read_back "$config" '.data.page | endswith("<hr>")'
}

a_large_key_is_renamed() {
  enter_namespace renamed-key
  local large='({limit: 1, filler: ("x" * 600000)} | tojson)'
  succeeds applies_as operator ".data.old = $large"
  edits_by_replacing '.data.old |= (fromjson | .limit = 2 | tojson)'
  succeeds applies_as operator ".data.new = $large"
  says "lie dormant"
  equal false has_key old
  equal 1 field new .limit
  succeeds applies_as operator ".data.new = $large"
}

a_script_freezes_patches_and_lifts() {
  enter_namespace scripted
  succeeds applies_as operator .
  add_user script system:serviceaccount:ci:deployer
  succeeds as_user script k annotate "$config" opendatahub.io/managed=false
  succeeds as_user script k patch "$config" --patch '{"data": {"deploy": "{\"defaultDeploymentMode\": \"Raw\"}"}}'
  succeeds as_user script k annotate "$config" opendatahub.io/managed-
  equal null read_back "$config" '.metadata.annotations["opendatahub.io/managed"]'
  succeeds reconcile 2
  equal Raw field deploy .defaultDeploymentMode
  equal agent:2 field logger .image
}

# keeps_and_releases NAMESPACE
keeps_and_releases() {
  enter_namespace "$1"
  succeeds applies_as operator .
  edit deploy '.defaultDeploymentMode = "Raw"'
  succeeds k annotate "$config" operator-guard/keep=logger/memoryLimit
  local next='.data.logger = "{\"image\": \"agent:2\", \"memoryLimit\": \"2Gi\"}"'
  succeeds applies_as operator "$next"
  equal '{"image":"agent:2","memoryLimit":"1Gi"}' field logger .
  equal Raw field deploy .defaultDeploymentMode
  succeeds k annotate "$config" 'operator-guard/release=*'
  succeeds applies_as operator "$next"
  equal 2Gi field logger .memoryLimit
  equal Serverless field deploy .defaultDeploymentMode
  equal null read_back "$config" '.metadata.annotations["operator-guard/overrides"]'
}

two_releases_agree() {
  release=second install_chart
  keeps_and_releases twice
}

install_chart

story "a release that a person applies brings its images" a_person_applies_a_release
story "a person's helm upgrade brings its images, and is recorded as no edit" a_person_runs_helm
story "a key that the operator dropped leaves once its edit is released" a_released_key_leaves
story "a key that the operator dropped leaves once the freeze is lifted" a_thawed_key_leaves
story "the write that makes an edited ConfigMap immutable can be repeated" becomes_immutable
story "an edited page near the engine's limit takes an upgrade and a release" a_large_page_takes_upgrades
story "the operator can rename an edited key that would not fit twice" a_large_key_is_renamed
story "a service account's script freezes, patches and lifts with kubectl" a_script_freezes_patches_and_lifts
story "with two releases of the chart, edits and commands work as with one" two_releases_agree
