{{/*
Reading `labels`, and the values that narrow where labels and prerequisites are checked.
*/}}

{{/* The required and constrained rules, each as a map with a text for `key` and its place in `at`. */}}
{{- define "operator-guard.labelRules" -}}
{{- $rules := list -}}
{{- range $list := list "required" "constrained" -}}
{{- range $index, $rule := get ($.Values.labels | default dict) $list | default list -}}
{{- if not (kindIs "invalid" $rule) -}}
{{- $rule = kindIs "map" $rule | ternary (deepCopy $rule) (dict "key" $rule) -}}
{{- $_ := set $rule "key" (include "operator-guard.text" $rule.key) -}}
{{- $rules = append $rules (set $rule "at" (printf "labels.%s[%d]" $list $index)) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- toJson $rules -}}
{{- end -}}

{{/* Not empty where `labels` has a rule. */}}
{{- define "operator-guard.checksLabels" -}}
{{- if or (include "operator-guard.labelRules" . | fromJsonArray) (include "operator-guard.texts" (.Values.labels).denied | fromJsonArray) }}yes{{ end -}}
{{- end -}}

{{/* An outage need not stop what the rules would let through anyway. */}}
{{- define "operator-guard.labelsFailurePolicy" -}}
{{- $action := .Values.labels.action | default "deny" -}}
{{- $actions := list -}}
{{- range include "operator-guard.labelRules" . | fromJsonArray }}{{ $actions = append $actions (.action | default $action) }}{{ end -}}
{{- if include "operator-guard.texts" .Values.labels.denied | fromJsonArray }}{{ $actions = append $actions $action }}{{ end -}}
{{- .Values.failurePolicy.labels | default (and (has "deny" $actions) (eq .Values.mode "protect") | ternary "Fail" "Ignore") -}}
{{- end -}}

{{- define "operator-guard.exemptNamespaces" -}}
{{- $namespaces := (.Values.labels.exempt).namespaces -}}
{{- include "operator-guard.texts" (kindIs "invalid" $namespaces | ternary (.Files.Get "constants.json" | fromJson).exemptNamespaces $namespaces) -}}
{{- end -}}

{{- define "operator-guard.skippedNamespaces" -}}
{{- $namespaces := concat (list "kube-system") (.Values.skipNamespaces | default list) (.Values.extraSkipNamespaces | default list) -}}
{{- include "operator-guard.texts" $namespaces | fromJsonArray | uniq | toJson -}}
{{- end -}}

{{/*
The selectors of the label and prerequisite instances, and the condition for what they cannot say.
Kubewarden drops a namespaceSelector's matchLabels, so those become expressions.
*/}}
{{- define "operator-guard.checkedScope" -}}
{{- $names := list -}}
{{- $globs := list -}}
{{- range include "operator-guard.skippedNamespaces" . | fromJsonArray -}}
{{- if contains "*" . }}{{ $globs = append $globs . }}{{ else }}{{ $names = append $names . }}{{ end -}}
{{- end -}}
{{- $expressions := list (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" $names) -}}
{{- range $key, $value := (.Values.namespaceSelector).matchLabels -}}
{{- $expressions = append $expressions (dict "key" $key "operator" "In" "values" (list $value)) -}}
{{- end -}}
{{- $conditions := dict -}}
{{- with $globs -}}
{{- $_ := set $conditions "not-skipped" (printf "!%s.%s" (include "operator-guard.cel.namespace" .) (include "operator-guard.cel.matches" .)) -}}
{{- end -}}
{{- toJson (dict
  "namespaces" (concat $expressions ((.Values.namespaceSelector).matchExpressions | default list))
  "objectSelector" .Values.objectSelector
  "conditions" $conditions) -}}
{{- end -}}
