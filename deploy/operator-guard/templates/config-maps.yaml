{{- if compact (.Values.configMaps | default list) }}
{{- $configMaps := include "operator-guard.resolve" (list . (list (dict "apiVersion" "v1" "kind" "ConfigMap"))) | fromJsonArray }}
{{- $settings := dict "configMaps" .Values.configMaps }}
{{- $reads := list }}
{{- /* Only this instance can tell an operator's write, on which label findings must not deny. */}}
{{- if and (include "operator-guard.checksLabels" .) (has (first $configMaps) (include "operator-guard.labelledKinds" . | fromJsonArray)) }}
{{- $_ := set $settings "labels" .Values.labels }}
{{- $reads = include "operator-guard.sourceKinds" . | fromJsonArray }}
{{- end }}
{{- include "operator-guard.policy" (dict
  "root" .
  "name" "config-maps"
  "settings" $settings
  "mutating" true
  "audit" true
  "failurePolicy" .Values.failurePolicy.configMaps
  "kinds" $configMaps
  "reads" $reads
  "conditions" (dict "guarded" (include "operator-guard.cel.isGuarded" .))
  "spares" list) }}
{{- end }}
