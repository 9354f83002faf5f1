{{/*
Reading the guards: guards, configMaps, objects and optIn.
*/}}

{{/*
The guards in force, in the order in which the policy tries them. Each is a dict:
  at          where the values have it, for messages
  kind        its resolved kind
  name        its glob, as a text
  namespaces  its globs, as texts; none stands for all
  labels      its matchLabels, with texts for values
  settings    what the policy is given
A guard is left out if an earlier value has one for the same objects.
*/}}
{{- define "operator-guard.guards" -}}
{{- $guards := list -}}
{{- $sourceOf := dict -}}
{{- range include "operator-guard.writtenGuards" . | fromJsonArray -}}
{{- $objects := include "operator-guard.guardIdentity" (list . (.namespaces | uniq | sortAlpha)) -}}
{{- if eq .source (get $sourceOf $objects | default .source) -}}
{{- $_ := set $sourceOf $objects .source -}}
{{- $guards = append $guards . -}}
{{- end -}}
{{- end -}}
{{- toJson $guards -}}
{{- end -}}

{{/* The same with those that are left out, and each with the name of its value in `source`. */}}
{{- define "operator-guard.writtenGuards" -}}
{{- $guards := list -}}
{{- range $source := list "guards" "configMaps" "objects" "optIn" -}}
  {{- range $place, $written := get $.Values $source | default list -}}
    {{- if $written -}}
      {{- $at := printf (kindIs "string" $place | ternary "%s[%q]" "%s[%d]") $source $place -}}
      {{- $kind := merge (pick $written "apiVersion" "kind") (dict "apiVersion" "v1" "kind" "ConfigMap") -}}
      {{- $kind = include "operator-guard.resolve" (list $ (list $kind)) | fromJsonArray | first -}}
      {{- $settings := include "operator-guard.isConfigMap" $kind | empty | ternary (omit $written) (omit $written "apiVersion" "kind") -}}
      {{- if eq $source "optIn" -}}
        {{- $_ := set $settings "matchLabels" (set (omit ($written.matchLabels | default dict)) "operator-guard/enabled" "true") -}}
      {{- end -}}
      {{- $labels := dict -}}
      {{- range $key, $value := $settings.matchLabels -}}
        {{- range include "operator-guard.texts" (list $value) | fromJsonArray }}{{ $_ := set $labels $key . }}{{ end -}}
      {{- end -}}
      {{- $guards = append $guards (dict
        "source" $source
        "at" $at
        "kind" $kind
        "name" (include "operator-guard.globs" (list $written.name) | fromJsonArray | first)
        "namespaces" (include "operator-guard.texts" $written.namespaces | fromJsonArray)
        "labels" $labels
        "settings" $settings) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $guards -}}
{{- end -}}

{{/* (list guard namespaces) → a text that is the same for two of which the policy would refuse one as a duplicate. */}}
{{- define "operator-guard.guardIdentity" -}}
{{- $guard := first . -}}
{{- toJson (list $guard.kind.group $guard.kind.kind $guard.name (last . | default (list "*")) $guard.labels) -}}
{{- end -}}

{{/* A pin's path → one spelling of it, with a slash at its end. To the policy, `a/~*b` and `/a/*b` are the same. */}}
{{- define "operator-guard.pinnedPlace" -}}
{{- regexReplaceAll "~0(order=|comment|metadata)" (trimPrefix "/" .) "~${1}" | replace "~*" "*" | replace "\x1f" "~+" }}/
{{- end -}}

{{/* A resolved kind → not empty where it is the one in the name. */}}
{{- define "operator-guard.isConfigMap" }}{{ if and (eq .group "") (eq .kind "ConfigMap") }}yes{{ end }}{{ end -}}
{{- define "operator-guard.isSecret" }}{{ if and (eq .group "") (eq .kind "Secret") }}yes{{ end }}{{ end -}}

{{- define "operator-guard.configMapGuards" -}}
{{- $guards := list -}}
{{- range include "operator-guard.guards" . | fromJsonArray -}}
{{- if include "operator-guard.isConfigMap" .kind }}{{ $guards = append $guards . }}{{ end -}}
{{- end -}}
{{- toJson $guards -}}
{{- end -}}

{{/* The guarded kinds other than ConfigMap. */}}
{{- define "operator-guard.guardedKinds" -}}
{{- $kinds := list -}}
{{- range include "operator-guard.guards" . | fromJsonArray -}}
{{- if not (include "operator-guard.isConfigMap" .kind) }}{{ $kinds = append $kinds .kind }}{{ end -}}
{{- end -}}
{{- toJson (uniq $kinds) -}}
{{- end -}}

{{/* (list $ kind) → not empty where that guarded kind is audited. The scanner would have to read every Secret. */}}
{{- define "operator-guard.auditsGuardedKind" -}}
{{- if not (include "operator-guard.isSecret" (last .)) }}{{ include "operator-guard.isAudited" (list (first .) "objects") }}{{ end -}}
{{- end -}}

{{/*
(list $ guards of one kind) → the selectors and the condition of their instance. The condition is exact. The
selectors say what they can of the same, because the audit scanner honours them and Kubewarden never
drops them: the namespaces, if every guard lists its own without a glob, and the labels that all ask for.
*/}}
{{- define "operator-guard.guardedScope" -}}
{{- $namespaces := list -}}
{{- $labels := omit (first (last .)).labels -}}
{{- range $guard := last . -}}
{{- $namespaces = concat $namespaces (.namespaces | default (list "*")) -}}
{{- range $key, $value := $labels -}}
{{- if not (and (hasKey $guard.labels $key) (eq $value (get $guard.labels $key))) }}{{ $labels = omit $labels $key }}{{ end -}}
{{- end -}}
{{- end -}}
{{- $scope := dict "namespaces" list "conditions" (dict "guarded" (include "operator-guard.cel.isSent" .)) -}}
{{- /* A glob is no label value, and neither is a name that no namespace can have. */ -}}
{{- if regexMatch "^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])? )+$" (printf "%s " (join " " $namespaces)) -}}
{{- $_ := set $scope "namespaces" (list (dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" (uniq $namespaces))) -}}
{{- end -}}
{{- with $labels }}{{ $_ := set $scope "objectSelector" (dict "matchLabels" .) }}{{ end -}}
{{- toJson $scope -}}
{{- end -}}

{{/* A resolved kind → not empty where a policy server cannot start or be repaired without writes to it. */}}
{{- define "operator-guard.isNeededToStart" -}}
{{- $needed := list "pods" "nodes" "endpoints" "endpointslices.discovery.k8s.io" "leases.coordination.k8s.io" "controllerrevisions.apps" "replicasets.apps" -}}
{{- if or (has .fullName $needed) (eq .group "policies.kubewarden.io") }}yes{{ end -}}
{{- end -}}
