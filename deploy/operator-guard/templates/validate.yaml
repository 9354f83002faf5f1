{{- /*
Renders nothing. Invalid settings stop the whole policy server, so this refuses what the policy
would refuse and values.schema.json cannot express.
*/ -}}
{{- $labels := .Values.labels | default dict -}}
{{- $checksLabels := include "operator-guard.checksLabels" . -}}
{{- if not (or $checksLabels (compact (.Values.configMaps | default list)) (compact (.Values.prerequisites | default list))) -}}
  {{- fail "these values check nothing; set configMaps, labels.required or prerequisites" -}}
{{- end -}}

{{- $guards := list -}}
{{- range $index, $guard := .Values.configMaps -}}
  {{- if $guard -}}
    {{- $identity := include "operator-guard.texts" (prepend ($guard.namespaces | default (list "*")) $guard.name) -}}
    {{- if has $identity $guards -}}
      {{- fail (printf "configMaps[%d].name: is a duplicate; remove one of the two" $index) -}}
    {{- end -}}
    {{- $guards = append $guards $identity -}}
    {{- range $path, $_ := $guard.pins -}}
      {{- range $other, $_ := omit $guard.pins $path -}}
        {{- if hasPrefix (printf "%s/" (trimPrefix "/" $other)) (printf "%s/" (trimPrefix "/" $path)) -}}
          {{- fail (printf "configMaps[%d].pins: %q is a duplicate or a part of the pin %q; keep one of the two" $index $path $other) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $keys := list -}}
{{- range $list := list "required" "constrained" -}}
  {{- range $index, $rule := get $labels $list | default list -}}
    {{- if not (kindIs "invalid" $rule) -}}
      {{- if not (kindIs "map" $rule) }}{{ $rule = dict "key" $rule }}{{ end -}}
      {{- $at := printf "labels.%s[%d]" $list $index -}}
      {{- $key := include "operator-guard.text" $rule.key -}}
      {{- if has $key $keys -}}
        {{- fail (printf "%s: %q is a duplicate; remove one of the two" $at $key) -}}
      {{- else if regexMatch (include "operator-guard.regex" $labels.denied) $key -}}
        {{- fail (printf "%s: %q is both %s and denied; remove one of the two" $at $key $list) -}}
      {{- end -}}
      {{- $keys = append $keys $key -}}

      {{- $pattern := include "operator-guard.texts" (list $rule.pattern) | fromJsonArray | join "" -}}
      {{- /* What is left once all that Go and the policy read alike is taken out. */ -}}
      {{- $rest := regexReplaceAll `\\[dDwWsSbBAz!-/:;=?@\[-\x60{-~]|\[:\^?[a-z]+:\]|\{\d+(,\d*)?\}` $pattern "x" -}}
      {{- if or (regexMatch `\[[^\]]*(&&|--|~~)` $rest) (regexMatch `[\\\[{\r\n]` (regexReplaceAll `\[[^\[\]\\]+\]` $rest "x")) (not (regexMatch (printf "(?:%s)|" $pattern) "")) (not (regexMatch (printf "%s|" $pattern) "")) -}}
        {{- fail (printf `%s.pattern: %q is not a valid regular expression, or not one that the chart can check; write it on one line, escape each literal { and [, and use no \p` $at $pattern) -}}
      {{- end -}}

      {{- $values := include "operator-guard.texts" $rule.values | fromJsonArray -}}
      {{- if and (has "" $values) (not $rule.allowEmpty) -}}
        {{- fail (printf "%s.values: lists the empty value, which fails; set allowEmpty: true or remove it" $at) -}}
      {{- end -}}
      {{- range include "operator-guard.texts" (list $rule.default) | fromJsonArray -}}
        {{- $isAllowed := and (or (not $values) (has . $values)) (regexMatch $pattern .) -}}
        {{- if not (ternary $rule.allowEmpty $isAllowed (empty .)) -}}
          {{- fail (printf "%s.default: %q breaks its own rule; change one of the two" $at .) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
