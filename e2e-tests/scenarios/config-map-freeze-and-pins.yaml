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
  - name: a freeze holds the data and its own annotation, and lets other metadata through
    settings: *settings
    stored: {<<: *v1, binaryData: {blob: AAAA}, metadata: {annotations: {opendatahub.io/managed: "false"}}}
    steps:
      - by: operator
        replace: {<<: *v2, metadata: {ownerReferences: [{uid: new}], annotations: {opendatahub.io/managed: "true", version: "2"}}}
        expect:
          stored:
            /data/logger/image: agent:1
            /binaryData/blob: AAAA
            /metadata/ownerReferences: [{uid: new}]
            /metadata/annotations: {opendatahub.io/managed: "false", version: "2"}
          absent: [/data/router]
          says: [is frozen, /router]
      - {by: operator, edit: {metadata: {labels: {a: b}}}, expect: {silent: true, unpatched: true}}
      - {by: operator, edit: {metadata: {annotations: null}}, expect: {stored: {/metadata/annotations: {opendatahub.io/managed: "false"}}}}
      - {<<: *upgrade, settings: {mutate: false}, expect: {denied: 400, says: [is frozen]}}

  - name: under a freeze edits are recorded, none ends by itself, and release changes no data
    settings: {configMaps: [{name: demo, managedAnnotation: example.com/managed}]}
    stored: {<<: *v1, metadata: {annotations: {example.com/managed: "false"}}}
    steps:
      - edit: {data: {logger: {limit: 4Gi}, notes: mine}}
      - {edit: {data: {logger: {limit: 1Gi}}}, expect: {keeps: [/logger/limit, /notes]}}
      - {edit: {metadata: {annotations: {operator-guard/release: notes}}}, expect: {keeps: [/logger/limit], stored: {/data/notes: mine}}}
      - {edit: {metadata: {annotations: {example.com/managed: null}}}, expect: {says: [no longer frozen, operator-guard/keep]}}
      - <<: *upgrade
        expect: {stored: {/data/logger/limit: 1Gi, /data/notes: newer text}, absent: [/metadata/annotations/example.com~1managed]}

  - name: an operator can set the freeze, and the record then learns what it would have written
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - {by: operator, edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}, expect: {unpatched: true}}
      - <<: *upgrade
        expect:
          stored: {/data/logger/image: "agent:1"}
          record: [{path: /logger/limit, value: 4Gi, operatorValue: 2Gi, moved: true}]
          auditAnnotations: {frozen: "the annotation opendatahub.io/managed, /logger, /notes, /router"}

  - name: pins hold on creation, and over follow, overrides and a freeze
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {limit: 4Gi}}, metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - <<: *upgrade
        settings: {configMaps: [{name: demo, follow: ["*/image"], pins: {logger/limit: 8Gi, logger/image: pinned, logger/a/b: [1]}}]}
        expect: &pinned {stored: {/data/logger/limit: 8Gi, /data/logger/image: pinned, /data/logger/a/b: [1]}}
      - {edit: {metadata: {annotations: {opendatahub.io/managed: null}}}, expect: {neverSays: [bypassed]}}
      - {<<: *upgrade, expect: *pinned}
      - {audit: true}
      - {by: operator, create: *v1, expect: *pinned}
      - {create: *v1, expect: *pinned}

  - name: a new pin blocks no unrelated edit, and only a change of it is denied
    settings: {configMaps: [{name: demo, pins: {logger/limit: 8Gi}}]}
    stored: *v1
    steps:
      - {audit: true, expect: {denied: 400, says: [differs from the pin of /logger/limit]}}
      - {edit: {data: {notes: mine}}, expect: {keeps: [/notes], stored: {/data/logger/limit: 8Gi}}}
      - {<<: *raise, expect: {denied: 400, says: [/logger/limit pinned], neverSays: [8Gi, 4Gi]}}
      - {edit: {data: {logger: null}}, expect: {denied: 400}}
      - bypass: {data: {logger: {limit: 1Gi}}}
      - {edit: {data: {logger: {limit: 8Gi}}}, expect: {keeps: [/notes]}}
      - {by: operator, create: *v1, settings: {mutate: false}, expect: {denied: 400, says: [differs from the pin]}}
      - {create: *v1, expect: {denied: 400, says: [differs from the pin]}}

  - name: a pin leaves an immutable ConfigMap alone, and says so
    settings: {configMaps: [{name: demo, pins: {logger/limit: 8Gi}}]}
    steps:
      - {create: {<<: *v1, immutable: true}, expect: {unpatched: true, says: [its pins are not applied]}}

  - name: a pin creates no key unless it names the whole of one
    settings: {configMaps: [{name: demo, pins: {absent/a: 1, notes/a: 1, text: hello, port: 8080, json: {a: 1}}}]}
    steps:
      - by: operator
        create: *v1
        expect:
          stored: {/data/text: hello, /data/port: "8080", /data/json/a: 1, /data/notes: plain text}
          absent: [/data/absent]
          says: ["no place for the pin of /absent/a, /notes/a"]
      - {<<: *reconcile, expect: {unchanged: true}}
      - story: A key that an editor adds to give the pin a place stays.
        edit: {data: {absent: {a: 1}}}
      - {<<: *reconcile, expect: {unchanged: true}}

  - name: label findings on an operator's write only warn
    settings: {configMaps: [{name: demo}], labels: {required: [team]}}
    steps:
      - {by: operator, create: *v1, expect: {says: [lacks the required label "team"]}}
      - {create: *v1, expect: {denied: 400}}

  - name: writes a pinned number or boolean as a string where the operator has one, and warns of any other type
    settings: {configMaps: [{name: demo, pins: {logger/limit: 2, deploy/mode: true}}]}
    stored: *v1
    steps:
      - {<<: *reconcile, expect: {stored: {/data/logger/limit: "2", /data/deploy/mode: "true"}, neverSays: [another type]}}
      - {edit: {data: {logger: {limit: 2}}}, expect: {denied: 400}}
      - {audit: true}
      - <<: *reconcile
        settings: {configMaps: [{name: demo, pins: {logger/cpu: lots, logger/tls: false}}]}
        expect: {stored: {/data/logger/cpu: lots}, says: ["/logger/cpu, /logger/tls set by the policy's pins, to a value of another type"]}

  - name: warns on each write of a pin with a star, and of an entry that an earlier one hides
    settings: {configMaps: [{name: "d*", pins: {"logger/*": 8Gi}}, {name: demo, follow: [notes]}]}
    stored: *v1
    steps:
      - {<<: *reconcile, expect: &mistakes {says: ["* is no glob", "never guarded by configMaps[1]"]}}
      - {<<: *raise, expect: *mistakes}
      - {bypass: {metadata: {name: dry}}}
      - {edit: {data: {notes: mine}}, expect: {neverSays: [never guarded]}}

  - name: takes a pin that it sets inside a kept value for no edit
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {limit: {soft: 1}}}}
      - edit: {metadata: {finalizers: [a]}}
        settings: {configMaps: [{name: demo, pins: {logger/limit/hard: 2}}]}
        expect: {stored: {/data/logger/limit: {soft: 1, hard: 2}}, record: [{path: /logger/limit, value: {soft: 1}, operatorValue: 1Gi}]}

  - name: takes the objects that a new pin makes for no edit, and keeps a key that has only followed fields
    settings: {configMaps: [{name: demo, follow: ["*/image"], pins: {logger/a/b: 1}}]}
    stored: *v1
    steps:
      - {edit: {data: {mine: {image: {tag: 1}}}}, expect: {keeps: [/mine], stored: {/data/logger/a/b: 1}}}
      - edit: {data: {other: {x: 1}}}
        settings: {configMaps: [{name: demo, pins: {other/a/b: 1}}]}
        expect: {keeps: [/mine, /other], stored: {/data/other/a/b: 1}}

  - name: lets no edit fall dormant under a freeze, where no write could have laid it
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {opendatahub.io/managed: "false"}}}
    steps:
      - *raise
      - bypass: {data: {logger: a text}}
      - {<<: *upgrade, expect: {record: [{path: /logger/limit, value: 4Gi, operatorValue: 2Gi, moved: true}]}}

  - name: keeps what was released under a freeze, if the write that lifts it says so
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {mine: text}}
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - edit: {metadata: {annotations: {operator-guard/release: mine}}}
      - edit: {metadata: {annotations: {opendatahub.io/managed: null, operator-guard/keep: mine}}}
        expect: {keeps: [/mine], stored: {/data/mine: text}}

  - name: undoes an addition of version 2 that was released under a freeze
    settings: *settings
    stored:
      <<: *cm
      metadata:
        annotations:
          opendatahub.io/managed: "false"
          operator-guard/overrides: '{"version":2,"overrides":[{"path":"/mine","value":"text","operatorLacks":"/mine","by":"alice"}]}'
      data: {notes: plain text, mine: text}
    steps:
      - {edit: {metadata: {annotations: {operator-guard/release: mine}}}, expect: {stored: {/data/mine: text}}}
      - {edit: {metadata: {annotations: {opendatahub.io/managed: null}}}, expect: {absent: [/data/mine]}}
