# A list of ClusterAdmissionPolicies → the webhook configurations that Kubewarden would make.
.items |= map({
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "\(if .spec.mutating then "Mutating" else "Validating" end)WebhookConfiguration",
  metadata: {name: .metadata.name},
  webhooks: [
    {
      name: "\(.metadata.name).kubewarden.admission",
      clientConfig: {url: "\($url)/validate/\(.metadata.name)", caBundle: ($ca | @base64)},
      sideEffects: "None",
      admissionReviewVersions: ["v1"]
    } + (.spec | {rules, failurePolicy, namespaceSelector, matchConditions})
  ]
})
