{{/*
The kinds that each section is sent, and those that it reads.
*/}}

{{/* (list $ kinds) → each kind with its group, version, resource and fullName, such as jobs.batch. */}}
{{- define "operator-guard.resolve" -}}
{{- $plurals := (first .).Values.plurals | default dict -}}
{{- $resolved := list -}}
{{- range last . -}}
{{- $guess := printf "%ss" (lower .kind) -}}
{{- $guess = regexReplaceAll "(s|x|z|ch|sh)s$" $guess "${1}es" -}}
{{- $guess = regexReplaceAll "([^aeiou])ys$" $guess "${1}ies" -}}
{{- $parts := splitList "/" (toString .apiVersion) -}}
{{- $group := initial $parts | join "" -}}
{{- $resource := .resource | default (get $plurals .kind) | default $guess -}}
{{- $resolved = append $resolved (dict
  "apiVersion" (toString .apiVersion)
  "kind" .kind
  "group" $group
  "version" (last $parts)
  "resource" $resource
  "fullName" (list $resource $group | compact | join ".")) -}}
{{- end -}}
{{- toJson (uniq $resolved) -}}
{{- end -}}

{{- define "operator-guard.ownerKinds" -}}
{{- $kinds := concat .Values.ownerKinds (.Values.extraOwnerKinds | default list) -}}
{{- $integrations := .Files.Get "integrations.yaml" | fromYaml -}}
{{- range .Values.integrations }}{{ $kinds = concat $kinds (get $integrations .) }}{{ end -}}
{{- $kinds = include "operator-guard.resolve" (list . $kinds) | fromJsonArray -}}
{{- range $kinds -}}
{{- if include "operator-guard.isSecret" . }}{{ fail "extraOwnerKinds: the policy server could then read every Secret; move Secret to labelledKinds" }}{{ end -}}
{{- end -}}
{{- toJson $kinds -}}
{{- end -}}

{{/* (list $ section) → the kinds that its instances are sent. */}}
{{- define "operator-guard.labelledKinds" -}}
{{- $root := first . -}}
{{- $owners := include "operator-guard.ownerKinds" $root | fromJsonArray -}}
{{- $general := concat $owners ($root.Values.labelledKinds | default list) -}}
{{- $known := $general -}}
{{- range $apiVersion, $names := $root.Files.Get "kinds.yaml" | fromYaml -}}
{{- range $names }}{{ $known = append $known (dict "apiVersion" $apiVersion "kind" .) }}{{ end -}}
{{- end -}}
{{- /* A rule for one of these is checked in the templates of the workloads that make it. */ -}}
{{- $makers := dict "Pod" ".*" "Job" "^CronJob$" "PersistentVolumeClaim" "^StatefulSet$" -}}
{{- $kinds := empty (include "operator-guard.deniedKeys" . | fromJsonArray) | ternary (list) $general -}}
{{- range $rule := include "operator-guard.labelRules" . | fromJsonArray -}}
{{- range $rule.kinds -}}
{{- $regex := include "operator-guard.regex" (list .) -}}
{{- $before := len $kinds -}}
{{- range $known }}{{ if regexMatch $regex .kind }}{{ $kinds = append $kinds . }}{{ end }}{{ end -}}
{{- if eq $before (len $kinds) -}}
{{- fail (printf "%s.kinds: the chart does not know %q; add it to labelledKinds or extraOwnerKinds, or its project to integrations" $rule.at .) -}}
{{- end -}}
{{- range $made, $maker := $makers -}}
{{- if regexMatch $regex $made }}{{ range $owners }}{{ if regexMatch $maker .kind }}{{ $kinds = append $kinds . }}{{ end }}{{ end }}{{ end -}}
{{- end -}}
{{- else -}}
{{- $kinds = concat $kinds $general -}}
{{- end -}}
{{- $kinds = uniq $kinds -}}
{{- end -}}
{{- include "operator-guard.resolve" (list $root $kinds) -}}
{{- end -}}

