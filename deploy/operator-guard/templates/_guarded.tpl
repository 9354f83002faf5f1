{{/*
CEL that tells whether guards cover an object. It never looks at what a write changes, since any field,
label or annotation may be an edit or a command.
*/}}

{{/* (list variable globs) → whether one of the globs matches that variable. */}}
{{- define "operator-guard.cel.isAmong" -}}
{{- if contains "*" (join "" (last .)) -}}
{{ first . }}.{{ include "operator-guard.cel.matches" (last .) }}
{{- else -}}
{{ first . }} in {{ toJson (last .) }}
{{- end -}}
{{- end -}}

{{/*
Labels → whether the sent object has them all, or the stored one does. So the policy also sees a write
that takes one off. A CREATE has no stored object.
*/}}
{{- define "operator-guard.cel.hasLabels" -}}
{{- $terms := list -}}
{{- range $key, $value := . -}}
{{- $terms = append $terms (printf "%[1]s in it.metadata.labels && it.metadata.labels[%[1]s] == %[2]s" (toJson $key) (toJson $value)) -}}
{{- end -}}
[object, oldObject].exists(it, it != null && has(it.metadata.labels) && {{ join " && " $terms }})
{{- end -}}

{{/*
Guards → whether one of them selects the object, whose name and namespace are in `name` and `ns`.
An expression's length is limited, so guards that differ only in their names share one term.
*/}}
{{- define "operator-guard.cel.isSelected" -}}
{{- $namesBySelector := dict -}}
{{- range . -}}
  {{- $selector := list -}}
  {{- with .namespaces }}{{ $selector = append $selector (include "operator-guard.cel.isAmong" (list "ns" .)) }}{{ end -}}
  {{- if and (contains "*" .name) (not (has "kube-system" .namespaces)) }}{{ $selector = append $selector `ns != "kube-system"` }}{{ end -}}
  {{- with .labels }}{{ $selector = append $selector (include "operator-guard.cel.hasLabels" .) }}{{ end -}}
  {{- $selector = join " && " $selector -}}
  {{- $_ := set $namesBySelector $selector (append (get $namesBySelector $selector | default list) .name) -}}
{{- end -}}
{{- $terms := list -}}
{{- range $selector, $names := $namesBySelector -}}
  {{- $terms = append $terms (list (include "operator-guard.cel.isAmong" (list "name" $names)) $selector | compact | join " && ") -}}
{{- end -}}
{{- join " ||\n" $terms | default "false" -}}
{{- end -}}

{{/*
Guards of one kind → whether one of them covers the object. Without an exact name, a guard never draws
in the platform's own ConfigMaps and Secrets, nor kube-system unless it lists it.
*/}}
{{- define "operator-guard.cel.isGuarded" -}}
{{- $byName := list -}}
{{- $byGlob := list -}}
{{- range . -}}
  {{- if contains "*" .name }}{{ $byGlob = append $byGlob . }}{{ else }}{{ $byName = append $byName . }}{{ end -}}
{{- end -}}
{{- $terms := list -}}
{{- with $byName }}{{ $terms = append $terms (include "operator-guard.cel.isSelected" .) }}{{ end -}}
{{- with $byGlob -}}
  {{- $term := printf "(%s)" (include "operator-guard.cel.isSelected" .) -}}
  {{- if include "operator-guard.isConfigMap" (first .).kind -}}
    {{- $term = printf "%s &&\n!%s" $term (include "operator-guard.cel.isPlatforms" .) -}}
  {{- else if include "operator-guard.isSecret" (first .).kind -}}
    {{- $term = printf "%s &&\n!%s" $term (include "operator-guard.cel.isPlatformsSecret" .) -}}
  {{- end -}}
  {{- $terms = append $terms $term -}}
{{- end -}}
{{- if $terms -}}
{{- /* CEL has no variables, but a list of one item gives its item a name. */ -}}
[{{ include "operator-guard.cel.name" . }}].exists(name,
[{{ include "operator-guard.cel.namespace" . }}].exists(ns,
{{ join " ||\n" $terms }}))
{{- else -}}
false
{{- end -}}
{{- end -}}

{{/* Whether the stored or the sent object has a record or a command. */}}
{{- define "operator-guard.cel.hasOurAnnotation" -}}
[object, oldObject].exists(it, it != null && has(it.metadata.annotations) && it.metadata.annotations.exists(key, key.startsWith("operator-guard/")))
{{- end -}}

{{/*
Whether the request is within the policy server's 2 MiB, less 16 KiB for what surrounds the objects.
`format` prints them much as JSON does, but the API server spends six bytes on each <, > and &. Only a
size that leaves doubt is counted exactly, which keeps a large object within CEL's cost limit.
*/}}
{{- define "operator-guard.cel.fits" -}}
{{- $limit := sub (mul 2048 1024) (mul 16 1024) -}}
["%s".format([[object, oldObject]])].all(text, size(text) <= {{ div $limit 6 }} ||
size(text) <= {{ $limit }} && size(bytes(text)) + 5 * size(text.findAll("[<>&]")) <= {{ $limit }})
{{- end -}}

{{/*
(list $ guards) → whether the policy is sent the request. A glob or a label may draw in an object that
is too large for the policy server, which would refuse every update. So that one is left out while it
has nothing to lose, which is no record, command or pin. `format` needs Kubernetes 1.30.
*/}}
{{- define "operator-guard.cel.isSent" -}}
{{- $canMeasure := semverCompare ">=1.30.0-0" (first .).Capabilities.KubeVersion.Version -}}
{{- $always := list -}}
{{- $ifItFits := list -}}
{{- range last . -}}
  {{- if and $canMeasure (or (contains "*" .name) .labels) (not .settings.pins) -}}
    {{- $ifItFits = append $ifItFits . -}}
  {{- else -}}
    {{- $always = append $always . -}}
  {{- end -}}
{{- end -}}
{{- $terms := list -}}
{{- with $always }}{{ $terms = append $terms (include "operator-guard.cel.isGuarded" .) }}{{ end -}}
{{- with $ifItFits -}}
  {{- $terms = append $terms (printf "%s && (\n%s ||\n%s)"
    (include "operator-guard.cel.isGuarded" .)
    (include "operator-guard.cel.hasOurAnnotation" .)
    (include "operator-guard.cel.fits" .)) -}}
{{- end -}}
{{- $expression := join " ||\n" $terms -}}
{{- /* The API server takes 100,000 characters, and the label instances add some to the same terms. */ -}}
{{- if gt (len $expression) 98000 -}}
  {{- fail (printf "the %d guards for the kind %s make a match condition of %d characters, and the API server takes about 98000; replace some by a glob, matchLabels or optIn, or move some to a second release of this chart" (len (last .)) (first (last .)).kind.kind (len $expression)) -}}
{{- end -}}
{{- $expression -}}
{{- end -}}
