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
  - name: records each changed field with the operator's value, and follows the operator elsewhere
    settings: *settings
    stored: *v1
    steps:
      - <<: *raise
        expect:
          record: [{path: /logger/limit, value: 4Gi, operatorValue: 1Gi}]
          says: ["ConfigMap apps/demo now keeps /logger/limit. To give a path back, set operator-guard/release."]
          neverSays: [4Gi]
      - <<: *upgrade
        expect:
          stored: {/data/logger: {image: "agent:2", limit: 4Gi, cpu: 2, tls: {verify: true}, url: broker}, /data/notes: newer text}
          record: [{path: /logger/limit, value: 4Gi, operatorValue: 2Gi, moved: true}]
          auditAnnotations: {kept: /logger/limit, operator-changed: /logger/limit}
          says: [kept its edits at /logger/limit, new value from the operator under the edit at /logger/limit]
          neverSays: [4Gi, 2Gi]
      - {<<: *upgrade, expect: {unchanged: true, neverSays: [new value]}}
      - {<<: *reconcile, expect: {absent: [/data/router, /data/logger/url]}}

  - name: lets all of the operator's metadata through
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {platform.opendatahub.io/version: "1", stale: x}}}
    steps:
      - *raise
      - by: operator
        replace: {<<: *v2, futureField: [1], metadata: {labels: {a: b}, annotations: {platform.opendatahub.io/version: "2"}}}
        expect:
          stored: {/metadata/annotations/platform.opendatahub.io~1version: "2", /metadata/labels/a: b, /futureField: [1]}
          absent: [/metadata/annotations/stale]

  - name: keeps removed fields, removed keys, null and text
    settings: *settings
    stored: *v1
    steps:
      - replace: {<<: *cm, data: {logger: {image: "agent:1", limit: null, tls: {verify: true}}, notes: mine}}
        expect:
          record:
            - {path: /deploy, removed: true, operatorValue: "{\n  \"mode\": \"Serverless\"\n}"}
            - {path: /logger/cpu, removed: true, operatorValue: 1}
            - {path: /logger/limit, value: null, operatorValue: 1Gi}
            - {path: /notes, value: mine, operatorValue: plain text}
      - <<: *upgrade
        expect: {stored: {/data/logger/limit: null, /data/notes: mine}, absent: [/data/deploy, /data/logger/cpu]}

  - name: counts binaryData whole, even where it decodes to JSON
    settings: *settings
    stored: &binary {<<: *cm, binaryData: {blob: e30=, other: AAAA}}
    steps:
      - edit: {binaryData: {blob: eyJhIjoxfQ==}}
        expect: {record: [{path: /blob, value: eyJhIjoxfQ==, binary: true, operatorValue: e30=, operatorBinary: true}]}
      - by: operator
        replace: {<<: *cm, data: {blob: now text}, binaryData: {other: BBBB}}
        expect: {stored: {/binaryData: {blob: eyJhIjoxfQ==, other: BBBB}}, absent: [/data/blob]}

  - name: takes reformatting for no edit
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {deploy: "{\r\n\t\"mode\" : \"Server\\u006cess\"\r\n}  \r\n"}}
        expect: {unpatched: true, silent: true}
      - {<<: *reconcile, expect: {unpatched: true, silent: true}}

  - name: rewrites a value in the operator's order, spelling and layout
    settings: *settings
    stored: {<<: *cm, data: {k: '{"a": 1, "z": 1}'}}
    steps:
      - edit: {data: {k: '{"a": 2.50, "z": 1}'}}
      - by: operator
        replace: {<<: *cm, data: {k: "{\n  \"z\": 1.10,\n  \"big\": 123456789012345678901234567890,\n  \"a\": 1E3\n}"}}
        expect: {stored: {/data/k: "{\n  \"z\": 1.10,\n  \"big\": 123456789012345678901234567890,\n  \"a\": 2.50\n}"}}

  - name: ends an override that is changed back
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - edit: {data: {logger: {limit: 1Gi}}}
        expect: {keeps: [], says: [operator's value again at /logger/limit, operator-guard/keep]}
      - {<<: *upgrade, expect: {unpatched: true, silent: true}}

  - name: stores a change under follow as typed until the operator's next write, and keeps the rest of the edit
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {image: mine, limit: 4Gi}}}
        expect:
          stored: {/data/logger/image: mine}
          keeps: [/logger/limit]
          says: [does not keep /logger/image, the operator's next write replaces this change]
      - edit: {data: {logger: {image: null}}}
        expect: {absent: [/data/logger/image], keeps: [/logger/limit], says: [does not keep /logger/image]}
      - {<<: *reconcile, expect: {stored: {/data/logger/image: "agent:1", /data/logger/limit: 4Gi}}}

  - name: ends an override that follow has come to cover
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - <<: *upgrade
        settings: {configMaps: [{name: demo, follow: ["logger/l*"]}]}
        expect: {stored: {/data/logger/limit: 2Gi}, keeps: [], says: [no longer keeps /logger/limit]}

  - name: delivers the image of a key that the editor added first
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {router: {limits: {memory: 3Gi}}}}
        expect: {keeps: [/router]}
      - {<<: *reconcile, expect: {unchanged: true}}
      - {<<: *upgrade, expect: {stored: {/data/router: {image: "router:2", limits: {memory: 3Gi}}}}}

  - name: leaves the fields of an added empty object to the operator
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {router: "{}"}}
      - {<<: *reconcile, expect: {unchanged: true}}
      - {<<: *upgrade, expect: {stored: {/data/router/image: "router:2"}}}

  - name: keeps an added object that the editor has emptied, until they remove it
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {mine: {a: 1}}}
      - edit: {data: {mine: {b: 1}}}
      - {edit: {data: {mine: {a: null, b: null}}}, expect: {record: [{path: /mine, value: "{}", operatorLacks: /mine}]}}
      - {<<: *reconcile, expect: {unchanged: true}}
      - {edit: {data: {mine: null}}, expect: {keeps: []}}

  - name: compares a key by field again once the editor brings it back
    settings: *settings
    stored: *v1
    steps:
      - {edit: {data: {logger: null}}, expect: {keeps: [/logger]}}
      - edit: {data: {logger: {image: "agent:1", limit: 4Gi, cpu: 1, tls: {verify: true}}}}
        expect: {keeps: [/logger/limit], stored: {/data/logger/image: "agent:1"}}

  - name: keeps the outermost missing part whole where an override has no place
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {tls: {ca: mine}}}}
      - by: operator
        replace: {<<: *cm, data: {logger: {image: "agent:2", tls: false}}}
        expect: {stored: {/data/logger: {image: "agent:2", tls: {verify: true, ca: mine}}}, says: [kept /logger/tls whole]}
      - by: operator
        replace: {<<: *cm, data: {logger: "now: yaml"}}
        expect: {stored: {/data/logger/tls/ca: mine, /data/logger/image: "agent:2"}, says: [kept /logger whole]}
      - {by: operator, replace: *cm, expect: {stored: {/data/logger/tls/ca: mine}, says: [kept /logger whole]}}

  - name: brings no key back for the sake of a removal
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {cpu: null}}}
      - {by: operator, replace: *cm, expect: {absent: [/data/logger], keeps: [/logger/cpu]}}

  - name: takes nothing from an operator that writes back what it read
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - {by: operator, edit: {metadata: {labels: {a: b}}}, expect: {unpatched: true, silent: true}}
      - by: operator
        edit: {data: {logger: {cpu: 3}}}
        expect: {record: [{path: /logger/limit, value: 4Gi, operatorValue: 1Gi, inferred: carried}], silent: true}

  - name: denies broken JSON by key, line and column, without quoting it
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {deploy: "{\n  \"mode\": \"secret\",\n}"}}
        expect: {denied: 400, says: [deploy (, line 3 column 1], neverSays: [secret, now keeps]}
      - {edit: {data: {deploy: "[]"}}, expect: {denied: 400, says: [deploy (expected]}}
      - {edit: {data: {deploy: "\uFEFF{\"mode\": \"Raw\"}"}}, expect: {denied: 400, says: [byte-order mark]}}

  - name: allows a return to the operator's text that is no JSON
    settings: *settings
    stored: *v1
    steps:
      - {edit: {data: {notes: '{"a": 1}'}}, expect: {keeps: [/notes]}}
      - {edit: {data: {notes: other text}}, expect: {denied: 400}}
      - {edit: {data: {notes: plain text}}, expect: {keeps: []}}

  - name: merges a value that the operator ships with a byte-order mark, CRLF and trailing space
    settings: *settings
    stored: {<<: *cm, data: {k: "\uFEFF{\r\n \"a\": 1,\r\n \"b\": 1\r\n} "}}
    steps:
      - {edit: {data: {k: "\uFEFF{\r\n \"a\": 2,\r\n \"b\": 1\r\n} "}}, expect: {keeps: [/k/a]}}
      - by: operator
        replace: {<<: *cm, data: {k: "\uFEFF{\r\n \"a\": 1,\r\n \"b\": 5\r\n} "}}
        expect: {stored: {/data/k: "\uFEFF{\r\n \"a\": 2,\r\n \"b\": 5\r\n} "}}

  - name: takes the last of a duplicate field, and says so
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {deploy: '{"mode": "Raw", "mode": "Serverless"}'}}
        expect: {keeps: [], says: [duplicate field /deploy/mode]}

  - name: takes the JSON library's own marker for a field like any other
    settings: *settings
    stored: &marker {<<: *cm, data: {k: '{"a":1,"in":{"$serde_json::private::RawValue":"1"}}'}}
    steps:
      - {edit: {data: {k: '{"a":2,"in":{"$serde_json::private::RawValue":"1"}}'}}, expect: {keeps: [/k/a]}}
      - {by: operator, replace: *marker, expect: {unchanged: true}}

  - name: escapes paths, and sorts the record by them
    settings: *settings
    stored: {<<: *cm, data: {a: "{}", a-b: x}}
    steps:
      - edit: {data: {a: {"x/y~\n": 1}, a-b: y}}
        expect: {keeps: [/a-b, "/a/x~1y~0\n"], says: ['/a/x~1y~0\n']}

  - name: tells editors from operators by user, group and field manager
    settings:
      configMaps:
        - {name: demo, namespaces: [elsewhere], operators: {users: ["*"]}}
        - name: "de*"
          operators: {fieldManagers: [helm], groups: [robots]}
          editors: {users: ["system:serviceaccount:argocd:*"]}
    stored: *v1
    steps:
      - {<<: *raise, by: "system:serviceaccount:argocd:controller", expect: {keeps: [/logger/limit]}}
      - {replace: *v1, request: {options: {fieldManager: helm}}, expect: {unchanged: true}}
      - {replace: *v1, request: {userInfo: {groups: [robots]}}, expect: {unchanged: true}}
      - {<<: *reconcile, expect: {unchanged: true}}
      - {replace: *v1, expect: {keeps: []}}

  - name: leaves other ConfigMaps, and other kinds of that name, alone
    settings: *settings
    stored: {<<: *v1, metadata: {name: other}}
    steps:
      - {<<: *raise, expect: {unpatched: true, silent: true}}
      - {bypass: {kind: Secret, metadata: {name: demo}}}
      - {edit: {data: {notes: mine}}, expect: {unpatched: true, silent: true}}

  - name: never patches the data of a ConfigMap that is immutable or being deleted, nor blocks a deletion
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - story: The write that makes it immutable is the last that can carry the edit.
        by: operator
        replace: {<<: *v1, immutable: true}
        expect: {stored: {/data/logger/limit: 4Gi}}
      - by: operator
        replace: {<<: *v2, immutable: true}
        expect: {stored: {/data/logger/limit: 2Gi}, keeps: [/logger/limit]}
      - bypass: {immutable: null, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
      - {<<: *reconcile, expect: {unpatched: true, silent: true}}
      - {edit: {}, request: {operation: DELETE, object: null}, expect: {unpatched: true, silent: true}}

  - name: applies only the first entry that matches
    settings: {configMaps: [{name: demo, follow: [notes]}, {name: "*", follow: [logger]}]}
    stored: *v1
    steps:
      - {edit: {data: {logger: {limit: 4Gi}, notes: mine}}, expect: {keeps: [/logger/limit], says: [does not keep /notes]}}

  - name: tells kept values from removals, and from lines
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {limit: 4Gi, cpu: null}, notes: "two\nlines"}}
        expect: {says: [now keeps /logger/limit., now keeps the removal at /logger/cpu., "/notes (lines 1, 2)"]}

  - name: lets the operator repeat the upgrade that made the ConfigMap immutable
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - &seals {by: operator, replace: {<<: *v2, immutable: true}, expect: {stored: {/data/logger/limit: 4Gi, /data/logger/cpu: 2}}}
      - {<<: *seals, expect: {unchanged: true}}
      - {<<: *seals, expect: {unchanged: true}}

  - name: holds none of the operator's text for the sake of a removal that has no place in it
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {cpu: null}}}
      - {by: operator, replace: {<<: *cm, data: {logger: "limit: 1Gi"}}, expect: {says: [lies dormant]}}
      - {by: operator, replace: {<<: *cm, data: {logger: "limit: 2Gi"}}, expect: {stored: {/data/logger: "limit: 2Gi"}}}
      - {<<: *upgrade, expect: {absent: [/data/logger/cpu], neverSays: [dormant]}}

  - name: keeps an added key as one edit, also once it is JSON
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {mine: "a: 1"}}
      - {edit: {data: {mine: '{"a": 1}'}}, expect: {keeps: [/mine]}}

  - name: ends the removal of a key that the editor brings back with only followed fields
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: null}}
      - {edit: {data: {logger: {image: mine}}}, expect: {neverSays: [bypassed]}}
      - {<<: *reconcile, expect: {stored: {/data/logger: {image: "agent:1"}}}}
