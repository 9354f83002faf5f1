{{- range $section := include "operator-guard.labelSections" . | fromJsonArray }}
{{- $of := list $ $section }}
{{- $kinds := include "operator-guard.labelledKinds" $of | fromJsonArray }}
{{- $rules := include "operator-guard.labelSettings" $of | fromJson }}
{{- $reads := include "operator-guard.sourceKinds" $of | fromJsonArray }}
{{- $failurePolicy := include "operator-guard.labelsFailurePolicy" $of }}
{{- $scope := include "operator-guard.checkedScope" $ | fromJson }}
{{- $conditions := merge $scope.conditions (dict
  "not-exempt" (printf "!(%s)" (include "operator-guard.cel.isExempt" $of))
  "not-a-lease" `!(request.kind.group == "coordination.k8s.io" && request.kind.kind == "Lease")`
  "not-a-platform-secret" (printf "!(%s && %s)" (include "operator-guard.cel.is" "Secret") (include "operator-guard.cel.isPlatformsSecret" $))
  "not-a-platform-or-guarded-config-map" (printf `!(%s && (%s || %s == "odh-trusted-ca-bundle" || %s))`
    (include "operator-guard.cel.is" "ConfigMap")
    (include "operator-guard.cel.isPlatforms" $)
    (include "operator-guard.cel.name" $)
    (include "operator-guard.cel.isGuarded" (include "operator-guard.configMapGuards" $ | fromJsonArray)))) }}
{{- $isHarmless := include "operator-guard.cel.keepsLabelsAndTemplates" $of }}
{{- $changes := dict "changes-labels-or-templates" (printf "!(%s)" $isHarmless) }}
{{- $isKubernetes := include "operator-guard.cel.isByKubernetes" $ }}
{{- $byOthers := dict "not-by-kubernetes" (printf "!%s" $isKubernetes) }}

{{- $instance := dict
  "root" $
  "name" (printf "%s-mutating" $section)
  "settings" (dict "mutate" true $section $rules)
  "mutating" true
  "failurePolicy" $failurePolicy
  "rules" (include "operator-guard.checkingRules" (list $kinds (list "CREATE" "UPDATE")))
  "namespaces" $scope.namespaces
  "objectSelector" $scope.objectSelector
  "conditions" (merge (dict) $changes $byOthers $conditions)
  "reads" $reads }}
{{- include "operator-guard.policy" $instance }}

{{- /* What Kubernetes' own controllers create inherits too, but does not wait for a policy server that is down. */}}
{{- $controllers := omit $instance }}
{{- $_ := set $controllers "name" (printf "%s-controllers" $section) }}
{{- $_ := set $controllers "failurePolicy" ($rules.strict | default false | ternary $failurePolicy "Ignore") }}
{{- $_ := set $controllers "rules" (include "operator-guard.checkingRules" (list $kinds (list "CREATE"))) }}
{{- $_ := set $controllers "conditions" (merge (dict "by-kubernetes" $isKubernetes) $conditions) }}
{{- include "operator-guard.policy" $controllers }}

{{- /* A later webhook can undo what the first instance adds, so only this one is a guarantee. */}}
{{- $checking := omit $instance }}
{{- $_ := set $checking "name" (printf "%s-validating" $section) }}
{{- $_ := set $checking "settings" (dict "mutate" false $section $rules) }}
{{- $_ := set $checking "mutating" false }}
{{- $_ := set $checking "audit" (include "operator-guard.isAudited" $of) }}
{{- $validating := omit $checking }}
{{- if $rules.strict }}{{ $_ := set $validating "conditions" (merge (dict) $changes $conditions) }}{{ end }}
{{- if include "operator-guard.addsValues" $of }}
{{- $_ := set $validating "settings" (dict "mutate" false "mutatedBy" (include "operator-guard.instanceName" (list $ $instance.name)) $section $rules) }}
{{- $_ := set $validating "reads" (append $reads (dict "apiVersion" "policies.kubewarden.io/v1" "kind" "ClusterAdmissionPolicy")) }}
{{- end }}
{{- include "operator-guard.policy" $validating }}
{{- include "operator-guard.auditInstances" (list $section $kinds $checking) }}

{{- /* Whoever scales a workload is told what its new Pods lack, and an outage stops no one. */}}
{{- $advisory := omit $checking "audit" }}
{{- $_ := set $advisory "name" (printf "%s-advisory" $section) }}
{{- $_ := set $advisory "failurePolicy" "Ignore" }}
{{- $_ := set $advisory "rules" (include "operator-guard.checkingRules" (list $kinds (list "UPDATE"))) }}
{{- $_ := set $advisory "conditions" (merge (dict
  "not-a-pod" (printf "!%s" (include "operator-guard.cel.is" "Pod"))
  "keeps-labels-and-templates" $isHarmless) $byOthers $conditions) }}
{{- include "operator-guard.policy" $advisory }}

{{- /*
Whoever takes an inherited label off a Namespace is told. With this scope, and without the rules that
name its kind, it is never denied.
*/}}
{{- range $reads }}
{{- if eq .fullName "namespaces" }}
{{- $forPods := set (deepCopy $rules) "scope" "pods" }}
{{- range $list := list "required" "constrained" }}
{{- $kept := list }}
{{- range get $rules $list | default list }}
{{- if not (and (kindIs "map" .) (regexMatch (include "operator-guard.regex" .kinds) "Namespace")) }}{{ $kept = append $kept . }}{{ end }}
{{- end }}
{{- $_ := set $forPods $list $kept }}
{{- end }}
{{- if include "operator-guard.labelRules" (list (dict "Values" (dict $section $forPods)) $section) | fromJsonArray }}
{{- include "operator-guard.policy" (dict
  "root" $
  "name" (printf "%s-namespaces" $section)
  "settings" (dict "mutate" false $section $forPods)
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
{{- end }}
