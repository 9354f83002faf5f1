{{- if (.Values.rbac).create }}
{{- /* The policy server's rules by namespace. The empty name stands for the whole cluster. */}}
{{- $rules := dict "" (include "operator-guard.grants" (list (include "operator-guard.sourceKinds" . | fromJsonArray) "get") | fromJsonArray) }}
{{- range $entry := compact (.Values.prerequisites | default list) }}
  {{- /* A reference can have any name, so it is narrowed by namespace where the entry allows. */}}
  {{- $namespaces := include "operator-guard.globs" ($entry.match).namespaces | fromJsonArray }}
  {{- if contains "*" (join "" $namespaces) }}{{ $namespaces = list "" }}{{ end }}
  {{- range $rule := include "operator-guard.grants" (list (include "operator-guard.referenceKinds" (list $ $entry) | fromJsonArray) "get") | fromJsonArray }}
    {{- range has "priorityclasses" $rule.resources | ternary (list "") $namespaces }}
      {{- $_ := set $rules . (append (get $rules . | default list) $rule) }}
    {{- end }}
  {{- end }}
  {{- range compact ($entry.resources | default list) }}
    {{- $rule := include "operator-guard.grants" (list (include "operator-guard.resolve" (list $ (list .)) | fromJsonArray) "get") | fromJsonArray | first }}
    {{- $_ := set $rules "" (append (get $rules "") (set $rule "resourceNames" (list (include "operator-guard.text" .name)))) }}
  {{- end }}
  {{- if compact ($entry.permissions | default list) }}
    {{- $rule := dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create") }}
    {{- $_ := set $rules "" (append (get $rules "") $rule) }}
  {{- end }}
{{- end }}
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
