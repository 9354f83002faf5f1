# shellcheck shell=bash disable=SC2016,SC2154 # the quoted variables are jq's; namespace is set in objects.sh
# A Corefile through its releases. The stories that need it source this.

# shipped_corefile RELEASE: the second release adds a plugin, and the third changes the line that people edit.
shipped_corefile() {
  local ready=([2]=$'    ready\n' [3]=$'    ready\n') cache=([1]=30 [2]=30 [3]=60)
  printf '.:53 {\n    errors\n%s    forward . /etc/resolv.conf\n    loop\n    cache %s\n}\n' "${ready[$1]:-}" "${cache[$1]}"
}

edited_corefile() { shipped_corefile "$1" | sed -E 's/cache [0-9]+/cache 120/'; }

# dns_config RELEASE: the ConfigMap as that release ships it.
dns_config() { shipped_corefile "$1" | jq --raw-input --slurp '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "dns"}, data: {Corefile: .}}'; }

# edit_dns RELEASE: a person changes the cache in that release's text.
edit_dns() {
  succeeds k patch configmap dns --type merge --field-manager kubectl-edit \
    --patch "$(edited_corefile "$1" | jq --raw-input --slurp '{data: {Corefile: .}}')"
}

# has_edited_corefile RELEASE: the stored text is that release's with the edit, to the last byte.
has_edited_corefile() { diff <(edited_corefile "$1") <(k get configmap dns --output 'jsonpath={.data.Corefile}'); }

# dns_flags: how the Corefile's edit stands, as a JSON list.
dns_flags() {
  read_back configmap/dns '.metadata.annotations["operator-guard/overrides"] | fromjson.overrides[]
    | select(.path == "/Corefile") | [("conflict", "dormant", "moved") as $flag | select(.[$flag]) | $flag]'
}

# applies_dns RELEASE: an operator's server-side apply, without force.
applies_dns() {
  succeeds operator --namespace "$namespace" apply --server-side --field-manager operator --filename - <<<"$(dns_config "$1")"
}
