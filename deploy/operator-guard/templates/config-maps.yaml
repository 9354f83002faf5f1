{{- with $guards := include "operator-guard.configMapGuards" . | fromJsonArray }}
{{- $kinds := list (first $guards).kind }}
{{- $settings := dict "configMaps" list }}
{{- range $guards }}{{ $_ := set $settings "configMaps" (append $settings.configMaps .settings) }}{{ end }}
{{- $reads := list }}
{{- /*
Only this instance can tell an operator's write, on which label findings must not deny. No selector
may narrow a guard, so under one the labels of guarded ConfigMaps go unchecked.
*/}}
{{- $isLabelled := and (include "operator-guard.checksLabels" $) (has (first $kinds) (include "operator-guard.labelledKinds" $ | fromJsonArray)) }}
{{- if and $isLabelled (not $.Values.namespaceSelector) (not $.Values.objectSelector) }}
{{- $labels := deepCopy $.Values.labels }}
{{- $spared := concat (include "operator-guard.exemptNamespaces" $ | fromJsonArray) (include "operator-guard.skippedNamespaces" $ | fromJsonArray) }}
{{- $_ := set $settings "labels" (set $labels "exempt" (set ($labels.exempt | default dict) "namespaces" (uniq $spared))) }}
{{- $reads = include "operator-guard.sourceKinds" $ | fromJsonArray }}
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
