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

{{/* Whether one of Kubernetes' own workload controllers makes the request. */}}
{{- define "operator-guard.cel.isByKubernetes" -}}
(has(request.userInfo.username) && request.userInfo.username in {{ (.Files.Get "constants.json" | fromJson).controllers | toJson }})
{{- end -}}

{{/* (list $ section) → whether its `exempt` covers the request. */}}
{{- define "operator-guard.cel.isExempt" -}}
{{- $exempt := (get (first .).Values (last .)).exempt | default dict -}}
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
