{{- if (.Values.rbac).create }}
{{- /* Rules by namespace. The empty name stands for the whole cluster. */}}
{{- $rules := dict "" (include "operator-guard.getRules" (include "operator-guard.sourceKinds" . | fromJsonArray) | fromJsonArray) }}
{{- range $entry := compact (.Values.prerequisites | default list) }}
  {{- /* A reference can have any name, so it is narrowed by namespace where the entry allows. */}}
  {{- $namespaces := include "operator-guard.texts" ($entry.match).namespaces | fromJsonArray }}
  {{- if or (not $namespaces) (contains "*" (join "" $namespaces)) }}{{ $namespaces = list "" }}{{ end }}
  {{- $references := include "operator-guard.getRules" (include "operator-guard.referenceKinds" (list $ $entry) | fromJsonArray) | fromJsonArray }}
  {{- range $namespaces }}
    {{- $_ := set $rules . (concat (get $rules . | default list) $references) }}
  {{- end }}
  {{- range compact ($entry.resources | default list) }}
    {{- $rule := include "operator-guard.getRules" (include "operator-guard.resolve" (list $ (list .)) | fromJsonArray) | fromJsonArray | first }}
    {{- $_ := set $rules "" (append (get $rules "") (set $rule "resourceNames" (list (include "operator-guard.text" .name)))) }}
  {{- end }}
  {{- if compact ($entry.permissions | default list) }}
    {{- $rule := dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create") }}
    {{- $_ := set $rules "" (append (get $rules "") $rule) }}
  {{- end }}
{{- end }}

{{- $name := printf "%s-look-ups" (include "operator-guard.name" .) }}
{{- range $namespace, $granted := $rules }}
{{- if $granted }}
{{- $role := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" $name "labels" (include "operator-guard.labels" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- uniq $granted | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $role }}
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $.Values.policyServer.serviceAccount | quote }}
    namespace: {{ $.Values.policyServer.namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
