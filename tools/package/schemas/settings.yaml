# `make generate` writes settings.schema.json from this, adding what holds for every setting: a key or
# an item that is null counts as absent, and no list repeats an item. Tests compare it with the module.
#
# `mustBe` ends Helm's sentence "value must be …" for the keywords beside it: see src/refusals.rs.
$schema: http://json-schema.org/draft-07/schema#
title: operator-guard settings
type: object
additionalProperties: false
properties:
  mutate:
    description: When false, the policy never patches, and denies where a patch would have been needed.
    type: boolean
    default: true
  configMaps:
    description: Guarded ConfigMaps. The first entry that matches applies.
    type: array
    items: {allOf: [{$ref: "#/definitions/configMapGuard"}, {$ref: "#/definitions/namedOrLabelled"}]}
  objects:
    description: Guarded objects of other kinds. The first entry that matches applies.
    type: array
    items: {allOf: [{$ref: "#/definitions/objectGuard"}, {$ref: "#/definitions/namedOrLabelled"}]}
  labels:
    description: Rules for labels.
    type: object
    additionalProperties: false
    properties:
      scope: {description: Whose labels are checked., enum: [all, pods, objects], default: all}
      inherit:
        description: Where a missing label may come from, in order.
        type: array
        items: {enum: [owner, namespace]}
      action: {description: What a finding does., enum: [deny, warn], default: deny}
      exempt:
        description: What is never checked for labels.
        type: object
        additionalProperties: false
        properties:
          namespaces:
            description: Globs of namespaces.
            type: array
            items: {$ref: "#/definitions/nameGlob"}
            default: [kube-system, openshift-*]
          users: &users {description: Globs of users., type: array, items: {$ref: "#/definitions/name"}}
          groups: &groups {description: Globs of groups., type: array, items: {$ref: "#/definitions/name"}}
      required:
        description: Labels that must be present.
        type: array
        items: {$ref: "#/definitions/rule"}
      constrained:
        description: Labels that are checked only where present.
        type: array
        items:
          allOf:
            - $ref: "#/definitions/rule"
            - properties: {default: {type: "null", mustBe: "left out, since a constrained label is never added; or move the rule to required"}}
      denied:
        description: Globs of keys that must be absent.
        type: array
        items:
          allOf: [{$ref: "#/definitions/text"}, {$ref: "#/definitions/keyLimits"}]
          pattern: '^([a-z0-9*]([-a-z0-9*]*[a-z0-9*])?(\.[a-z0-9*]([-a-z0-9*]*[a-z0-9*])?)*/)?[A-Za-z0-9*]([-A-Za-z0-9_.*]{0,61}[A-Za-z0-9*])?$'
          mustBe: a label key, such as team or example.com/team, in which * stands for any text
  prerequisites:
    description: What must be in place when a workload is applied.
    type: array
    items: {$ref: "#/definitions/prerequisite"}
anyOf:
  - {required: [configMaps], properties: {configMaps: {$ref: "#/definitions/filled"}}}
  - {required: [objects], properties: {objects: {$ref: "#/definitions/filled"}}}
  - {required: [labels], properties: {labels: {type: object}}}
  - {required: [prerequisites], properties: {prerequisites: {$ref: "#/definitions/filled"}}}

