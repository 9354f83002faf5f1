{{- /*
Renders nothing. Invalid settings stop the whole policy server, so this refuses the label rules that
the policy would refuse and values.schema.json cannot tell.
*/ -}}
{{- $identities := list -}}
{{- range $rule := include "operator-guard.labelRules" . | fromJsonArray -}}
  {{- $identity := include "operator-guard.texts" (prepend (include "operator-guard.globs" $rule.namespaces | fromJsonArray) $rule.key) -}}
  {{- if has $identity $identities -}}
    {{- fail (printf "%s: %q is a duplicate; remove one of the two, or give them different namespaces" $rule.at $rule.key) -}}
  {{- else if regexMatch (include "operator-guard.regex" $.Values.labels.denied) $rule.key -}}
    {{- fail (printf "%s: %q is also in labels.denied; remove one of the two" $rule.at $rule.key) -}}
  {{- end -}}
  {{- $identities = append $identities $identity -}}

  {{- $pattern := include "operator-guard.texts" (list $rule.pattern) | fromJsonArray | join "" -}}
  {{- with include "operator-guard.patternProblem" (dict "pattern" $pattern "default" (include "operator-guard.texts" (list $rule.default) | fromJsonArray | join "")) -}}
    {{- fail (printf "%s.pattern: %q %s" $rule.at $pattern .) -}}
  {{- end -}}

  {{- $values := include "operator-guard.texts" $rule.values | fromJsonArray -}}
  {{- range include "operator-guard.texts" (list $rule.default) | fromJsonArray -}}
    {{- $isAllowed := and (or (not $values) (has . $values)) (regexMatch $pattern .) -}}
    {{- if not (ternary $rule.allowEmpty $isAllowed (empty .)) -}}
      {{- fail (printf "%s.default: %q breaks its own rule; change one of the two" $rule.at .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
