{{- with $guards := include "operator-guard.configMapGuards" . | fromJsonArray }}
{{- $kinds := list (first $guards).kind }}
{{- $settings := dict "configMaps" list }}
{{- range $guards }}{{ $_ := set $settings "configMaps" (append $settings.configMaps .settings) }}{{ end }}
{{- $reads := list }}
{{- /*
Only this instance can tell an operator's write, on which label findings must not deny. No selector
may narrow a guard, so under one the labels of guarded ConfigMaps go unchecked.
*/}}
{{- range include "operator-guard.labelSections" $ | fromJsonArray }}
{{- $of := list $ . }}
{{- $isLabelled := has (first $kinds) (include "operator-guard.labelledKinds" $of | fromJsonArray) }}
{{- if and $isLabelled (not $.Values.namespaceSelector) (not $.Values.objectSelector) }}
{{- $rules := include "operator-guard.labelSettings" $of | fromJson }}
{{- $spared := concat (include "operator-guard.exemptNamespaces" $of | fromJsonArray) (include "operator-guard.skippedNamespaces" $ | fromJsonArray) }}
{{- $_ := set $settings . (set $rules "exempt" (set ($rules.exempt | default dict) "namespaces" (uniq $spared))) }}
{{- $reads = concat $reads (include "operator-guard.sourceKinds" $of | fromJsonArray) }}
{{- end }}
{{- end }}
{{- include "operator-guard.policy" (merge (dict
  "root" $
  "name" "config-maps"
  "settings" $settings
  "mutating" true
  "audit" (include "operator-guard.isAudited" (list $ "configMaps"))
  "failurePolicy" $.Values.failurePolicy.configMaps
  "rules" (include "operator-guard.rules" (list $kinds (list "CREATE" "UPDATE")))
  "reads" $reads)
  (include "operator-guard.guardedScope" (list $ $guards) | fromJson)) }}
{{- end }}
