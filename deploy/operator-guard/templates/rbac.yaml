{{- if (.Values.rbac).create }}
{{- /* The policy server's rules by namespace. The empty name stands for the whole cluster. */}}
{{- $rules := dict "" (include "operator-guard.labelGrants" . | fromJsonArray) }}
{{- $grants := list }}
{{- range compact (.Values.prerequisites | default list) }}
  {{- $grants = concat $grants (include "operator-guard.prerequisiteGrants" (list $ .) | fromJsonArray) }}
{{- end }}
{{- /* An installed entry that lost its grant would deny until the policy server has rolled. */}}
{{- range compact (((include "operator-guard.installed" (list . "prerequisites") | fromJson).settings).prerequisites | default list) }}
  {{- if eq (toString .action) "deny" }}
    {{- range include "operator-guard.prerequisiteGrants" (list $ .) | fromJsonArray }}
      {{- if and (not (include "operator-guard.opensAllSecrets" .)) (or (not .namespace) (lookup "v1" "Namespace" "" .namespace)) }}
        {{- $grants = append $grants . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range $grants }}{{ $_ := set $rules .namespace (append (get $rules .namespace | default list) .rule) }}{{ end }}
{{- range $namespace, $granted := $rules }}
{{- include "operator-guard.role" (dict "root" $ "name" "look-ups" "namespace" $namespace "rules" $granted "account" $.Values.policyServer.serviceAccount) }}
{{- end }}

{{- /* The scanner comes with the role `view`, which has ConfigMaps and the built-in workloads. */}}
{{- $audited := include "operator-guard.separatelyAudited" (list . (include "operator-guard.checkedAndAuditedKinds" . | fromJsonArray)) | fromJsonArray }}
{{- range include "operator-guard.guardedKinds" . | fromJsonArray }}
  {{- if and (include "operator-guard.auditsGuardedKind" (list $ .)) (not (include "operator-guard.isBuiltIn" .)) }}{{ $audited = append $audited . }}{{ end }}
{{- end }}
{{- include "operator-guard.role" (dict
  "root" .
  "name" "audit"
  "rules" (include "operator-guard.grants" (list $audited "list") | fromJsonArray)
  "account" ((.Values.audit).serviceAccount | default "audit-scanner")) }}
{{- end }}
