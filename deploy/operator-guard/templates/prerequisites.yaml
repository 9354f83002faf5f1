{{- with compact (.Values.prerequisites | default list) }}
{{- $reads := list }}
{{- range . }}
{{- $reads = concat $reads (include "operator-guard.referenceKinds" (list $ .) | fromJsonArray) }}
{{- $reads = concat $reads (include "operator-guard.resolve" (list $ (compact (.resources | default list))) | fromJsonArray) }}
{{- end }}
{{- include "operator-guard.policy" (dict
  "root" $
  "name" "prerequisites"
  "settings" (dict "mutate" false "prerequisites" $.Values.prerequisites)
  "mutating" false
  "audit" true
  "failurePolicy" $.Values.failurePolicy.prerequisites
  "kinds" (include "operator-guard.matchedKinds" $ | fromJsonArray)
  "reads" $reads
  "conditions" (dict "has-prerequisites" (include "operator-guard.cel.hasPrerequisites" $))
  "spares" (list "kube-system")) }}
{{- end }}
