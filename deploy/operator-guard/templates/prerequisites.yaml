{{- with compact (.Values.prerequisites | default list) }}
{{- $reads := list }}
{{- $asks := false }}
{{- range $index, $entry := $.Values.prerequisites }}
{{- range include "operator-guard.prerequisiteGrants" (list $ ($entry | default dict)) | fromJsonArray }}
{{- if include "operator-guard.opensAllSecrets" . }}
{{- fail (printf "prerequisites[%d]: checking Secrets lets the policy server read them, so list their namespaces in match.namespaces, without a *" $index) }}
{{- end }}
{{- end }}
{{- end }}
{{- range . }}
{{- $reads = concat $reads (include "operator-guard.referenceKinds" (list $ .) | fromJsonArray) }}
{{- $reads = concat $reads (include "operator-guard.resolve" (list $ (compact (.resources | default list))) | fromJsonArray) }}
{{- $asks = or $asks (compact (.permissions | default list)) }}
{{- end }}
{{- $kinds := include "operator-guard.matchedKinds" $ | fromJsonArray }}
{{- $scope := include "operator-guard.checkedScope" $ | fromJson }}
{{- $instance := dict
  "root" $
  "name" "prerequisites"
  "settings" (dict "mutate" false "prerequisites" $.Values.prerequisites)
  "mutating" false
  "audit" (include "operator-guard.isAudited" (list $ "prerequisites"))
  "failurePolicy" $.Values.failurePolicy.prerequisites
  "rules" (include "operator-guard.checkingRules" (list $kinds (list "CREATE" "UPDATE")))
  "namespaces" $scope.namespaces
  "objectSelector" $scope.objectSelector
  "conditions" (merge $scope.conditions (dict
    "not-by-kubernetes" (printf "!%s" (include "operator-guard.cel.isByKubernetes" $))
    "has-prerequisites" (include "operator-guard.cel.hasPrerequisites" $)
    "changes-templates" (printf "!(%s)" (include "operator-guard.cel.keepsTemplates" $))))
  "reads" $reads
  "asks" $asks }}
{{- include "operator-guard.policy" $instance }}
{{- include "operator-guard.auditInstances" (list "prerequisites" $kinds $instance) }}
{{- end }}
