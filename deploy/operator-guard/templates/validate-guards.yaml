{{- /*
Renders nothing. Invalid settings stop the whole policy server, so this refuses the guards that the
policy would refuse and values.schema.json cannot tell.
*/ -}}
{{- $maxPinDepth := int (.Files.Get "constants.json" | fromJson).maxPinDepth -}}
{{- $placeOf := dict -}}
{{- range $guard := include "operator-guard.writtenGuards" . | fromJsonArray -}}
  {{- $identity := print .source (include "operator-guard.guardIdentity" (list . .namespaces)) -}}
  {{- with get $placeOf $identity -}}
    {{- fail (printf "%s: is a duplicate of %s, which covers the same objects; remove one of the two" $guard.at .) -}}
  {{- end -}}
  {{- $_ := set $placeOf $identity .at -}}
  {{- if and (kindIs "string" .settings.restore) (hasKey (trimPrefix "\ufeff" .settings.restore | fromJson) "Error") -}}
    {{- fail (printf "%s.restore: is no JSON map, so it would restore nothing; if it is cut, save the edits again while the object still exists" .at) -}}
  {{- end -}}
  {{- range $path, $value := .settings.pins -}}
    {{- /* Each pass takes the innermost brackets away. */ -}}
    {{- $brackets := regexReplaceAll `"(\\.|[^"\\])*"|[^\[\]{}]` (toJson $value) "" -}}
    {{- range until $maxPinDepth }}{{ if $brackets }}{{ $brackets = regexReplaceAll `\[\]|\{\}` $brackets "" }}{{ end }}{{ end -}}
    {{- if $brackets -}}
      {{- fail (printf "%s.pins: %q is nested more than %d deep; pin it as a string" $guard.at $path $maxPinDepth) -}}
    {{- end -}}
    {{- range $other, $_ := omit $guard.settings.pins $path -}}
      {{- if hasPrefix (include "operator-guard.pinnedPlace" $other) (include "operator-guard.pinnedPlace" $path) -}}
        {{- fail (printf "%s.pins: %q is a duplicate or a part of the pin %q; keep one of the two" $guard.at $path $other) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $firstOfKind := dict -}}
{{- $savedBytes := 0 -}}
{{- range include "operator-guard.guards" . | fromJsonArray -}}
  {{- /* Each write arrives once for each instance, converted to its version. */ -}}
  {{- $first := get $firstOfKind .kind.fullName | default . -}}
  {{- if not (deepEqual $first.kind .kind) -}}
    {{- fail (printf "%s: is for %s %s, and %s for %s %s; use one version and spelling in all the guards of a kind" .at .kind.apiVersion .kind.kind $first.at $first.kind.apiVersion $first.kind.kind) -}}
  {{- end -}}
  {{- $_ := set $firstOfKind .kind.fullName $first -}}

  {{- if and (include "operator-guard.isSecret" .kind) (eq $.Values.mode "monitor") -}}
    {{- fail (printf "%s: a Secret cannot be guarded under mode: monitor, where the policy server logs each patch with its values; set mode: protect, or remove this guard" .at) -}}
  {{- end -}}

  {{- with .settings.restore }}{{ $savedBytes = add $savedBytes (len (toJson .)) }}{{ end -}}
  {{- if gt $savedBytes (mul 768 1024) -}}
    {{- fail (printf "%s.restore: brings the saved edits to more than 768 KiB, and all the policies of a policy server share 1 MiB for their settings; save fewer, or move some guards to a release on another policy server" .at) -}}
  {{- end -}}
{{- end -}}

{{- if not (or $firstOfKind (include "operator-guard.labelSections" . | fromJsonArray) (compact (.Values.prerequisites | default list))) -}}
  {{- fail "these values check nothing; set guards, configMaps, objects, optIn, labels.required or prerequisites" -}}
{{- end -}}