definitions:
  filled: {type: array, contains: {not: {type: "null"}}, mustBe: a list with at least one item}
  text:
    description: A string, or what YAML made of an unquoted integer or boolean.
    type: [string, integer, boolean]
    minimum: -9007199254740991
    maximum: 9007199254740991
    mustBe: a text; put a decimal or a very long number in quotes, or it loses digits
  name:
    allOf: [{$ref: "#/definitions/text"}]
    pattern: '^\S(.*\S)?$'
    mustBe: one line that is not empty, and has no white space at either end
  exact:
    allOf: [{$ref: "#/definitions/text"}]
    pattern: '^[^\s*]+$'
    mustBe: one exact name, without white space or a *
  nameGlob:
    allOf: [{$ref: "#/definitions/text"}]
    pattern: '^[-a-z0-9.*]+$'
    mustBe: one name of lower-case letters, digits, hyphens and dots, in which * stands for any text
  kindGlob:
    type: string
    pattern: '^[A-Z*][-A-Za-z0-9*]*$'
    mustBe: a kind as a manifest spells it, such as Deployment, in which * stands for any text
  kind:
    type: string
    pattern: '^[A-Z][-A-Za-z0-9]*$'
    mustBe: one kind as a manifest spells it, such as Deployment, without a *
  rbacWord:
    allOf: [{$ref: "#/definitions/text"}]
    pattern: '^[a-z0-9*][-A-Za-z0-9*./_:]*$'
    mustBe: one lower-case word as in a Role, such as list or routes
  keyLimits:
    minimum: 0
    not: {type: string, pattern: '^[^/]{254}'}
    mustBe: a key that starts with a letter or digit, and whose prefix has at most 253 characters
  key:
    allOf: [{$ref: "#/definitions/text"}, {$ref: "#/definitions/keyLimits"}]
    pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
    mustBe: a key such as team or example.com/team, with at most 63 letters, digits, hyphens, underscores or dots after the slash
  labelValue:
    allOf: [{$ref: "#/definitions/text"}]
    pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'
    minimum: 0
    mustBe: at most 63 letters, digits, hyphens, underscores or dots, with a letter or digit at each end
  namespaces:
    description: Globs of namespaces. The default is all of them.
    type: array
    minItems: 1
    mustBe: a list of at least one namespace; leave it out for all of them
    items: {$ref: "#/definitions/nameGlob"}

  path:
    pattern: '^/?([^/~]|~[01])([^~]|~[01])*$'
    not: {type: string, pattern: '^/?[^/]+(/[^/]*){101}'}
    mustBe: a path of 1 to 100 steps, such as spec/replicas, with ~0 for a ~ in a name and ~1 for a slash
  pathPattern: {allOf: [{$ref: "#/definitions/name"}, {$ref: "#/definitions/path"}]}
  keepablePath:
    description: Neither the status, the kind, nor metadata other than labels and annotations.
    if: {type: string, pattern: '^/?(status|apiVersion|kind|metadata)(/|$)'}
    then:
      pattern: '^/?metadata/(labels|annotations)(/|$)'
      mustBe: a path outside status, apiVersion, kind and metadata, which are never kept; or name metadata/labels or metadata/annotations
  writers:
    type: object
    additionalProperties: false
    properties:
      users: *users
      groups: *groups
      fieldManagers: {description: Globs of field managers., type: array, items: {$ref: "#/definitions/name"}}

  namedOrLabelled:
    anyOf:
      - {required: [name], properties: {name: {not: {type: "null"}}}}
      - {required: [matchLabels], properties: {matchLabels: {not: {additionalProperties: {type: "null"}}}}}
    mustBe: a guard that says which objects it covers; add a name, or a label under matchLabels
  restoreIsConfined:
    if: {type: object, required: [restore], properties: {restore: {not: {type: "null"}}}}
    then:
      anyOf:
        - required: [namespaces]
          properties: {namespaces: {allOf: [{$ref: "#/definitions/filled"}], items: {not: {type: string, pattern: '\*'}}}}
      mustBe: a guard with namespaces that have no *, or anybody who may create this name would be given the values under restore; list the namespaces
  notForSecrets:
    type: [object, array, "null"]
    maxProperties: 0
    maxItems: 0
    mustBe: left out for a Secret, whose keys are kept whole and by path alone; remove it

  configMapGuard:
    type: object
    additionalProperties: false
    allOf: [{$ref: "#/definitions/restoreIsConfined"}]
    properties:
      <<: &guard
        name: {$ref: "#/definitions/nameGlob"}
        namespaces: {$ref: "#/definitions/namespaces"}
        matchLabels:
          description: Labels that the stored or the sent object must have. With one, name is optional.
          type: object
          propertyNames: {$ref: "#/definitions/key"}
          additionalProperties: {if: {type: "null"}, else: {$ref: "#/definitions/labelValue"}}
        restore:
          description: Saved edits, as a map or as its JSON in a string, for each object that an operator creates.
          type: [object, string]
        operators:
          description: Whose writes are merged. users defaults to service accounts and add-on managers.
          allOf: [{$ref: "#/definitions/writers"}]
        editors:
          description: Whose writes are recorded, even if they match operators.
          allOf: [{$ref: "#/definitions/writers"}]
        managedAnnotation:
          description: The annotation that freezes the object while it is "false".
          allOf: [{$ref: "#/definitions/key"}]
          not: {type: string, pattern: ^operator-guard/}
          mustBe: an annotation of the operator, since those under operator-guard/ belong to the policy
          default: opendatahub.io/managed
        follow:
          description: Paths, with globs, that always take the operator's value.
          type: array
          items: {$ref: "#/definitions/pathPattern"}
        untilUpgrade:
          description: Paths, with globs, where an edit is kept until the operator's own value changes.
          type: array
          items: {$ref: "#/definitions/pathPattern"}
        listKeys:
          description: For the lists at these paths, the field or fields that tell their items apart.
          type: object
          propertyNames: {$ref: "#/definitions/pathPattern"}
          additionalProperties:
            if: {type: array}
            then: {allOf: [{$ref: "#/definitions/filled"}], items: &optionalName {if: {type: "null"}, else: {$ref: "#/definitions/name"}}}
            else: *optionalName
      formats:
        description: The formats of the keys that match these globs, where the recognised one will not do. The longest glob wins.
        type: object
        propertyNames:
          pattern: '^[-A-Za-z0-9_.*]{1,253}$'
          mustBe: a ConfigMap key of letters, digits, hyphens, underscores and dots, in which * stands for any text
        additionalProperties: &format {enum: [json, yaml, lines, whole, null]}
      pins:
        description: Values by path that hold on every write.
        type: object
        propertyNames:
          allOf: [{$ref: "#/definitions/path"}]
          pattern: '^/?[-A-Za-z0-9_.]{1,253}(/|$)'
          mustBe: a path that starts with one ConfigMap key, without a *
        additionalProperties: &pinned {not: {type: "null"}, mustBe: "a value, since a pin cannot remove a field; give one, or remove the pin"}
        patternProperties:
          '^[^/]*$|^/[^/]*$':
            allOf: [*pinned]
            anyOf: [{$ref: "#/definitions/text"}, {type: [object, array, "null"]}]
            mustBe: a text, a map or a list; put a decimal or a very long number in quotes, or it loses digits

  objectGuard:
    type: object
    additionalProperties: false
    required: [apiVersion, kind]
    properties:
      apiVersion:
        description: RBAC's kinds and those of admissionregistration.k8s.io cannot be guarded.
        type: string
        pattern: '^(v1|[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[a-z]([-a-z0-9]*[a-z0-9])?)$'
        not: {pattern: '[^/]{254}'}
        mustBe: written as in a manifest, such as apps/v1 or v1
        allOf:
          - not: {pattern: '^rbac\.authorization\.k8s\.io/'}
            mustBe: of another group, since a merged write of an RBAC object could be refused as an escalation; grant more in a Role of your own
          - not: {pattern: '^admissionregistration\.k8s\.io/'}
            mustBe: of another group, since no webhook sees the objects of admissionregistration.k8s.io; remove this entry
      kind: {$ref: "#/definitions/kind"}
      <<: *guard
      fields:
        description: Paths, with globs, where edits are kept. The default is all but metadata and status.
        type: array
        minItems: 1
        mustBe: a list of at least one path; leave it out for the whole object
        items: {allOf: [{$ref: "#/definitions/pathPattern"}, {$ref: "#/definitions/keepablePath"}]}
      formats:
        description: The formats of the strings at or below these paths, with globs, where the recognised one will not do. The longest path wins.
        type: object
        propertyNames: {$ref: "#/definitions/pathPattern"}
        additionalProperties: *format
      pins:
        description: Values by path, from the object's root, that hold on every write.
        type: object
        propertyNames: {allOf: [{$ref: "#/definitions/path"}, {$ref: "#/definitions/keepablePath"}]}
        additionalProperties: *pinned
    allOf:
      - if: {required: [apiVersion], properties: {apiVersion: {const: v1}}}
        then:
          properties:
            kind:
              not: {const: ConfigMap}
              mustBe: another kind, since a guard of ConfigMaps has no apiVersion and kind; remove both, and list it under configMaps or guards
      - if: {required: [apiVersion, kind], properties: {apiVersion: {const: v1}, kind: {const: Secret}}}
        then:
          properties:
            pins: &notForSecrets {$ref: "#/definitions/notForSecrets"}
            formats: *notForSecrets
            untilUpgrade: *notForSecrets
            restore: *notForSecrets
      - $ref: "#/definitions/restoreIsConfined"

  source:
    if: {type: object}
    then: {$ref: "#/definitions/sourceWithKey"}
    else: {enum: [owner, namespace]}
  sourceWithKey:
    additionalProperties: false
    properties:
      ownerLabel: {$ref: "#/definitions/key"}
      namespaceLabel: {$ref: "#/definitions/key"}
      namespaceAnnotation: {$ref: "#/definitions/key"}
    oneOf:
      - {required: [ownerLabel], properties: {ownerLabel: {not: {type: "null"}}}}
      - {required: [namespaceLabel], properties: {namespaceLabel: {not: {type: "null"}}}}
      - {required: [namespaceAnnotation], properties: {namespaceAnnotation: {not: {type: "null"}}}}
    mustBe: a map with just one of ownerLabel, namespaceLabel and namespaceAnnotation; give each source an item of its own
  rule:
    if: {type: object}
    then: {$ref: "#/definitions/fullRule"}
    else: {$ref: "#/definitions/key"}
  fullRule:
    type: object
    additionalProperties: false
    required: [key]
    properties:
      key: {$ref: "#/definitions/key"}
      namespaces: {$ref: "#/definitions/namespaces"}
      from:
        description: Where this label may come from, in order. It replaces inherit.
        type: array
        items: {$ref: "#/definitions/source"}
      mustMatch:
        description: Whether a value that is present must equal the one that the sources give.
        type: boolean
        default: false
      pattern:
        description: A regular expression that searches the value. Anchor it to match the whole.
        allOf: [{$ref: "#/definitions/text"}]
      values:
        description: The allowed values.
        type: array
        minItems: 1
        mustBe: a list of at least one value; leave it out to allow any
        items: {$ref: "#/definitions/labelValue"}
      allowEmpty: {description: Whether an empty value passes., type: boolean, default: false}
      action: {description: Replaces the section's action., enum: [deny, warn]}
      message: {description: Added to each finding for this label., allOf: [{$ref: "#/definitions/text"}]}
      default: {description: Added when no source has the label., allOf: [{$ref: "#/definitions/labelValue"}]}

  prerequisite:
    type: object
    additionalProperties: false
    properties:
      match:
        description: Which objects to check.
        type: object
        additionalProperties: false
        properties:
          kinds:
            description: Globs of kinds. The default is the workloads and Pods that no controller owns.
            type: array
            minItems: 1
            mustBe: a list of at least one kind; leave it out for the workloads
            items: {$ref: "#/definitions/kindGlob"}
          namespaces: {$ref: "#/definitions/namespaces"}
          names:
            description: Globs of names.
            type: array
            minItems: 1
            mustBe: a list of at least one name; leave it out for all of them
            items: {$ref: "#/definitions/name"}
      references:
        description: What the Pods name of these kinds must exist.
        type: array
        items:
          enum: [serviceAccounts, configMaps, secrets, persistentVolumeClaims, priorityClasses, configMapKeys, secretKeys]
      ignore:
        description: Globs of referenced names that something else creates later.
        type: array
        items: {$ref: "#/definitions/name"}
      resources:
        description: Objects that must exist.
        type: array
        items: {$ref: "#/definitions/resource"}
      permissions:
        description: What the Pods' service account must be allowed.
        type: array
        items: {$ref: "#/definitions/permission"}
      hint: {description: Added to the findings., allOf: [{$ref: "#/definitions/text"}]}
      action: {description: What a finding does., enum: [warn, deny], default: warn}
    anyOf:
      - {required: [references], properties: {references: {$ref: "#/definitions/filled"}}}
      - {required: [resources], properties: {resources: {$ref: "#/definitions/filled"}}}
      - {required: [permissions], properties: {permissions: {$ref: "#/definitions/filled"}}}
    mustBe: an entry that checks something; add references, resources or permissions
  resource:
    type: object
    additionalProperties: false
    required: [apiVersion, kind, name]
    properties:
      apiVersion: {$ref: "#/definitions/exact"}
      kind: {$ref: "#/definitions/kind"}
      name: {$ref: "#/definitions/exact"}
      namespace: {description: Defaults to the request's., allOf: [{$ref: "#/definitions/exact"}]}
      condition: {description: A condition that must be True., allOf: [{$ref: "#/definitions/name"}]}
  permission:
    type: object
    additionalProperties: false
    required: [resource, verbs]
    properties:
      group: {description: Empty for the core group., if: {const: ""}, else: {$ref: "#/definitions/rbacWord"}}
      resource: {$ref: "#/definitions/rbacWord"}
      verbs: {description: Each is checked., allOf: [{$ref: "#/definitions/filled"}], items: {$ref: "#/definitions/rbacWord"}}
      clusterWide:
        description: Across the cluster, not only in the workload's namespace.
        type: boolean
        default: false
