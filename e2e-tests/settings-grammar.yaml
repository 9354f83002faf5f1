# What the differential tests draw settings and chart values from. It is written apart from both the
# schema and the module's reader, and `good` only means "drawn more often": the module is the judge.
#
# A shape is a name from this file, `name[]` for a list of them, or one of:
#   {required: {key: shape}, optional: {key: shape}}   a map with known keys
#   {keys: shape, values: shape}                       a map with any keys
#   {either: [shape, …]}
#   {good: […], odd: […]}                              a value
settings:
  optional: {mutate: boolean, configMaps: "configMap[]", objects: "object[]", labels: labels, annotations: labels, prerequisites: "prerequisite[]"}
values:
  optional:
    configMaps: "configMap[]"
    guards: {keys: {good: [a, b, c, "%d"], odd: []}, values: {either: [configMap, object, {good: [null], odd: []}]}}
    optIn: "optedIn[]"
    objects: "object[]"
    labels: labels
    annotations: labels
    prerequisites: "prerequisite[]"
    skipNamespaces: "nameGlob[]"
    labelledKinds: {good: [[{apiVersion: v1, kind: ConfigMap}]], odd: []}
junk: {good: [null, null, [], [null], [null], {}, {a: null}, "", " ", a, 0, 1.5, true, [[]], [a]], odd: []}

