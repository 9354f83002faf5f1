{{- if include "operator-guard.checksLabels" . }}
{{- $kinds := include "operator-guard.labelledKinds" . | fromJsonArray }}
{{- $scope := include "operator-guard.checkedScope" . | fromJson }}
{{- $conditions := merge $scope.conditions (dict
  "not-exempt" (printf "!(%s)" (include "operator-guard.cel.isExempt" .))
  "not-a-lease" `!(request.kind.group == "coordination.k8s.io" && request.kind.kind == "Lease")`
  "not-a-platform-or-guarded-config-map" (printf `!(%s && (%s || %s == "odh-trusted-ca-bundle" || %s))`
    (include "operator-guard.cel.is" "ConfigMap")
    (include "operator-guard.cel.isPlatforms" .)
    (include "operator-guard.cel.name" .)
    (include "operator-guard.cel.isGuarded" (include "operator-guard.configMapGuards" . | fromJsonArray)))) }}
{{- $isHarmless := include "operator-guard.cel.keepsLabelsAndTemplates" . }}

{{- $instance := dict
  "root" .
  "name" "labels-mutating"
  "settings" (dict "mutate" true "labels" .Values.labels)
  "mutating" true
  "failurePolicy" (include "operator-guard.labelsFailurePolicy" .)
  "rules" (include "operator-guard.checkingRules" (list $kinds (list "CREATE" "UPDATE")))
  "namespaces" $scope.namespaces
  "objectSelector" $scope.objectSelector
  "conditions" (merge (dict "changes-labels-or-templates" (printf "!(%s)" $isHarmless)) $conditions)
  "reads" (include "operator-guard.sourceKinds" . | fromJsonArray) }}
{{- include "operator-guard.policy" $instance }}

{{- /* A later webhook can undo what the first instance adds, so only the second is a guarantee. */}}
{{- $_ := set $instance "name" "labels-validating" }}
{{- $_ := set $instance "settings" (dict "mutate" false "labels" .Values.labels) }}
{{- $_ := set $instance "mutating" false }}
{{- $_ := set $instance "audit" (include "operator-guard.isAudited" (list . "labels")) }}
{{- include "operator-guard.policy" $instance }}
{{- include "operator-guard.auditInstances" (list "labels" $kinds $instance) }}

{{- /* Whoever scales a workload is told that its new Pods will be denied, and an outage stops no one. */}}
{{- $_ := set $instance "name" "labels-advisory" }}
{{- $_ := set $instance "audit" false }}
{{- $_ := set $instance "failurePolicy" "Ignore" }}
{{- $_ := set $instance "rules" (include "operator-guard.checkingRules" (list $kinds (list "UPDATE"))) }}
{{- $_ := set $instance "conditions" (merge (dict
  "not-a-pod" (printf "!%s" (include "operator-guard.cel.is" "Pod"))
  "keeps-labels-and-templates" $isHarmless) $conditions) }}
{{- include "operator-guard.policy" $instance }}

{{- /* Whoever takes an inherited label off a Namespace is told. With this scope it is never denied. */}}
{{- range $instance.reads }}
{{- if eq .fullName "namespaces" }}
{{- include "operator-guard.policy" (dict
  "root" $
  "name" "labels-namespaces"
  "settings" (dict "mutate" false "labels" (set (deepCopy $.Values.labels) "scope" "pods"))
  "mutating" false
  "failurePolicy" "Ignore"
  "rules" (include "operator-guard.rules" (list (list .) (list "UPDATE")))
  "namespaces" $scope.namespaces
  "conditions" (dict "changes-labels-or-annotations" (printf "!(%s && %s)"
    (include "operator-guard.cel.keeps" "metadata.labels")
    (include "operator-guard.cel.keeps" "metadata.annotations")))) }}
{{- end }}
{{- end }}
{{- end }}
