{{/*
Lists of kinds, and the rules and grants that follow from them.
*/}}

{{/* (list $ kinds) → each kind with its group, version and resource. */}}
{{- define "operator-guard.resolve" -}}
{{- $plurals := (first .).Values.plurals | default dict -}}
{{- $resolved := list -}}
{{- range last . -}}
{{- $guess := printf "%ss" (lower .kind) -}}
{{- $guess = regexReplaceAll "(s|x|z|ch|sh)s$" $guess "${1}es" -}}
{{- $guess = regexReplaceAll "([^aeiou])ys$" $guess "${1}ies" -}}
{{- $parts := splitList "/" (toString .apiVersion) -}}
{{- $resolved = append $resolved (dict
  "apiVersion" (toString .apiVersion)
  "kind" .kind
  "group" (initial $parts | join "")
  "version" (last $parts)
  "resource" (.resource | default (get $plurals .kind) | default $guess)) -}}
{{- end -}}
{{- toJson (uniq $resolved) -}}
{{- end -}}

{{- define "operator-guard.ownerKinds" -}}
{{- include "operator-guard.resolve" (list . (concat .Values.ownerKinds (.Values.extraOwnerKinds | default list))) -}}
{{- end -}}

{{/* What the label instances are sent. */}}
{{- define "operator-guard.labelledKinds" -}}
{{- $owners := include "operator-guard.ownerKinds" . | fromJsonArray -}}
{{- include "operator-guard.resolve" (list . (concat $owners (.Values.labelledKinds | default list))) -}}
{{- end -}}

{{/* What `labels.inherit` reads. */}}
{{- define "operator-guard.sourceKinds" -}}
{{- $kinds := list -}}
{{- if include "operator-guard.checksLabels" . -}}
{{- $inherit := .Values.labels.inherit | default list -}}
{{- if has "owner" $inherit }}{{ $kinds = include "operator-guard.ownerKinds" . | fromJsonArray }}{{ end -}}
{{- if has "namespace" $inherit }}{{ $kinds = append $kinds (dict "apiVersion" "v1" "kind" "Namespace") }}{{ end -}}
{{- end -}}
{{- include "operator-guard.resolve" (list . $kinds) -}}
{{- end -}}

{{/* What the prerequisites' instance is sent: the kinds that an entry can match. */}}
{{- define "operator-guard.matchedKinds" -}}
{{- $workloads := append (include "operator-guard.ownerKinds" . | fromJsonArray) (dict "apiVersion" "serving.kserve.io/v1beta1" "kind" "InferenceService") -}}
{{- $known := concat $workloads (.Values.labelledKinds | default list) -}}
{{- $matched := list -}}
{{- range $index, $entry := .Values.prerequisites -}}
{{- if $entry -}}
{{- range compact (($entry.match).kinds | default list) -}}
{{- $regex := include "operator-guard.regex" (list .) -}}
{{- $before := len $matched -}}
{{- range $known }}{{ if regexMatch $regex .kind }}{{ $matched = append $matched . }}{{ end }}{{ end -}}
{{- if eq $before (len $matched) -}}
{{- fail (printf "prerequisites[%d].match.kinds: the chart does not know %q; add it to extraOwnerKinds" $index .) -}}
{{- end -}}
{{- else -}}
{{- $matched = concat $matched $workloads -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- include "operator-guard.resolve" (list . $matched) -}}
{{- end -}}

{{/* (list $ entry) → the kinds that its `references` read. */}}
{{- define "operator-guard.referenceKinds" -}}
{{- $kinds := list -}}
{{- range compact ((last .).references | default list) -}}
{{- $kinds = append $kinds (dict "apiVersion" "v1" "kind" (title . | trimSuffix "s")) -}}
{{- end -}}
{{- include "operator-guard.resolve" (list (first .) $kinds) -}}
{{- end -}}

{{/* Resolved kinds → webhook rules. No subresource and no DELETE is ever sent. */}}
{{- define "operator-guard.rules" -}}
{{- $byApiVersion := dict -}}
{{- range . -}}
{{- $rule := get $byApiVersion .apiVersion | default (dict "apiGroups" (list .group) "apiVersions" (list .version) "resources" list "operations" (list "CREATE" "UPDATE")) -}}
{{- $_ := set $byApiVersion .apiVersion (set $rule "resources" (append $rule.resources .resource | uniq)) -}}
{{- end -}}
{{- $rules := list -}}
{{- range $byApiVersion }}{{ $rules = append $rules . }}{{ end -}}
{{- toJson $rules -}}
{{- end -}}

{{/* Resolved kinds → RBAC rules that allow `get` and nothing else. */}}
{{- define "operator-guard.getRules" -}}
{{- $byGroup := dict -}}
{{- range . -}}
{{- $_ := set $byGroup .group (append (get $byGroup .group | default list) .resource | uniq) -}}
{{- end -}}
{{- $rules := list -}}
{{- range $group, $resources := $byGroup -}}
{{- $rules = append $rules (dict "apiGroups" (list $group) "resources" $resources "verbs" (list "get")) -}}
{{- end -}}
{{- toJson $rules -}}
{{- end -}}
