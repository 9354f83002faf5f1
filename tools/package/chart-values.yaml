# The chart's own values. `make generate` adds the settings, with the definitions that start with a
# capital, and writes values.schema.json.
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
    mustBe: the address that make push printed, without white space
  policyServer:
    type: object
    additionalProperties: false
    required: [name, namespace, serviceAccount]
    properties:
      name: {$ref: "#/definitions/objectName"}
      namespace: {$ref: "#/definitions/objectName"}
      serviceAccount: {$ref: "#/definitions/objectName"}
  mode: {enum: [protect, monitor]}
  guards:
    description: Guards by any name, so that several values files add up. They come before the lists.
    type: [object, "null"]
    additionalProperties:
      if: {type: "null"}
      else:
        if: {anyOf: [{required: [kind]}, {required: [apiVersion]}]}
        then: {$ref: "#/definitions/ObjectGuard"}
        else: {$ref: "#/definitions/ConfigMapGuard"}
  extraConfigMaps:
    description: Removed. Only an empty list passes, which --reuse-values brings from an older chart.
    type: [array, "null"]
    maxItems: 0
    mustBe: left out, since the chart no longer has it; move each entry into the map guards, under any name
  optIn:
    description: Kinds whose objects are guarded while they have the label operator-guard/enabled=true.
    type: [array, "null"]
    items:
      if: {type: "null"}
      else:
        if: {required: [apiVersion, kind], properties: {apiVersion: {const: v1}, kind: {const: ConfigMap}}}
        then: {$ref: "#/definitions/configMapKeysWithKind"}
        else: {$ref: "#/definitions/ObjectKeys"}
  failurePolicy:
    type: object
    additionalProperties: false
    required: [configMaps, prerequisites]
    properties:
      configMaps: {enum: [Fail, Ignore]}
      objects: {enum: [Fail, Ignore]}
      labels: {enum: [Fail, Ignore, ""]}
      annotations: {enum: [Fail, Ignore, ""]}
      prerequisites: {enum: [Fail, Ignore]}
  audit:
    type: object
    additionalProperties: false
    properties:
      configMaps: {type: boolean}
      objects: {type: boolean}
      labels: {type: boolean}
      annotations: {type: boolean}
      prerequisites: {type: boolean}
      serviceAccount: {$ref: "#/definitions/objectName"}
  skipNamespaces: {$ref: "#/definitions/skippedNamespaces"}
  extraSkipNamespaces: {$ref: "#/definitions/skippedNamespaces"}
  namespaceSelector: {$ref: "#/definitions/selector"}
  objectSelector: {$ref: "#/definitions/selector"}
  integrations:
    type: array
    items: {enum: [argo, flink, kserve, spark, tekton]}
  ownerKinds: {allOf: [{$ref: "#/definitions/kinds"}, {$ref: "#/definitions/Filled"}]}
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
  objectName:
    type: string
    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
    mustBe: a name of lower-case letters, digits, hyphens and dots, with a letter or digit at each end
  kinds:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [apiVersion, kind]
      allOf: [{$ref: "#/definitions/KindSpelling"}]
      properties:
        apiVersion: {type: string, pattern: "^([-a-z0-9.]+/)?[a-z0-9]+$", mustBe: "written as in a manifest, such as apps/v1 or v1"}
        kind: {$ref: "#/definitions/Kind"}
        resource: {$ref: "#/definitions/objectName"}
  skippedNamespaces:
    type: array
    items:
      type: [string, integer]
      minimum: 0
      pattern: "^[a-z0-9*]([-a-z0-9*]{0,61}[a-z0-9*])?$"
      mustBe: one namespace of at most 63 lower-case letters, digits and hyphens, in which * stands for any text
  selectorKey: {type: string, allOf: [{$ref: "#/definitions/LabelKey"}]}
  selectorValue: {type: string, mustBe: a text; put it in quotes, allOf: [{$ref: "#/definitions/LabelValue"}]}
  # Kubewarden takes any selector, and then never manages to create its webhook.
  selector:
    type: object
    additionalProperties: false
    properties:
      matchLabels:
        type: object
        propertyNames: {$ref: "#/definitions/selectorKey"}
        additionalProperties: {$ref: "#/definitions/selectorValue"}
      matchExpressions:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [key, operator]
          properties:
            key: {$ref: "#/definitions/selectorKey"}
            operator: {enum: [In, NotIn, Exists, DoesNotExist]}
            values: {type: array, items: {$ref: "#/definitions/selectorValue"}}
          if: {properties: {operator: {enum: [In, NotIn]}}}
          then: {required: [values], properties: {values: {$ref: "#/definitions/Filled"}}}
          else: {properties: {values: {maxItems: 0, mustBe: left out for Exists and DoesNotExist; remove it}}}
