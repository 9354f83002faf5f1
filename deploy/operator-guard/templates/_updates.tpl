{{/*
CEL that tells an update which cannot make labels or prerequisites worse: scaling, orphaning, or a
finalizer that goes. Such an update must not wait for the policy server.
*/}}

{{/* The path of a field → whether the update leaves it as it was. Its parent is in both objects. */}}
{{- define "operator-guard.cel.keeps" -}}
(has(object.{{ . }}) ? has(oldObject.{{ . }}) && object.{{ . }} == oldObject.{{ . }} : !has(oldObject.{{ . }}))
{{- end -}}

{{/*
(list new old key orElse) → whether two maps differ only in how many Pods run, which includes Argo's
`shutdown`, Tekton's `status` and Flink's `state`. `key` names the loop's variable, and `orElse` excuses a field that differs.
*/}}
{{- define "operator-guard.cel.onlyScales" -}}
{{- $new := first . }}{{ $old := index . 1 }}{{ $key := index . 2 -}}
{{- $scales := printf `%s in ["replicas", "minReplicas", "maxReplicas", "instances", "scaleStrategy", "parallelism", "suspend", "shutdown", "status", "state"]` $key -}}
{{ $old }}.all({{ $key }}, {{ $scales }} || {{ $key }} in {{ $new }}) &&
{{ $new }}.all({{ $key }}, {{ $scales }} || {{ $key }} in {{ $old }} && ({{ $new }}[{{ $key }}] == {{ $old }}[{{ $key }}]{{ with last . }} ||
{{ . }}{{ end }}))
{{- end -}}

{{/*
The path of Ray's worker groups → whether each gives its Pods what it did.
CEL cannot index a list here, and a
search for each group exceeds its cost limit, so the lists are compared whole. Only a group that goes
or moves needs the search, and among more than 500 that is left to the policy.
*/}}
{{- define "operator-guard.cel.keepsWorkerGroups" -}}
{{- $pods := `map(group, ["groupName", "template", "labels"].map(field, field in group ? group[field] : null))` -}}
[oldObject.{{ . }}.{{ $pods }}].all(before, [object.{{ . }}.{{ $pods }}].all(after,
after == before || size(after) <= size(before) && size(before) <= 500 && after.all(group, group in before)))
{{- end -}}

{{/*
The built-in kinds have their template in a known field. Another kind may have one anywhere, so all
of its spec must stay, but for the counts at its top and in its components, and for Ray's worker groups.
*/}}
{{- define "operator-guard.cel.keepsTemplates" -}}
{{- /* A RayService and a RayJob have their cluster's spec in a field. */ -}}
{{- $groups := printf `request.kind.group == "ray.io" && field == "workerGroupSpecs" && %s` (include "operator-guard.cel.keepsWorkerGroups" "spec[key][field]") -}}
{{- $component := include "operator-guard.cel.onlyScales" (list "object.spec[key]" "oldObject.spec[key]" "field" $groups) -}}
{{- $inner := printf `type(object.spec[key]) == map && type(oldObject.spec[key]) == map && %s ||
request.kind.group == "ray.io" && key == "workerGroupSpecs" && %s` $component (include "operator-guard.cel.keepsWorkerGroups" "spec[key]") -}}
request.operation == "UPDATE" && ({{ include "operator-guard.cel.keeps" "spec" }} || has(object.spec) && has(oldObject.spec) && (
request.kind.group in ["", "apps", "batch"] ?
{{ include "operator-guard.cel.keeps" "spec.template" }} &&
{{ include "operator-guard.cel.keeps" "spec.jobTemplate" }} :
{{ include "operator-guard.cel.onlyScales" (list "object.spec" "oldObject.spec" "key" $inner) }}))
{{- end -}}

{{/*
Globs → whether the annotations that they match stay. Others change all the time: `kubectl apply`
rewrites one to scale a Deployment.
*/}}
{{- define "operator-guard.cel.keepsAnnotations" -}}
[[object, oldObject], [oldObject, object]].all(pair, !has(pair[0].metadata.annotations) ||
pair[0].metadata.annotations.all(key, !key.{{ include "operator-guard.cel.matches" . }} ||
has(pair[1].metadata.annotations) && key in pair[1].metadata.annotations &&
pair[1].metadata.annotations[key] == pair[0].metadata.annotations[key]))
{{- end -}}

{{/* (list $ section) → whether the update changes nothing that the section reads. */}}
{{- define "operator-guard.cel.keepsLabelsAndTemplates" -}}
request.operation == "UPDATE" && {{ include "operator-guard.cel.keeps" "metadata.labels" }} &&
{{- if eq (last .) "annotations" }}
{{- $keys := include "operator-guard.deniedKeys" . | fromJsonArray }}
{{- range include "operator-guard.labelRules" . | fromJsonArray }}{{ $keys = append $keys .key }}{{ end }}
{{ include "operator-guard.cel.keepsAnnotations" $keys }} &&
{{- end }}
{{ include "operator-guard.cel.keepsTemplates" . }}
{{- end -}}
