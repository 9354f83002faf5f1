{{/*
One ClusterAdmissionPolicy, from a dict:
  root, name, settings, mutating, audit, failurePolicy, and optionally objectSelector
  rules       what it is sent, as JSON
  namespaces  expressions that a namespace must meet, beside not being Kubewarden's own
  conditions  name → CEL, all of which a request must meet
  reads       the kinds that it may look up
  asks        whether it sends SubjectAccessReviews
*/}}
{{- define "operator-guard.policy" -}}
{{- $values := .root.Values }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ include "operator-guard.instanceName" (list .root .name) | quote }}
  labels: {{- include "operator-guard.labels" .root | nindent 4 }}
spec:
  module: {{ required "module: is required; set it to the address that `make push` printed" $values.module | toJson }}
  policyServer: {{ $values.policyServer.name | quote }}
  mode: {{ $values.mode }}
  mutating: {{ .mutating }}
  backgroundAudit: {{ not (empty .audit) }}
  failurePolicy: {{ .failurePolicy }}
  {{- if or .reads .asks }}
  {{- /* Look-ups count towards it, and running out denies even under Ignore. This is as long as the API server waits. */}}
  timeoutEvalSeconds: 10
  {{- end }}
  matchPolicy: Equivalent
  rules: {{- fromJsonArray .rules | toYaml | nindent 4 }}
  {{- $notKubewardens := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (list $values.policyServer.namespace) }}
  namespaceSelector:
    matchExpressions: {{- prepend .namespaces $notKubewardens | toYaml | nindent 6 }}
  {{- with .objectSelector }}
  objectSelector: {{- toYaml . | nindent 4 }}
  {{- end }}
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
  {{- /* Written as YAML, a text could lose its last line break, and Helm would cut "<no value>" out of it. */}}
  {{- $settings := toPrettyJson .settings }}
  {{- with regexFind `[\x7f-\x9f\x{fffe}\x{ffff}]` $settings }}
  {{- fail (printf "the settings for %s hold the character %+q, which the policy server cannot read; remove it, or in saved edits write it as a JSON escape" $.name .) }}
  {{- end }}
  settings: {{- $settings | nindent 4 }}
{{- end -}}
