{{- /*
Renders nothing. Invalid settings stop the whole policy server, so this refuses the rules that
the policy would refuse and values.schema.json cannot tell.
*/ -}}
{{- range $section := list "labels" "annotations" -}}
{{- if (get $.Values $section | default dict).labelledKinds -}}
  {{- fail (printf "%s.labelledKinds: the chart sets this; list each kind with its apiVersion under the value labelledKinds" $section) -}}
{{- end -}}
{{- $identities := list -}}
{{- range $rule := include "operator-guard.labelRules" (list $ $section) | fromJsonArray -}}
  {{- $namespaceLabels := dict -}}
  {{- range $key, $value := $rule.namespaceLabels -}}
    {{- if not (kindIs "invalid" $value) }}{{ $_ := set $namespaceLabels $key (include "operator-guard.text" $value) }}{{ end -}}
  {{- end -}}
  {{- $identity := toJson (list $rule.key (include "operator-guard.globs" $rule.namespaces) $namespaceLabels $rule.kinds) -}}
  {{- if has $identity $identities -}}
    {{- fail (printf "%s: %q is a duplicate; remove one of the two, or give them different namespaces or kinds" $rule.at $rule.key) -}}
  {{- else if regexMatch (include "operator-guard.regex" (get $.Values $section).denied) $rule.key -}}
    {{- fail (printf "%s: %q is also in %s.denied; remove one of the two" $rule.at $rule.key $section) -}}
  {{- end -}}
  {{- $identities = append $identities $identity -}}

  {{- $pattern := include "operator-guard.texts" (list $rule.pattern) | fromJsonArray | join "" -}}
  {{- with include "operator-guard.patternProblem" (dict "pattern" $pattern "default" (include "operator-guard.texts" (list $rule.default) | fromJsonArray | join "")) -}}
    {{- fail (printf "%s.pattern: %q %s" $rule.at $pattern .) -}}
  {{- end -}}

  {{- $values := include "operator-guard.texts" $rule.values | fromJsonArray -}}
  {{- range include "operator-guard.texts" (list $rule.default) | fromJsonArray -}}
    {{- if and $pattern (regexMatch `[^ -~]` .) -}}
      {{- fail (printf "%s.default: %q is not one that the chart can check against a pattern; write it on one line, in ASCII" $rule.at .) -}}
    {{- end -}}
    {{- $isAllowed := and (or (not $values) (has . $values)) (regexMatch $pattern .) -}}
    {{- if not (ternary $rule.allowEmpty $isAllowed (empty .)) -}}
      {{- fail (printf "%s.default: %q breaks its own rule; change one of the two" $rule.at .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}
