# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted variables are jq's; shares its variables with lib/
# How a conflict ends: a person looks at it, or the release that brought it is rolled back.

source cluster-tests/lib/corefile.sh
source cluster-tests/lib/helm.sh

failing() { audit && reported '.summary.fail + .summary.error > 0'; }

has_conflict() { dns_flags | jq 'any(. == "conflict")'; }

fails_the_audit_while_it_stands() {
  enter_namespace applied
  applies_dns 2
  edit_dns 2
  equal "" failing
  applies_dns 3
  says conflict
  applies_dns 3
  equal true has_conflict
  equal ConfigMap/applied/dns failing
  finding ConfigMap dns
  says "has a conflict in /Corefile" operator-guard/keep
}

ends_once_it_is_seen() {
  succeeds k annotate configmap dns operator-guard/keep=Corefile "operator-guard/reason=The upstream is slow"
  says "as seen"
  applies_dns 3
  does_not_say conflict
  equal '[]' dns_flags
  has_edited_corefile 3
  equal "The upstream is slow" read_back configmap/dns '.metadata.annotations["operator-guard/overrides"] | fromjson.overrides[0].reason'
  equal "" failing
}

ends_with_a_rollback() {
  enter_namespace "helm$major"
  helm_releases 1 dns_config
  edit_dns 1
  helm_releases 3 dns_config
  has_edited_corefile 3
  equal true has_conflict
  succeeds app_helm rollback app 1
  has_edited_corefile 1
  equal false has_conflict
  equal "" failing
}

install_scanner
install_chart --set-json 'guards={"dns": {"name": "dns", "formats": {"Corefile": "lines"}}}'

story "a conflict outlasts a repeat of the operator's write, and fails the audit" fails_the_audit_while_it_stands
story "keep clears it for good, with a reason, and the audit passes" ends_once_it_is_seen
for major in 3 4; do
  story "a rollback with Helm $major ends the conflict that its upgrade brought" ends_with_a_rollback
done