{{/* (list $ section) → the kinds that its sources and `namespaceLabels` read. */}}
{{- define "operator-guard.sourceKinds" -}}
{{- $root := first . -}}
{{- $sources := (get $root.Values (last .)).inherit | default list -}}
{{- range include "operator-guard.labelRules" . | fromJsonArray -}}
{{- $sources = concat $sources (.from | default list) -}}
{{- if .namespaceLabels }}{{ $sources = append $sources "namespace" }}{{ end -}}
{{- end -}}
{{- $kinds := list -}}
{{- range compact $sources | uniq -}}
{{- if or (has (toString .) (list "owner" "ownerName")) (and (kindIs "map" .) (not (kindIs "invalid" .ownerLabel))) -}}
{{- $kinds = concat $kinds (include "operator-guard.ownerKinds" $root | fromJsonArray) -}}
{{- else -}}
{{- $kinds = append $kinds (dict "apiVersion" "v1" "kind" "Namespace") -}}
{{- end -}}
{{- end -}}
{{- include "operator-guard.resolve" (list $root $kinds) -}}
{{- end -}}

{{/* What the prerequisites' instance is sent: the kinds that an entry can match. */}}
{{- define "operator-guard.matchedKinds" -}}
{{- $workloads := append (include "operator-guard.ownerKinds" . | fromJsonArray) (dict "apiVersion" "serving.kserve.io/v1beta1" "kind" "InferenceService") -}}
{{- $referring := dict
  "services" (dict "apiVersion" "networking.k8s.io/v1" "kind" "Ingress")
  "storageClasses" (dict "apiVersion" "v1" "kind" "PersistentVolumeClaim") -}}
{{- $matched := list -}}
{{- range $index, $entry := .Values.prerequisites -}}
{{- if $entry -}}
{{- $byDefault := $workloads -}}
{{- range $name, $kind := $referring }}{{ if has $name ($entry.references | default list) }}{{ $byDefault = append $byDefault $kind }}{{ end }}{{ end -}}
{{- $known := concat $byDefault ($.Values.labelledKinds | default list) -}}
{{- range compact (($entry.match).kinds | default list) -}}
{{- $regex := include "operator-guard.regex" (list .) -}}
{{- $before := len $matched -}}
{{- range $known }}{{ if regexMatch $regex .kind }}{{ $matched = append $matched . }}{{ end }}{{ end -}}
{{- if eq $before (len $matched) -}}
{{- fail (printf "prerequisites[%d].match.kinds: the chart does not know %q; add it to extraOwnerKinds, or its project to integrations" $index .) -}}
{{- end -}}
{{- else -}}
{{- $matched = concat $matched $byDefault -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- include "operator-guard.resolve" (list . $matched) -}}
{{- end -}}

{{/* (list $ entry) → the kinds that its `references` read. */}}
{{- define "operator-guard.referenceKinds" -}}
{{- $core := dict
  "configMapKeys" "ConfigMap"
  "configMaps" "ConfigMap"
  "persistentVolumeClaims" "PersistentVolumeClaim"
  "secretKeys" "Secret"
  "secrets" "Secret"
  "serviceAccounts" "ServiceAccount"
  "services" "Service" -}}
{{- $kinds := list -}}
{{- range compact ((last .).references | default list) -}}
{{- if eq . "priorityClasses" -}}
{{- $kinds = append $kinds (dict "apiVersion" "scheduling.k8s.io/v1" "kind" "PriorityClass") -}}
{{- else if eq . "storageClasses" -}}
{{- $kinds = append $kinds (dict "apiVersion" "storage.k8s.io/v1" "kind" "StorageClass") -}}
{{- else -}}
{{- $kinds = append $kinds (dict "apiVersion" "v1" "kind" (get $core .)) -}}
{{- end -}}
{{- end -}}
{{- include "operator-guard.resolve" (list (first .) $kinds) -}}
{{- end -}}
