{{/*
What the policy server may read. Helm changes RBAC at once, while the old settings go on serving
until Kubewarden has rolled the policy server. So a grant that they need stays for one more upgrade.
*/}}

{{/* (list $ part) → the spec of that instance as it is installed. `helm template` finds none. */}}
{{- define "operator-guard.installed" -}}
{{- $policy := dict -}}
{{- if (first .).Release.IsUpgrade -}}
{{- $policy = lookup "policies.kubewarden.io/v1" "ClusterAdmissionPolicy" "" (include "operator-guard.instanceName" .) -}}
{{- end -}}
{{- toJson ($policy.spec | default dict) -}}
{{- end -}}

{{/*
The rules for `labels` and `annotations`. With any source, both owners and namespaces are granted, so
that a change from one to the other is safe under `helm template` too.
*/}}
{{- define "operator-guard.labelGrants" -}}
{{- $owners := include "operator-guard.ownerKinds" . | fromJsonArray -}}
{{- $kinds := list -}}
{{- $policies := list -}}
{{- $sections := include "operator-guard.labelSections" . | fromJsonArray -}}
{{- range $section := list "labels" "annotations" -}}
{{- $of := list $ $section -}}
{{- $readsPolicy := and (has $section $sections) (include "operator-guard.addsValues" $of) -}}
{{- if and (has $section $sections) (include "operator-guard.sourceKinds" $of | fromJsonArray) -}}
{{- $kinds = concat $kinds $owners (list (dict "apiVersion" "v1" "kind" "Namespace")) -}}
{{- end -}}
{{- range (include "operator-guard.installed" (list $ (printf "%s-validating" $section)) | fromJson).contextAwareResources -}}
{{- if eq .kind "ClusterAdmissionPolicy" }}{{ $readsPolicy = true }}{{ else if not (include "operator-guard.isSecret" (include "operator-guard.resolve" (list $ (list .)) | fromJsonArray | first)) }}{{ $kinds = append $kinds . }}{{ end -}}
{{- end -}}
{{- if $readsPolicy }}{{ $policies = append $policies (include "operator-guard.instanceName" (list $ (printf "%s-mutating" $section))) }}{{ end -}}
{{- end -}}
{{- $rules := include "operator-guard.grants" (list (include "operator-guard.resolve" (list . $kinds) | fromJsonArray) "get") | fromJsonArray -}}
{{- with $policies -}}
{{- $rules = append $rules (dict "apiGroups" (list "policies.kubewarden.io") "resources" (list "clusteradmissionpolicies") "resourceNames" . "verbs" (list "get")) -}}
{{- end -}}
{{- toJson $rules -}}
{{- end -}}

{{/*
(list $ entry) → what a prerequisite needs, as a list of {namespace, rule}. The empty namespace stands
for the whole cluster. A reference can have any name, so it is narrowed by namespace where the entry allows.
*/}}
{{- define "operator-guard.prerequisiteGrants" -}}
{{- $root := first . -}}
{{- $entry := last . -}}
{{- $namespaces := include "operator-guard.globs" ($entry.match).namespaces | fromJsonArray -}}
{{- if contains "*" (join "" $namespaces) }}{{ $namespaces = list "" }}{{ end -}}
{{- $grants := list -}}
{{- range $rule := include "operator-guard.grants" (list (include "operator-guard.referenceKinds" . | fromJsonArray) "get") | fromJsonArray -}}
{{- /* Of these kinds, only the core group's have namespaces. */ -}}
{{- range has "" $rule.apiGroups | ternary $namespaces (list "") }}{{ $grants = append $grants (dict "namespace" . "rule" $rule) }}{{ end -}}
{{- end -}}
{{- range $resource := compact ($entry.resources | default list) -}}
{{- $kinds := include "operator-guard.resolve" (list $root (list .)) | fromJsonArray -}}
{{- $rule := include "operator-guard.grants" (list $kinds "get") | fromJsonArray | first -}}
{{- $_ := set $rule "resourceNames" (list (include "operator-guard.text" .name)) -}}
{{- $homes := list "" -}}
{{- if include "operator-guard.isSecret" (first $kinds) }}{{ $homes = include "operator-guard.texts" (list .namespace) | fromJsonArray | default $namespaces }}{{ end -}}
{{- range $homes }}{{ $grants = append $grants (dict "namespace" . "rule" $rule) }}{{ end -}}
{{- end -}}
{{- if compact ($entry.permissions | default list) -}}
{{- $rule := dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create") -}}
{{- $grants = append $grants (dict "namespace" "" "rule" $rule) -}}
{{- end -}}
{{- toJson $grants -}}
{{- end -}}

{{/* One of those grants → not empty where it is for Secrets in every namespace. */}}
{{- define "operator-guard.opensAllSecrets" -}}
{{- if and (not .namespace) (has "" .rule.apiGroups) (has "secrets" .rule.resources) }}yes{{ end -}}
{{- end -}}
