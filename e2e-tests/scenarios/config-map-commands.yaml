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
  - &upgrade {by: operator, replace: *v2}

scenarios:
  - name: keep adopts present values leaf by leaf, skipping follow
    settings: *settings
    stored: *v1
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: " log* , /notes"}}}
        expect: {keeps: [/logger/cpu, /logger/limit, /logger/tls/verify, /notes], absent: [/metadata/annotations/operator-guard~1keep]}
      - <<: *upgrade
        expect: {stored: {/data/logger: {image: "agent:2", limit: 1Gi, cpu: 1, tls: {verify: true}, url: broker}, /data/notes: plain text}}

  - name: keep adopts the value of a bypassing write
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - bypass: {data: {logger: {limit: 16Gi}}}
      - edit: {metadata: {annotations: {operator-guard/keep: logger/limit}}}
        expect: {record: [{path: /logger/limit, value: 16Gi, operatorValue: 1Gi}]}

  - name: release puts the operator's values back at once
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {limit: 4Gi, cpu: null, tls: {ca: {pem: x}}}, mine: {a: 1}, notes: mine}}
      - *upgrade
      - edit: {metadata: {annotations: {operator-guard/release: "logger,mine"}}}
        expect:
          stored: {/data/logger: {image: "agent:2", limit: 2Gi, cpu: 2, tls: {verify: true}, url: broker}}
          absent: [/data/mine, /metadata/annotations/operator-guard~1release]
          keeps: [/notes]

  - name: release waits for the operator where its value is not known
    settings: *settings
    stored: *v1
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: notes}}}
      - edit: {metadata: {annotations: {operator-guard/release: "*"}}}
        expect: {keeps: [], stored: {/data/notes: plain text}, says: [from its next write]}

  - name: denies a path that names nothing, with the nearest that exists
    settings: *settings
    stored: *v1
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: loger/limt}}}, expect: {denied: 400, says: ["Did you mean /logger/limit?"]}}
      - *raise
      - {edit: {metadata: {annotations: {operator-guard/release: logger/Limit}}}, expect: {denied: 400, says: ["Did you mean /logger/limit?"]}}
      - {edit: {metadata: {annotations: {operator-guard/release: " , "}}}, expect: {denied: 400, says: [names no path]}}
      - {edit: {metadata: {annotations: {operator-guard/keep: "a~b"}}}, expect: {denied: 400, says: [stray ~]}}
      - {edit: {metadata: {annotations: {operator-guard/release: deploy}}}, expect: {unchanged: true, says: [nothing to release]}}

  - name: denies the release of a part of what is kept whole
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {logger: {limit: {soft: 1, hard: 2}}}}
      - {edit: {metadata: {annotations: {operator-guard/release: logger/limit/soft}}}, expect: {denied: 400, says: [Release /logger/limit.]}}

  - name: drops an operator's commands
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - by: operator
        edit: {metadata: {annotations: {operator-guard/release: "*", operator-guard/keep: nonsense}}}
        expect: {unchanged: true, says: [only an editor]}
