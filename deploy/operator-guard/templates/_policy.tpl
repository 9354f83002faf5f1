{{/*
One ClusterAdmissionPolicy, from a dict:
  root, name, settings, mutating, audit, failurePolicy
  kinds       what it is sent
  reads       what it may look up
  conditions  name → CEL, all of which a request must meet
  spares      namespaces that it never sees, beside Kubewarden's own
*/}}
{{- define "operator-guard.policy" -}}
{{- $values := .root.Values }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ printf "%s-%s" (include "operator-guard.name" .root) .name | quote }}
  labels: {{- include "operator-guard.labels" .root | nindent 4 }}
spec:
  module: {{ required "module: is required; set it to the address that `make push` printed" $values.module | toJson }}
  policyServer: {{ $values.policyServer.name | quote }}
  mode: {{ $values.mode }}
  mutating: {{ .mutating }}
  backgroundAudit: {{ .audit }}
  failurePolicy: {{ .failurePolicy }}
  rules: {{- include "operator-guard.rules" .kinds | fromJsonArray | toYaml | nindent 4 }}
  {{- /* Kubewarden drops a namespaceSelector's matchLabels. */}}
  namespaceSelector:
    matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values: {{ append .spares $values.policyServer.namespace | uniq | toJson }}
  matchConditions:
    - name: not-being-deleted
      expression: '!has(object.metadata.deletionTimestamp)'
    {{- range $name, $expression := .conditions }}
    - name: {{ $name }}
      expression: |-
        {{- $expression | nindent 8 }}
    {{- end }}
  {{- $reads := list }}
  {{- range .reads }}{{ $reads = append $reads (pick . "apiVersion" "kind") }}{{ end }}
  {{- with uniq $reads }}
  contextAwareResources: {{- toYaml . | nindent 4 }}
  {{- end }}
  settings: {{- toYaml .settings | nindent 4 }}
{{- end -}}
