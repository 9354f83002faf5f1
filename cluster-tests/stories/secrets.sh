# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with lib/
# The manual's guard of a Secret, under a chart that generates a password.

source cluster-tests/lib/helm.sh

upgrade() { succeeds app_helm upgrade --install app cluster-tests/fixtures/password-chart; }

key() { read_back secret/database ".data.$1 | @base64d"; }

# shows_nowhere VALUE: neither in what the last command printed nor in the Secret's metadata.
shows_nowhere() {
  told+=$(k get secret database --show-managed-fields --output json | jq .metadata)
  does_not_say "$1" && does_not_say "$(printf %s "$1" | base64)"
}

keeps_the_first_password() {
  local first revision
  upgrade
  first=$(key password)
  run_manual secrets Secrets 2
  says "now keeps /data/password"
  shows_nowhere "$first"
  for revision in 2 3 4; do
    upgrade
    shows_nowhere "$first"
    equal "$first" key password
    equal "db-$revision" key host
  done
}

keeps_a_rotated_password_until_released() {
  succeeds k patch secret database --field-manager kubectl-edit --patch '{"stringData": {"password": "rotated-by-hand"}}'
  shows_nowhere rotated-by-hand
  upgrade
  equal rotated-by-hand key password
  succeeds k annotate secret database operator-guard/release=data/password
  equal rotated-by-hand key password
  upgrade
  equal 24 read_back secret/database '.data.password | @base64d | length'
  succeeds app_helm uninstall app
}

lets_nobody_read_secrets() {
  local user verb
  for user in policy-server scanner; do
    for verb in get list; do
      is_refused as_user "$user" k auth can-i "$verb" secrets
      equal no echo "$told"
    done
  done
  equal false kubectl get clusteradmissionpolicy guard-objects-secrets --output 'jsonpath={.spec.backgroundAudit}'
}

spares_helms_own_secrets() {
  namespace=everything
  stop webhook
  needs_the_webhook k create secret generic other
  succeeds app_helm install app cluster-tests/fixtures/app-chart
  equal 1 count secrets --field-selector type=helm.sh/release.v1
}

enter_namespace everything
enter_namespace shop
install_scanner
from_manual secrets Secrets 1 >"$scratch/values.yaml"
install_chart --values "$scratch/values.yaml" \
  --set-json 'objects=[{"apiVersion": "v1", "kind": "Secret", "name": "*", "namespaces": ["everything"]}]'

for major in 3 4; do
  story "a generated password stays through three upgrades with Helm $major, and other keys follow" keeps_the_first_password
  story "a password that is changed by hand stays until it is released, with Helm $major" keeps_a_rotated_password_until_released
done
story "neither the policy server nor the scanner may read a guarded Secret" lets_nobody_read_secrets
story "a guard of every Secret is not sent Helm's record of a release" spares_helms_own_secrets
