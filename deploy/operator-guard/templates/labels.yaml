{{- if include "operator-guard.checksLabels" . }}
{{- $conditions := dict
  "not-exempt" (printf "!(%s)" (include "operator-guard.cel.isExempt" .))
  "not-a-pod-update-that-keeps-labels" (printf "!(%s)" (include "operator-guard.cel.keepsPodLabels" .))
  "not-a-lease" `!(request.kind.group == "coordination.k8s.io" && request.kind.kind == "Lease")`
  "not-a-platform-or-guarded-config-map" (printf "!(%s && (%s || %s))"
    (include "operator-guard.cel.is" "ConfigMap")
    (include "operator-guard.cel.isPlatforms" .)
    (include "operator-guard.cel.isGuarded" .)) }}
{{- /* A later webhook can undo what the first instance adds, so only the second is a guarantee. */}}
{{- range $mutating := list true false }}
{{- include "operator-guard.policy" (dict
  "root" $
  "name" (ternary "labels-mutating" "labels-validating" $mutating)
  "settings" (dict "mutate" $mutating "labels" $.Values.labels)
  "mutating" $mutating
  "audit" (not $mutating)
  "failurePolicy" $.Values.failurePolicy.labels
  "kinds" (include "operator-guard.labelledKinds" $ | fromJsonArray)
  "reads" (include "operator-guard.sourceKinds" $ | fromJsonArray)
  "conditions" $conditions
  "spares" (list "kube-system")) }}
{{- end }}
{{- end }}
