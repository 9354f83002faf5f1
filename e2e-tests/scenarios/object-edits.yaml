# What is kept of an object that is no ConfigMap, and the settings that it shares with one.
shared:
  - &guard {apiVersion: example.com/v1, kind: Widget, name: demo}
  - &widgets {objects: [*guard]}
  - &widget {apiVersion: example.com/v1, kind: Widget, spec: {size: 1, colour: red}}

scenarios:
  - name: A custom resource keeps an edit, and takes the rest of an upgrade
    settings: *widgets
    stored: *widget
    steps:
      - edit: {spec: {colour: blue}}
        expect:
          record: [{path: /spec/colour, value: blue, operatorValue: red, by: alice}]
          says: [Widget apps/demo now keeps /spec/colour]
      - &upgrade {by: operator, replace: {<<: *widget, spec: {size: 2, colour: red}}, expect: {stored: {/spec: {size: 2, colour: blue}}}}
      - {<<: *upgrade, expect: {unchanged: true, auditAnnotations: {kept: /spec/colour}}}
      - audit: true
        expect: {says: [keeps /spec/colour]}
      - edit: {metadata: {annotations: {operator-guard/release: spec/colour}}}
        expect: {stored: {/spec/colour: red}, keeps: []}

  - name: Every version of the kind is guarded, and no other group, kind, name or namespace
    settings: {objects: [{<<: *guard, namespaces: [apps]}]}
    stored: {<<: *widget, apiVersion: example.com/v2}
    steps:
      - {edit: {spec: {size: 2}}, request: {kind: {group: other.com}}, expect: &unguarded {unpatched: true, silent: true}}
      - {edit: {spec: {size: 3}}, request: {kind: {kind: Gadget}}, expect: *unguarded}
      - {edit: {spec: {size: 4}}, settings: {objects: [{<<: *guard, name: other}]}, expect: *unguarded}
      - {edit: {spec: {size: 5}}, settings: {objects: [{<<: *guard, namespaces: [other]}]}, expect: *unguarded}
      - {edit: {spec: {size: 6}}, settings: *widgets, expect: {keeps: [/spec/size]}}

  - name: A cluster-scoped object keeps a label
    settings: {objects: [{apiVersion: v1, kind: Namespace, name: demo, fields: [metadata/labels]}]}
    stored: &namespace {apiVersion: v1, kind: Namespace}
    steps:
      - edit: {metadata: {labels: {team: vision}}}
        expect: {says: [Namespace demo now keeps /metadata/labels/team]}
      - by: operator
        replace: {<<: *namespace, metadata: {labels: {release: "2"}}}
        expect: {stored: {/metadata/labels: {release: "2", team: vision}}}

  - name: By default the labels and annotations are kept, and all outside metadata and status
    settings: *widgets
    stored: *widget
    steps:
      - edit: {metadata: {labels: {a: b}, annotations: {a: b}, finalizers: [a]}, status: {ready: true}, extra: 1}
        expect: {keeps: [/extra, /metadata/annotations/a, /metadata/labels/a]}
      - by: operator
        replace: *widget
        expect: {stored: {/extra: 1, /metadata/labels/a: b, /metadata/annotations/a: b}, absent: [/metadata/finalizers, /status]}

  - name: Only what fields names is kept, and a star reaches neither metadata nor status
    settings: {objects: [{<<: *guard, fields: ["*/col*"]}]}
    stored: *widget
    steps:
      - edit: {spec: {size: 5, colour: blue}, status: {colour: blue}, metadata: {colour: blue}}
        expect: {keeps: [/spec/colour]}
      - by: operator
        replace: *widget
        expect: {stored: {/spec: {size: 1, colour: blue}}}

  - name: Annotations that programs write for themselves are never kept
    settings: {objects: [{<<: *guard, fields: [metadata/labels, metadata/annotations]}]}
    stored: *widget
    steps:
      - edit:
          metadata:
            labels: {team: vision}
            annotations:
              note: mine
              operator-guard/other: a
              kubectl.kubernetes.io/last-applied-configuration: "{}"
              kubernetes.io/change-cause: a
              deployment.kubernetes.io/revision: "2"
              platform.opendatahub.io/version: "2"
              opendatahub.io/managed: "true"
        expect: {keeps: &two [/metadata/annotations/note, /metadata/labels/team]}
      - edit: {metadata: {annotations: {operator-guard/keep: "*"}}}
        expect: {keeps: *two}
      - by: operator
        replace: {<<: *widget, metadata: {annotations: {platform.opendatahub.io/version: "3"}}}
        expect:
          stored: {/metadata/annotations/note: mine, /metadata/annotations/platform.opendatahub.io~1version: "3"}
          absent: [/metadata/annotations/deployment.kubernetes.io~1revision]

  - name: operators and editors sort the writers
    settings: {objects: [{<<: *guard, operators: {users: [installer]}, editors: {fieldManagers: [ci]}}]}
    stored: *widget
    steps:
      - {by: installer, edit: {spec: {size: 2}}, expect: {keeps: []}}
      - {by: installer, manager: ci, edit: {spec: {size: 3}}, expect: {keeps: [/spec/size]}}

  - name: follow, untilUpgrade and pins take paths from the root
    settings: {objects: [{<<: *guard, follow: [spec/size], untilUpgrade: [spec/colour], pins: {spec/shape: round}}]}
    stored: *widget
    steps:
      - edit: {spec: {size: 5, colour: blue}}
        expect: {keeps: [/spec/colour], says: [does not keep /spec/size], stored: {/spec/shape: round}}
      - {edit: {spec: {shape: square}}, expect: {denied: 400, says: [/spec/shape pinned]}}
      - {by: operator, replace: *widget, expect: {stored: {/spec: {size: 1, colour: blue, shape: round}}}}
      - by: operator
        replace: {<<: *widget, spec: {size: 1, colour: green}}
        expect: {stored: {/spec/colour: green}, keeps: [], says: [no longer keeps /spec/colour]}

  - name: listKeys tells the items of a list apart
    settings: {objects: [{<<: *guard, listKeys: {spec/pools: zone}}]}
    stored: {<<: *widget, spec: {pools: [{zone: a, size: 1, image: "1"}]}}
    steps:
      - {edit: {spec: {pools: [{zone: a, size: 9, image: "1"}]}}, expect: {keeps: [/spec/pools/zone=a/size]}}
      - by: operator
        replace: {<<: *widget, spec: {pools: [{zone: a, size: 1, image: "2"}]}}
        expect: {stored: {/spec/pools: [{zone: a, size: 9, image: "2"}]}}

  - name: A freeze holds what is guarded, and lets metadata and status move
    settings: {objects: [{<<: *guard, managedAnnotation: example.com/managed}]}
    stored: *widget
    steps:
      - edit: {metadata: {annotations: {example.com/managed: "false"}}}
      - by: operator
        replace: {<<: *widget, metadata: {labels: {release: "2"}}, spec: {size: 2}, status: {ready: true}}
        expect:
          stored: {/spec: {size: 1, colour: red}, /metadata/labels/release: "2", /status/ready: true}
          says: [is frozen]
      - edit: {metadata: {annotations: {example.com/managed: null}}}
      - {by: operator, replace: {<<: *widget, spec: {size: 2}}, expect: {stored: {/spec: {size: 2}}}}

  - name: An edit under a parent that the operator drops lies dormant until that returns
    settings: *widgets
    stored: &with-parent {<<: *widget, spec: {size: 1, p: {a: 1, b: 1}}}
    steps:
      - edit: {spec: {p: {b: 2}}}
      - &drop {by: operator, replace: {<<: *widget, spec: {size: 1}}, expect: {absent: [/spec/p], keeps: [/spec/p/b], says: [lies dormant]}}
      - {<<: *drop, expect: {unchanged: true}}
      - {by: operator, replace: *with-parent, expect: {stored: {/spec/p: {a: 1, b: 2}}, neverSays: [dormant]}}

  - name: A parent that the editor added is theirs, even after the operator has shipped and dropped it
    settings: *widgets
    stored: {<<: *widget, spec: {size: 1}}
    steps:
      - edit: {spec: {p: {b: 2}}}
      - {<<: *drop, expect: {unchanged: true}}
      - {by: operator, replace: *with-parent, expect: {stored: {/spec/p: {a: 1, b: 2}}}}
      - {<<: *drop, expect: {stored: {/spec/p: {b: 2}}}}
      - {<<: *drop, expect: {unchanged: true}}

  - name: A parent that keep found may be the editor's, so it stays, and a repeat changes nothing
    settings: *widgets
    stored: *with-parent
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: spec/p/b}}}
      - {<<: *drop, expect: {stored: {/spec/p/b: 1}, keeps: [/spec/p/a, /spec/p/b]}}
      - {<<: *drop, expect: {unchanged: true}}
      - {<<: *drop, expect: {unchanged: true}}

  - name: A custom resource has no defaults that the policy knows of
    settings: *widgets
    stored: *widget
    steps:
      - edit: {spec: {ports: [{name: a, protocol: TCP}]}}
        expect: {keeps: [/spec/ports/name=a/name, /spec/ports/name=a/protocol]}

  - name: leaves edits dormant whose parent neither the stored object nor the operator has
    settings: {objects: [{apiVersion: example.com/v1, kind: Widget, name: demo}]}
    stored: {apiVersion: example.com/v1, kind: Widget, spec: {size: 1, part: {z: 1}}}
    steps:
      - edit: {spec: {part: {added: {leaf: 1}}}}
      - edit: {metadata: {annotations: {operator-guard/keep: spec/part/z}}}
      - bypass: {spec: {part: null}}
      - by: operator
        replace: {apiVersion: example.com/v1, kind: Widget, spec: {size: 2}}
        expect: {stored: {/spec: {size: 2}}, says: ["no place for the edit at /spec/part/added/leaf, /spec/part/z"]}
      - by: operator
        replace: {apiVersion: example.com/v1, kind: Widget, spec: {size: 2, part: {z: 2}}}
        expect: {stored: {/spec: {size: 2, part: {added: {leaf: 1}, z: 1}}}}
