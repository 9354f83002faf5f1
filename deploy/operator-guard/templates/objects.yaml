{{- /* One instance for each kind, so that each has its own selector and a missing CRD costs no other its audit. */}}
{{- $all := include "operator-guard.guards" . | fromJsonArray }}
{{- range $kind := include "operator-guard.guardedKinds" . | fromJsonArray }}
{{- $guards := list }}
{{- $settings := list }}
{{- range $all }}
{{- if deepEqual .kind $kind }}{{ $guards = append $guards . }}{{ $settings = append $settings .settings }}{{ end }}
{{- end }}
{{- /*
The audit scanner counts a resource that the cluster lacks as an error on every report, but passes over
a rule with a wildcard. The guard still applies once the kind exists.
*/}}
{{- $served := $.Capabilities.APIVersions }}
{{- $isAbsent := and ($served.Has "apps/v1/Deployment") (not ($served.Has (printf "%s/%s" $kind.apiVersion $kind.kind))) }}
{{- $registered := $isAbsent | ternary (set (deepCopy $kind) "group" "*") $kind }}
{{- include "operator-guard.policy" (merge (dict
  "root" $
  "name" (printf "objects-%s" $kind.fullName)
  "settings" (dict "objects" $settings)
  "mutating" true
  "audit" (include "operator-guard.auditsGuardedKind" (list $ $kind))
  "failurePolicy" (include "operator-guard.isNeededToStart" $kind | empty | ternary ($.Values.failurePolicy.objects | default "Fail") "Ignore")
  "conditions" ($isAbsent | ternary (dict "in-its-group" (printf "request.kind.group == %s" (toJson $kind.group))) (dict))
  "rules" (include "operator-guard.rules" (list (list $registered) (list "CREATE" "UPDATE"))))
  (include "operator-guard.guardedScope" (list $ $guards) | fromJson)) }}

{{- /*
A scale draws at most a warning, so neither a person nor an autoscaler waits for it in an outage. It has
no labels for a guard to match, and creates nothing that saved edits could go into.
*/}}
{{- $byName := list }}
{{- $settings = list }}
{{- range $guards }}
{{- if not .labels }}{{ $byName = append $byName . }}{{ $settings = append $settings (omit .settings "restore") }}{{ end }}
{{- end }}
{{- $isCustom := and (contains "." $kind.group) (not (hasSuffix ".k8s.io" $kind.group)) }}
{{- if and $byName (or $isCustom (has $kind.fullName (list "deployments.apps" "replicasets.apps" "statefulsets.apps" "replicationcontrollers"))) }}
{{- $scale := merge (dict "resource" (printf "%s/scale" $kind.resource)) $kind }}
{{- include "operator-guard.policy" (merge (dict
  "root" $
  "name" (printf "scale-%s" $kind.fullName)
  "settings" (dict "mutate" false "objects" $settings)
  "mutating" false
  "failurePolicy" "Ignore"
  "rules" (include "operator-guard.rules" (list (list $scale) (list "UPDATE"))))
  (include "operator-guard.guardedScope" (list $ $byName) | fromJson)) }}
{{- end }}
{{- end }}
