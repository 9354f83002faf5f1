# A list of ClusterAdmissionPolicies → the webhook configurations that Kubewarden would make.
# Like its controller, this sets no reinvocationPolicy and drops a namespaceSelector's matchLabels.
def configuration($type; $name; $webhook): {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "\($type)WebhookConfiguration",
  metadata: {$name},
  webhooks: [{
    name: "\($name).kubewarden.admission",
    clientConfig: {url: "https://127.0.0.1:\($ports[$type])/validate/\($name)", caBundle: ($ca | @base64)},
    sideEffects: "None",
    admissionReviewVersions: ["v1"]
  } + $webhook]
};

def for_policy: configuration(
  if .spec.mutating then "Mutating" else "Validating" end;
  "clusterwide-\(.metadata.name)";
  .spec | {rules, failurePolicy, matchPolicy, matchConditions, objectSelector, timeoutSeconds} + {
    namespaceSelector: {matchExpressions: (
      [{key: "kubernetes.io/metadata.name", operator: "NotIn", values: ["kubewarden"]}]
      + .namespaceSelector.matchExpressions
    )}
  }
);

# No policy answers at a marker's address, so the API server refuses a probe and names the marker.
def marker: configuration(.; "marker"; {
  name: "revision-\($revision).marker.test",
  rules: [{apiGroups: [""], apiVersions: ["v1"], resources: ["limitranges"], operations: ["CREATE"]}],
  objectSelector: {matchLabels: {marker: .}}
});

.items |= map(for_policy) + (["Mutating", "Validating"] | map(marker))
