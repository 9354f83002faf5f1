{{/*
CEL for matchConditions. The API server evaluates it, so what it leaves out does not depend on the
policy server. An absent field is an error in CEL, and an error fails closed: hence every has().
*/}}

{{- define "operator-guard.cel.name" -}}
(has(object.metadata.name) ? object.metadata.name : has(object.metadata.generateName) ? object.metadata.generateName : "")
{{- end -}}

{{- define "operator-guard.cel.namespace" -}}
(has(request.namespace) ? request.namespace : "")
{{- end -}}

{{/* Globs → a call that tests them. A JSON string is a CEL string, so the globs stay text. */}}
{{- define "operator-guard.cel.matches" -}}
matches({{ include "operator-guard.regex" . | toJson }})
{{- end -}}

{{/* A kind of the core group → whether the request is for it. */}}
{{- define "operator-guard.cel.is" -}}
(request.kind.group == "" && request.kind.kind == {{ toJson . }})
{{- end -}}

{{/* Whether a ConfigMap is a CA bundle or a leader's lock. */}}
{{- define "operator-guard.cel.isPlatforms" -}}
({{ include "operator-guard.cel.name" . }} in ["kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"] || (has(object.metadata.annotations) && "control-plane.alpha.kubernetes.io/leader" in object.metadata.annotations))
{{- end -}}

{{/* Whether a Secret is Helm's record of a release, which may be too large for the policy server, or a token. */}}
{{- define "operator-guard.cel.isPlatformsSecret" -}}
(has(object.type) && object.type in ["helm.sh/release.v1", "kubernetes.io/service-account-token"])
{{- end -}}

{{/* Labels → whether the sent object has them all, or the stored one does. A CREATE has no stored one. */}}
{{- define "operator-guard.cel.hasLabels" -}}
{{- $terms := list -}}
{{- range $key, $value := . -}}
{{- $terms = append $terms (printf "%[1]s in it.metadata.labels && it.metadata.labels[%[1]s] == %[2]s" (toJson $key) (toJson $value)) -}}
{{- end -}}
[object, oldObject].exists(it, it != null && has(it.metadata.labels) && {{ join " && " $terms }})
{{- end -}}

{{/*
Guards → whether one of them covers the object. Without an exact name, a guard never draws in the
platform's own ConfigMaps and Secrets, nor kube-system unless it lists it.
*/}}
{{- define "operator-guard.cel.isGuarded" -}}
{{- $namespace := include "operator-guard.cel.namespace" . -}}
{{- $guards := list -}}
{{- range . -}}
{{- $terms := list (printf "%s.%s" (include "operator-guard.cel.name" .) (include "operator-guard.cel.matches" (list .name))) -}}
{{- with .namespaces }}{{ $terms = append $terms (printf "%s.%s" $namespace (include "operator-guard.cel.matches" .)) }}{{ end -}}
{{- with .labels }}{{ $terms = append $terms (include "operator-guard.cel.hasLabels" .) }}{{ end -}}
{{- if contains "*" .name -}}
{{- if include "operator-guard.isConfigMap" .kind -}}
{{- $terms = append $terms (printf "!%s" (include "operator-guard.cel.isPlatforms" .)) -}}
{{- else if include "operator-guard.isSecret" .kind -}}
{{- $terms = append $terms (printf "!%s" (include "operator-guard.cel.isPlatformsSecret" .)) -}}
{{- end -}}
{{- if not (has "kube-system" .namespaces) -}}
{{- $terms = append $terms (printf `%s != "kube-system"` $namespace) -}}
{{- end -}}
{{- end -}}
{{- $guards = append $guards (printf "(%s)" (join " && " $terms)) -}}
{{- end -}}
{{- join " || " $guards | default "false" -}}
{{- end -}}

{{/* Whether `labels.exempt` covers the request. */}}
{{- define "operator-guard.cel.isExempt" -}}
{{- $exempt := .Values.labels.exempt | default dict -}}
{{- $namespaces := include "operator-guard.exemptNamespaces" . | fromJsonArray -}}
{{- $terms := list (printf "(has(request.namespace) && request.namespace.%s)" (include "operator-guard.cel.matches" $namespaces)) -}}
{{- with $exempt.users -}}
{{- $terms = append $terms (printf "(has(request.userInfo.username) && request.userInfo.username.%s)" (include "operator-guard.cel.matches" .)) -}}
{{- end -}}
{{- with $exempt.groups -}}
{{- $terms = append $terms (printf "(has(request.userInfo.groups) && request.userInfo.groups.exists(name, name.%s))" (include "operator-guard.cel.matches" .)) -}}
{{- end -}}
{{- join " || " $terms -}}
{{- end -}}

{{/* Whether some prerequisite could match. Most Pods have a controller, and are left out here. */}}
{{- define "operator-guard.cel.hasPrerequisites" -}}
{{- $entries := list -}}
{{- range compact .Values.prerequisites -}}
{{- $term := "(!has(object.metadata.ownerReferences) || !object.metadata.ownerReferences.exists(owner, has(owner.controller) && owner.controller))" -}}
{{- with include "operator-guard.texts" (.match).kinds | fromJsonArray }}{{ $term = printf "request.kind.kind.%s" (include "operator-guard.cel.matches" .) }}{{ end -}}
{{- with include "operator-guard.texts" (.match).namespaces | fromJsonArray -}}
{{- $term = printf "%s && %s.%s" $term (include "operator-guard.cel.namespace" .) (include "operator-guard.cel.matches" .) -}}
{{- end -}}
{{- $entries = append $entries (printf "(%s)" $term) -}}
{{- end -}}
{{- join " || " (uniq $entries) -}}
{{- end -}}
