{{/*
The audit of kinds that a cluster may lack. Each has an instance of its own, so that a missing CRD
costs no other kind its audit.
*/}}

{{/*
(list $ kinds) → those that need such an instance, each in the first version that the cluster serves.
`helm template` knows no kind at all, and then every kind is taken to be there. Secrets are left
out, because listing them would show the scanner their values.
*/}}
{{- define "operator-guard.separatelyAudited" -}}
{{- $served := (first .).Capabilities.APIVersions -}}
{{- $knowsCluster := $served.Has "apps/v1/Deployment" -}}
{{- $seen := dict "secrets" true -}}
{{- range last . }}{{ if include "operator-guard.isBuiltIn" . }}{{ $_ := set $seen .fullName true }}{{ end }}{{ end -}}
{{- $kinds := list -}}
{{- range last . -}}
{{- if and (not (hasKey $seen .fullName)) (or (not $knowsCluster) ($served.Has (printf "%s/%s" .apiVersion .kind))) -}}
{{- $_ := set $seen .fullName true -}}
{{- $kinds = append $kinds . -}}
{{- end -}}
{{- end -}}
{{- toJson $kinds -}}
{{- end -}}

{{/* The kinds that the audited label and prerequisite instances are sent. */}}
{{- define "operator-guard.checkedAndAuditedKinds" -}}
{{- $kinds := list -}}
{{- range include "operator-guard.labelSections" . | fromJsonArray -}}
{{- if include "operator-guard.isAudited" (list $ .) -}}
{{- $kinds = concat $kinds (include "operator-guard.labelledKinds" (list $ .) | fromJsonArray) -}}
{{- end -}}
{{- end -}}
{{- if include "operator-guard.isAudited" (list . "prerequisites") -}}
{{- $kinds = concat $kinds (include "operator-guard.matchedKinds" . | fromJsonArray) -}}
{{- end -}}
{{- toJson $kinds -}}
{{- end -}}

{{/*
(list section kinds instance) → copies of the instance for the scanner alone. It ignores
matchConditions, and the API server sends nothing that fails them.
*/}}
{{- define "operator-guard.auditInstances" -}}
{{- $section := first . -}}
{{- $instance := last . -}}
{{- if $instance.audit -}}
{{- range include "operator-guard.separatelyAudited" (list $instance.root (index . 1)) | fromJsonArray -}}
{{- $copy := omit $instance "conditions" -}}
{{- $_ := set $copy "name" (printf "%s-audit-%s" $section .fullName) -}}
{{- $_ := set $copy "failurePolicy" "Ignore" -}}
{{- $_ := set $copy "rules" (include "operator-guard.rules" (list (list .) (list "CREATE"))) -}}
{{- $_ := set $copy "conditions" (dict "audit-only" "false") -}}
{{- include "operator-guard.policy" $copy -}}
{{- end -}}
{{- end -}}
{{- end -}}
