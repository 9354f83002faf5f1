# The chart's own values. `make generate` adds the settings and writes values.schema.json.
$schema: http://json-schema.org/draft-07/schema#
title: operator-guard chart values
type: object
additionalProperties: false
required: [module, policyServer, mode, failurePolicy, ownerKinds]
properties:
  module:
    description: Where the policy server gets the module, such as registry://REPOSITORY@DIGEST.
    type: string
    pattern: '^\S*$'
  policyServer:
    type: object
    additionalProperties: false
    required: [name, namespace, serviceAccount]
    properties:
      name: {$ref: "#/definitions/objectName"}
      namespace: {$ref: "#/definitions/objectName"}
      serviceAccount: {$ref: "#/definitions/objectName"}
  mode: {enum: [protect, monitor]}
  failurePolicy:
    type: object
    additionalProperties: false
    required: [configMaps, labels, prerequisites]
    properties:
      configMaps: {enum: [Fail, Ignore]}
      labels: {enum: [Fail, Ignore]}
      prerequisites: {enum: [Fail, Ignore]}
  ownerKinds: {allOf: [{$ref: "#/definitions/kinds"}, {minItems: 1}]}
  extraOwnerKinds: {$ref: "#/definitions/kinds"}
  labelledKinds: {$ref: "#/definitions/kinds"}
  plurals:
    type: object
    additionalProperties: {$ref: "#/definitions/objectName"}
  rbac:
    type: object
    additionalProperties: false
    properties:
      create: {type: boolean}
  global: {description: Set by Helm in a subchart., type: object}
  enabled: {description: For a parent chart's condition., type: boolean}
definitions:
  objectName: {type: string, pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"}
  kinds:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [apiVersion, kind]
      properties:
        apiVersion: {type: string, pattern: "^([-a-z0-9.]+/)?[a-z0-9]+$"}
        kind: {type: string, pattern: "^[A-Z][-A-Za-z0-9]*$"}
        resource: {$ref: "#/definitions/objectName"}
