shared:
  - &settings {configMaps: [{name: demo, formats: {conf: lines}}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &v1 {<<: *cm, data: {app: {limit: 1}, conf: "cache=30\nmode=a\nimage=1\n"}}
  - &v2 {<<: *cm, data: {app: {limit: 2}, conf: "cache=60\nmode=a\nimage=2\n"}}
  - &edit {edit: {data: {conf: "cache=99\nmode=a\nimage=1\n"}}}
  - &conflict {by: operator, replace: *v2, expect: {code: 409, says: [conflict in /conf], stored: {/data/conf: "cache=99\nmode=a\nimage=2\n"}}}
  - &deployment {apiVersion: apps/v1, kind: Deployment}
  - &small {<<: *deployment, spec: {template: {spec: {containers: [{name: main, resources: {limits: {memory: 4Gi}, requests: {memory: 1Gi}}}]}}}}
  - &large {<<: *deployment, spec: {template: {spec: {containers: [{name: main, resources: {limits: {memory: 4Gi}, requests: {memory: 3Gi}}}]}}}}
  - &larger {<<: *deployment, spec: {template: {spec: {containers: [{name: main, resources: {limits: {memory: 4Gi}, requests: {memory: 4Gi}}}]}}}}
  - &lower {edit: {spec: {template: {spec: {containers: [{name: main, resources: {limits: {memory: 2Gi}, requests: {memory: 1Gi}}}]}}}}}

scenarios:
  - name: a conflict fails the audit and is counted, until keep marks it as seen
    settings: *settings
    stored: *v1
    steps:
      - {<<: *edit, by: bob}
      - *conflict
      - {by: operator, replace: *v2, expect: {code: 409, unchanged: true}}
      - {audit: true, expect: {denied: 400, says: [has a conflict in /conf]}}
      - edit: {metadata: {annotations: {operator-guard/keep: conf}}}
        expect:
          says: [marked the edit at /conf as seen]
          record: [{path: /conf, value: "cache=99\nmode=a\nimage=2\n", operatorValue: "cache=60\nmode=a\nimage=2\n", by: bob}]
      - {by: operator, replace: *v2, expect: {unchanged: true}}
      - {audit: true}

  - name: keep of a parent or a glob adopts, and marks nothing as seen
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app: {limit: 4}}}
      - {by: operator, replace: *v2}
      - {edit: {metadata: {annotations: {operator-guard/keep: "app/*"}}}, expect: {record: [{path: /app/limit, value: 4, operatorValue: 2, moved: true}]}}
      - {edit: {metadata: {annotations: {operator-guard/keep: app/limit}}}, expect: {record: [{path: /app/limit, value: 4, operatorValue: 2}]}}

  - name: a rollback ends a conflict, and gives the text that the editor wrote
    settings: *settings
    stored: *v1
    steps:
      - *edit
      - *conflict
      - by: operator
        replace: *v1
        expect:
          says: [no longer has a conflict in /conf]
          record: [{path: /conf, value: "cache=99\nmode=a\nimage=1\n", operatorValue: "cache=30\nmode=a\nimage=1\n"}]

  - name: a later release that takes the conflicting change back ends the conflict, and an echo does not
    settings: *settings
    stored: *v1
    steps:
      - *edit
      - *conflict
      - {by: operator, edit: {data: {other: new}}, expect: {code: 409}}
      - {by: operator, replace: {<<: *cm, data: {conf: "cache=60\nmode=a\nimage=3\n"}}, expect: {code: 409}}
      - {by: operator, replace: {<<: *cm, data: {conf: "cache=30\nmode=a\nimage=4\n"}}, expect: {stored: {/data/conf: "cache=99\nmode=a\nimage=4\n"}}}

  - name: a field that each reconcile has to hold back is seen once, and flagged again when it changes
    settings: {objects: [{apiVersion: apps/v1, kind: Deployment, name: demo}]}
    stored: *small
    steps:
      - *lower
      - {by: operator, replace: *large, expect: {code: 409}}
      - {by: operator, replace: *large, expect: {code: 409, unchanged: true}}
      - edit: {metadata: {annotations: {operator-guard/keep: spec/template/spec/containers/name=main/resources/limits/memory}}}
      - {by: operator, replace: *large, expect: {unchanged: true}}
      - {by: operator, replace: *larger, expect: {code: 409}}
      - {by: operator, replace: *small, expect: {says: [no longer has a conflict]}}

  - name: the first value of the operator's that differs from an adopted one is flagged
    settings: *settings
    stored: {<<: *cm, data: {app: {limit: 4, same: 1, mine: 1}}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: app}}}
      - by: operator
        replace: {<<: *cm, data: {app: {limit: 1, same: 1}}}
        expect:
          says: [new value from the operator under the edit at /app/limit.]
          record: [{path: /app/limit, value: 4, operatorValue: 1, moved: true}, {path: /app/mine, value: 1, operatorLacks: /app/mine}, {path: /app/same, value: 1, operatorValue: 1, inferred: carried}]

  - name: a reason goes to the edits that its write makes or keeps
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app: {other: 1}}}
      - edit: {metadata: {annotations: {operator-guard/reason: "ticket \"7\""}}, data: {app: {limit: 4}}}
        expect:
          absent: [/metadata/annotations/operator-guard~1reason]
          record: [{path: /app/limit, value: 4, operatorValue: 1, reason: "ticket \"7\""}, {path: /app/other, value: 1, operatorLacks: /app/other}]
      - {edit: {metadata: {annotations: {operator-guard/reason: alone}}}, expect: {says: [makes and keeps no edit], unchanged: true}}
      - {by: operator, replace: *v2}
      - edit: {metadata: {annotations: {operator-guard/reason: seen, operator-guard/keep: "app/limit,app/other"}}}
        expect: {record: [{path: /app/limit, value: 4, operatorValue: 2, reason: seen}, {path: /app/other, value: 1, operatorLacks: /app/other, reason: seen}]}
      - edit:
          metadata:
            annotations:
              operator-guard/reason: "éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé!"
        expect: {denied: 400, says: [257 bytes]}
