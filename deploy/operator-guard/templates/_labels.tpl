{{/*
Reading `labels` and `annotations`, and the values that narrow where they and prerequisites are checked.
A helper that says (list $ section) takes the name of either.
*/}}

{{/* (list $ section) → its required and constrained rules, each as a map with a text for `key` and its place in `at`. */}}
{{- define "operator-guard.labelRules" -}}
{{- $section := last . -}}
{{- $rules := list -}}
{{- range $list := list "required" "constrained" -}}
{{- range $index, $rule := get (get (first $).Values $section | default dict) $list | default list -}}
{{- if not (kindIs "invalid" $rule) -}}
{{- $rule = kindIs "map" $rule | ternary (deepCopy $rule) (dict "key" $rule) -}}
{{- $_ := set $rule "key" (include "operator-guard.text" $rule.key) -}}
{{- $_ := set $rule "kinds" (include "operator-guard.texts" $rule.kinds | fromJsonArray) -}}
{{- $rules = append $rules (set $rule "at" (printf "%s.%s[%d]" $section $list $index)) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- toJson $rules -}}
{{- end -}}

{{/* (list $ section) → its denied keys. */}}
{{- define "operator-guard.deniedKeys" -}}
{{- include "operator-guard.texts" (get (first .).Values (last .) | default dict).denied -}}
{{- end -}}

{{/* The names of the sections that have a rule. */}}
{{- define "operator-guard.labelSections" -}}
{{- $sections := list -}}
{{- range list "labels" "annotations" -}}
{{- if or (include "operator-guard.labelRules" (list $ .) | fromJsonArray) (include "operator-guard.deniedKeys" (list $ .) | fromJsonArray) -}}
{{- $sections = append $sections . -}}
{{- end -}}
{{- end -}}
{{- toJson $sections -}}
{{- end -}}

{{/*
(list $ section) → its settings. The webhooks change only after the policy server has, so for a moment
new rules meet all that the old ones were sent. Hence the settings too say which kinds and namespaces are meant.
*/}}
{{- define "operator-guard.labelSettings" -}}
{{- $values := (first .).Values -}}
{{- $settings := deepCopy (get $values (last .)) -}}
{{- $kinds := list -}}
{{- range concat ($values.labelledKinds | default list) ($values.extraOwnerKinds | default list) }}{{ $kinds = append $kinds .kind }}{{ end -}}
{{- range $values.ownerKinds -}}
{{- if not (regexMatch `^(v1|apps/.*|batch/.*|ray\.io/.*)$` .apiVersion) }}{{ $kinds = append $kinds .kind }}{{ end -}}
{{- end -}}
{{- $_ := set $settings "labelledKinds" (uniq $kinds) -}}
{{- with include "operator-guard.texts" $values.extraSkipNamespaces | fromJsonArray -}}
{{- $spared := concat (include "operator-guard.exemptNamespaces" $ | fromJsonArray) . -}}
{{- $_ := set $settings "exempt" (set ($settings.exempt | default dict) "namespaces" (uniq $spared)) -}}
{{- end -}}
{{- toJson $settings -}}
{{- end -}}

{{/* (list $ section) → not empty where a new object can get a value from the policy. */}}
{{- define "operator-guard.addsValues" -}}
{{- if include "operator-guard.sourceKinds" . | fromJsonArray }}yes{{ end -}}
{{- range include "operator-guard.labelRules" . | fromJsonArray }}{{ if not (kindIs "invalid" .default) }}yes{{ end }}{{ end -}}
{{- end -}}

{{/* (list $ section) → Fail or Ignore. An outage need not stop what the rules would let through anyway. */}}
{{- define "operator-guard.labelsFailurePolicy" -}}
{{- $values := (first .).Values -}}
{{- $action := (get $values (last .)).action | default "deny" -}}
{{- $actions := list -}}
{{- range include "operator-guard.labelRules" . | fromJsonArray }}{{ $actions = append $actions (.action | default $action) }}{{ end -}}
{{- if include "operator-guard.deniedKeys" . | fromJsonArray }}{{ $actions = append $actions $action }}{{ end -}}
{{- get $values.failurePolicy (last .) | default (and (has "deny" $actions) (eq $values.mode "protect") | ternary "Fail" "Ignore") -}}
{{- end -}}

{{/* (list $ section) → the globs in its `exempt.namespaces`. */}}
{{- define "operator-guard.exemptNamespaces" -}}
{{- $namespaces := ((get (first .).Values (last .)).exempt).namespaces -}}
{{- include "operator-guard.texts" (kindIs "invalid" $namespaces | ternary ((first .).Files.Get "constants.json" | fromJson).exemptNamespaces $namespaces) -}}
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