boolean: {good: [true, false], odd: ["true"]}
action: {good: [warn, deny], odd: [Deny]}
prose: {good: [Ask the platform team., "Two\nlines\n", "", 7, "{{ x }}", "a: b # c"], odd: [1.5, 1.0e+21]}
name: {good: [alice, "system:*", a b, 7, "7", false, "yes", "0o17", '"\', é], odd: [" a", "a\n", "\ta", 1.0e+21]}
nameGlob: {good: [a, b, "a*", "*", prod-eu, "prod-*", a.b, 7, "7", 1000000, true], odd: [A, a b, "a,b", a_b, "a\n", -1, 1.0e+21]}
key:
  good: [a, b, ab, example.com/a, 7, "7", true]
  odd:
    - a/b/c
    - A.com/a
    - -a
    - -1
    - a.
    - /a
    - a..b/c
    - "a\n"
    - operator-guard/keep
    - a123456789a123456789a123456789a123456789a123456789a123456789a123
    - "a123456789a123456789a123456789a123456789a123456789a123456789a123456789a123456789a123456789a123456789\
      a123456789a123456789a123456789a123456789a123456789a123456789a123456789a123456789a123456789a123456789\
      a123456789a123456789a123456789a123456789a123456789a123/a"
labelValue: {good: [a, b, cc-1, 7, "7", 0, false, ""], odd: [a b, -1, _a, é, 1.5]}
path:
  good: [a, /a, a/b, a/b/c, a/, a/x~1y, spec, spec/replicas, spec/containers/name=a/image, metadata/labels, /metadata/annotations/a, a/b=1~+c=2, a/~order=b]
  odd:
    - /
    - //a
    - a~b
    - a/~
    - "a/b "
    - " a"
    - "*/image"
    - a b/c
    - status
    - /kind
    - apiVersion/a
    - metadata
    - metadata/name
    - metadata/*
    - metadata/labelsx
    - a/////////////////////////////////////////////////////////////////////////////////////////////////////
    - a////////////////////////////////////////////////////////////////////////////////////////////////////
pathPattern: {either: [path, {good: ["*", "*/image", "spec/*/a*", 7], odd: ["stat*", "*a~"]}]}
pinned:
  good: [a, "", 1, 0, false, {a: 1}, [1.5], {}, "[[{"]
  odd:
    - 1.5
    - 1.0e+21
    - [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
      ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
writers: {optional: {users: "name[]", groups: "name[]", fieldManagers: "name[]"}}

matchLabels: {either: [{keys: key, values: labelValue}, {good: [{a: 7}, {a: "7"}, {operator-guard/enabled: true}], odd: []}]}
restore:
  good: ['{"version": 3, "overrides": []}', '{"version": 3, "overrides": []}', "{}", '{"cut', ""]
  odd: [[a], 7, {}, {version: 3, overrides: []}]

# restore is refused without literal namespaces, so most guards that have it get those too.
configMap:
  either:
    - namedConfigMap
    - namedConfigMap
    - {required: {matchLabels: matchLabels}, optional: {name: nameGlob, namespaces: "nameGlob[]"}}
    - {required: {name: nameGlob, restore: restore, namespaces: "mostlyLiteral[]"}}
    - {required: {name: {good: [a], odd: []}}, optional: {matchLabels: matchLabels, restore: {good: [null], odd: ["{}"]}}}
mostlyLiteral: {good: [a, b, prod-eu, 7], odd: ["*", "prod-*"]}
namedConfigMap:
  required: {name: nameGlob}
  optional:
    <<: &guard
      namespaces: "nameGlob[]"
      operators: writers
      editors: writers
      managedAnnotation: key
      follow: "pathPattern[]"
      untilUpgrade: "pathPattern[]"
      listKeys: {keys: pathPattern, values: name}
      pins: {keys: path, values: pinned}
    formats:
      keys: {good: [Corefile, "*.yaml", "*", a_b], odd: ["", a/b, a b]}
      values: &format {good: [json, yaml, lines, whole], odd: [YAML, ini]}
object:
  either:
    - namedObject
    - namedObject
    - required: &kind {apiVersion: {good: [v1, v1, example.com/v1beta1], odd: []}, kind: {good: [Secret, Widget], odd: [ConfigMap]}}
      optional: {<<: *guard, name: nameGlob, matchLabels: matchLabels}
    - {required: {<<: *kind, name: nameGlob, restore: restore, namespaces: "mostlyLiteral[]"}}
optedIn:
  either:
    - {required: *kind, optional: {<<: *guard, matchLabels: matchLabels}}
    - required: {apiVersion: {good: [v1], odd: [v2]}, kind: {good: [ConfigMap], odd: [Configmap]}}
      optional: {<<: *guard, name: nameGlob, matchLabels: matchLabels}
namedObject:
  required:
    apiVersion:
      good: [v1, apps/v1, example.com/v1beta1]
      odd: [apps, v2, apps/v1beta2, apps/1, apps/v1.0, a..b/v1, -a/v1, apps/v1-, /v1, apps/, a/b/c, "apps/*", Apps/v1, rbac.authorization.k8s.io/v1, admissionregistration.k8s.io/v1]
    kind: {good: [Deployment, Service, Widget, postgresql], odd: [Secret, ConfigMap, deployment, "Deploy*", A b, 7up, -A]}
    name: nameGlob
  optional: {<<: *guard, fields: "pathPattern[]", formats: {keys: pathPattern, values: *format}}

labels:
  optional:
    scope: {good: [all, pods, objects], odd: [Pods]}
    inherit: "plainSource[]"
    action: action
    exempt: {optional: {namespaces: "nameGlob[]", users: "name[]", groups: "name[]"}}
    required: "rule[]"
    constrained: "rule[]"
    denied: "keyGlob[]"
    strict: boolean
keyGlob: {good: [c, "c*", "*.io/*", "a*", 7], odd: ["*", a/b/c, -1, "*-"]}
plainSource: {good: [owner, namespace], odd: [owners, ownerLabel]}
source:
  either:
    - plainSource
    - {good: [ownerName], odd: []}
    - {required: {ownerLabel: key}}
    - {required: {namespaceLabel: key}}
    - {required: {namespaceAnnotation: key}}
    - {good: [namespace], odd: [{ownerLabel: a, namespaceLabel: a}, {ownerLabel: null, namespaceLabel: a}]}
ruleKey: {either: [key, key, key, keyGlob]}
rule:
  either:
    - ruleKey
    - required: {key: ruleKey}
      optional:
        namespaces: "nameGlob[]"
        from: "source[]"
        mustMatch: boolean
        immutable: boolean
        kinds: "kindGlob[]"
        namespaceLabels: {keys: key, values: {either: [labelValue, {good: ["*", "a*"], odd: ["*-"]}]}}
        pattern: {good: [^a, '^[\w-.]+$', '^cc-\d+$', 7, ""], odd: ["[a", "a\n", '\p{L}']}
        values: "labelValue[]"
        allowEmpty: boolean
        default: labelValue
        action: action
        message: prose

prerequisite:
  optional:
    match: {optional: {kinds: "kindGlob[]", namespaces: "nameGlob[]", names: "name[]"}}
    references: "reference[]"
    ignore: "referencedName[]"
    resources: "resource[]"
    permissions: "permission[]"
    hint: prose
    action: action
referencedName: {either: [nameGlob, name]}
kindGlob: {good: [Deployment, "Ray*", "*"], odd: [deployment, A b]}
reference:
  good: [serviceAccounts, configMaps, secrets, persistentVolumeClaims, priorityClasses, configMapKeys, secretKeys]
  odd: [secret]
exact: {good: [a, b.c, 7], odd: ["a*", " a"]}
resource:
  required:
    apiVersion: {good: [v1, example.com/v1], odd: ["*/v1"]}
    kind: {good: [Service, Widget], odd: [service, "S*"]}
    name: exact
  optional: {namespace: exact, condition: name}
rbacWord: {good: [get, pods/log, "*"], odd: [List, "a,b", a b]}
permission:
  required: {resource: rbacWord, verbs: "rbacWord[]"}
  optional: {group: rbacWord, clusterWide: boolean}
