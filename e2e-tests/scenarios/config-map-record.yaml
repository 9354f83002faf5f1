shared:
  - &settings {configMaps: [{name: demo, follow: ["*/image"]}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &v1
    <<: *cm
    data:
      logger: {image: "agent:1", limit: 1Gi, cpu: 1, tls: {verify: true}}
      deploy: {mode: Serverless}
      notes: plain text
  - &v2
    <<: *cm
    data:
      logger: {image: "agent:2", limit: 2Gi, cpu: 2, tls: {verify: true}, url: broker}
      deploy: {mode: Serverless}
      router: {image: "router:2"}
      notes: newer text
  - &raise {edit: {data: {logger: {limit: 4Gi}}}}
  - &reconcile {by: operator, replace: *v1}
  - &upgrade {by: operator, replace: *v2}

scenarios:
  - name: puts back a record that an update drops or alters, and drops one that its data does not show
    settings: *settings
    stored: *v1
    steps:
      - {edit: {metadata: {annotations: {operator-guard/overrides: '{"version":1,"overrides":[{"path":"/notes","value":"mine"}]}'}}}, expect: {keeps: []}}
      - *raise
      - {edit: {metadata: {annotations: null}}, expect: {unchanged: true}}
      - {edit: {metadata: {annotations: {operator-guard/overrides: "{}"}}}, expect: {unchanged: true}}

  - name: honours the record of a restore, where an editor's data wins
    settings: *settings
    steps:
      - by: operator
        create: &backup
          <<: *v2
          metadata:
            annotations:
              operator-guard/overrides: '{"version": 1, "overrides": [{"path": "/logger/limit", "value": "4Gi", "operatorValue": "1Gi"}]}'
        expect: {stored: {/data/logger/limit: 4Gi}}
      - create: *backup
        expect: {record: [{path: /logger/limit, value: 2Gi, operatorValue: 1Gi, claimed: true}]}
      - {<<: *reconcile, expect: {stored: {/data/logger/limit: 2Gi}}}
      - {create: *v1, expect: {unpatched: true, says: [keeps nothing yet]}}
      - story: A validating instance never checks the record that a write brings.
        by: operator
        create: *backup
        settings: {mutate: false}
        expect: {unpatched: true, silent: true}

  - name: an unrelated edit leaves a bypassing write alone, and the operator's next write undoes it
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {cpu: 9}}}
      - {audit: true, expect: {says: ["ConfigMap apps/demo keeps /logger/cpu."], unpatched: true}}
      - bypass: {data: {logger: {cpu: 16}}}
      - edit: {metadata: {finalizers: [unrelated]}}
        expect: {unpatched: true, says: [differs from what is kept at /logger/cpu]}
      - {audit: true, expect: {denied: 400, says: [differs from what is kept at /logger/cpu]}}
      - {<<: *reconcile, expect: {stored: {/data/logger/cpu: 9}}}

  - name: restores an override whose key a bypassing write removed
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {mine: {a: 1}}}
      - bypass: {data: {mine: null}}
      - {<<: *reconcile, expect: {stored: {/data/mine/a: 1}}}

  - name: gives up a value that is recorded by path alone once a bypassing write has removed it
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {operator-guard/overrides: '{"version":1,"overrides":[{"path":"/notes"}]}'}}}
    steps:
      - bypass: {data: {notes: null}}
      - {<<: *upgrade, expect: {keeps: [], stored: {/data/notes: newer text}, says: [no longer keeps /notes]}}

  - name: treats an unreadable or newer record as a freeze, until an editor releases everything
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {operator-guard/overrides: "{oops"}}}
    steps:
      - {<<: *upgrade, expect: {unchanged: true, says: [unreadable, operator-guard/release=*]}}
      - bypass: {metadata: {annotations: {operator-guard/overrides: '{"version": 5, "overrides": []}'}}}
      - {<<: *upgrade, expect: {unchanged: true, says: [newer version]}}
      - {<<: *raise, expect: {unpatched: true, says: [edits are not recorded]}}
      - {audit: true, expect: {denied: 400, says: [unreadable]}}
      - {edit: {metadata: {annotations: {operator-guard/release: logger}}}, expect: {denied: 400}}
      - edit: {metadata: {annotations: {operator-guard/release: "*"}}}
        expect: {keeps: [], says: [dropped its unreadable record]}
      - {<<: *upgrade, expect: {unpatched: true, absent: [/metadata/annotations/operator-guard~1overrides]}}

  - name: without a mutating instance, denies an operator's write that would lose an edit
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - {<<: *upgrade, settings: {mutate: false}, expect: {denied: 400, says: [would lose its edits at /logger/limit]}}
      - {edit: {data: {notes: mine}}, expect: {unpatched: true}}
      - {edit: {data: {deploy: "{"}}, expect: {denied: 400}}
      - {edit: {metadata: {annotations: {operator-guard/keep: notes}}}, expect: {unpatched: true, says: [ignores operator-guard/keep]}}

  - name: leaves an edited key to its applier, and none to the editor's tool
    settings: *settings
    stored:
      <<: *v1
      metadata:
        managedFields:
          - {manager: kserve, operation: Apply, fieldsV1: {"f:data": {"f:deploy": {}, "f:logger": {}}}}
    steps:
      - edit:
          data: {logger: {limit: 4Gi}, router: {limit: 1Gi}}
          metadata:
            managedFields:
              - {manager: kserve, operation: Apply, fieldsV1: {"f:data": {"f:deploy": {}}}}
              - {manager: kubectl-edit, operation: Update, fieldsV1: {"f:data": {"f:logger": {}, "f:router": {}}, "f:metadata": {"f:labels": {}}}}
        expect:
          stored:
            /metadata/managedFields:
              - {manager: kserve, operation: Apply, fieldsV1: {"f:data": {"f:deploy": {}, "f:logger": {}}}}
      - edit: {metadata: {annotations: {operator-guard/release: "*"}}}
        expect: {stored: {/metadata/managedFields/0/fieldsV1: {"f:data": {"f:deploy": {}, "f:logger": {}}}}}

  - name: restores by an update the entries that its data shows, whoever sends it
    settings: *settings
    stored: *v2
    steps:
      - by: operator
        replace: &saved
          <<: *v1
          data: {logger: {image: "agent:1", limit: 4Gi, cpu: 1}, notes: plain text}
          metadata:
            annotations:
              operator-guard/overrides: '{"version": 2, "overrides": [{"path": "/logger/limit", "value": "4Gi", "by": "bob"}, {"path": "/notes", "value": "gone"}]}'
        expect: {record: [{path: /logger/limit, value: 4Gi, by: bob, mayBeUpgrade: true}], says: [restored its record]}
      - {<<: *upgrade, expect: {stored: {/data/logger/limit: 4Gi, /data/logger/cpu: 2, /data/notes: newer text}}}
      - {by: operator, create: *v2}
      - {replace: *saved, expect: {record: [{path: /logger/limit, value: 4Gi, by: alice, mayBeUpgrade: true}]}}
      - {create: *saved, expect: {says: [Only the recorded paths are protected]}}

  - name: takes no backup's record over one that has edits
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {notes: mine}}
      - {by: operator, replace: *saved, expect: {keeps: [/notes], stored: {/data/notes: mine}}}

  - name: takes no record for its own output that does not name the stored object
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - edit: {metadata: {annotations: {operator-guard/overrides: '{"version":2,"overrides":[],"replaces":"0000000000000000"}'}}}
        expect: {unchanged: true}

  - name: brings an edit back where a bypassing write left something else in its parent's place
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {tls: {ca: mine}, extra: {a: 1}}, mine: {a: 1}}}
      - bypass: {data: {logger: {tls: false, extra: [1]}, mine: text}}
      - {by: operator, edit: {}, expect: {stored: {/data/logger/extra: {a: 1}, /data/mine/a: 1}, says: [no place for the edit at /logger/tls/ca]}}
      - {<<: *reconcile, expect: &back {stored: {/data/logger/tls/ca: mine, /data/logger/extra: {a: 1}, /data/mine/a: 1}}}
      - bypass: {data: {logger: "a: text", mine: "a: 2"}}
      - {<<: *reconcile, expect: *back}

  - name: names who made each edit and when, and only an edit changes that
    settings: *settings
    stored: *v1
    steps:
      - edit:
          data: {logger: {limit: 4Gi}}
          metadata: {managedFields: [{manager: kubectl-edit, operation: Update, time: "2026-01-02T03:04:05Z", fieldsV1: {"f:data": {"f:logger": {}}}}]}
      - {by: bob, edit: {data: {notes: mine}}}
      - <<: *upgrade
        expect:
          record:
            - {path: /logger/limit, value: 4Gi, operatorValue: 2Gi, moved: true, by: alice, at: "2026-01-02T03:04:05Z"}
            - {path: /notes, value: mine, operatorValue: newer text, moved: true, by: bob}
          absent: [/metadata/annotations/operator-guard~1overrides/overrides/1/at]
      - {audit: true, expect: {denied: 400, says: ["new value from the operator under the edit at /logger/limit, /notes."]}}
      - by: bob
        edit: {data: {logger: {limit: 8Gi}}}
        expect:
          stored: {/metadata/annotations/operator-guard~1overrides/overrides/0: {path: /logger/limit, value: 8Gi, operatorValue: 2Gi, by: bob}}

  - name: cannot read a record with an unknown top-level field
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {operator-guard/overrides: '{"version": 2, "overrides": [], "future": 1}'}}}
    steps:
      - {<<: *upgrade, expect: {unchanged: true, says: [unreadable]}}
      - bypass: {metadata: {annotations: {operator-guard/overrides: '{"version": 1, "overrides": [], "replaces": "a"}'}}}
      - {<<: *upgrade, expect: {unchanged: true, says: [unreadable]}}

  - name: brings an added key back, where a bypassing write and the operator both have a text
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {mine: {a: 1}}}
      - bypass: {data: {mine: one text}}
      - &text {by: operator, replace: {<<: *cm, data: {mine: another}}, expect: {stored: {/data/mine/a: 1}, says: [new value]}}
      - {<<: *text, expect: {unchanged: true}}
      - {<<: *reconcile, expect: {stored: {/data/mine/a: 1}}}
