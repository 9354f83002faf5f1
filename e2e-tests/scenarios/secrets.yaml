shared:
  - &settings {objects: [{apiVersion: v1, kind: Secret, name: demo}]}
  - &secret {apiVersion: v1, kind: Secret, type: Opaque}
  - &v1 {<<: *secret, data: {password: Zmlyc3Q=, user: b25l}}
  - &v2 {<<: *secret, data: {password: c2Vjb25k, user: dHdv, token: bmV3}}

scenarios:
  - name: a generated password is kept by its path alone, and the other keys follow
    settings: *settings
    stored: *v1
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: data/password}}}, expect: {record: &kept [{path: /data/password}]}}
      - by: operator
        replace: *v2
        expect: {stored: {/data: {password: Zmlyc3Q=, user: dHdv, token: bmV3}}, record: *kept, neverSays: [new value]}
      - {by: operator, replace: *v2, expect: {unchanged: true}}
      - {edit: {metadata: {annotations: {operator-guard/release: data/password}}}, expect: {stored: {/data/password: Zmlyc3Q=}, keeps: []}}
      - {by: operator, replace: *v2, expect: {stored: {/data/password: c2Vjb25k}}}

  - name: a change, an addition and a removal are kept without a value
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {password: bWluZQ==, user: null, extra: bW9yZQ==}}
        expect: {record: &edits [{path: /data/extra, operatorLacks: /data/extra}, {path: /data/password}, {path: /data/user, removed: true}]}
      - {by: operator, replace: *v2, expect: {stored: {/data: {password: bWluZQ==, extra: bW9yZQ==, token: bmV3}}, record: *edits}}
      - {by: operator, replace: *secret, expect: {stored: {/data: {password: bWluZQ==, extra: bW9yZQ==}}}}
      - {edit: {metadata: {annotations: {operator-guard/release: data/extra}}}, expect: {absent: [/data/extra]}}

  - name: a freeze holds every key
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {opendatahub.io/managed: "false"}}}
    steps:
      - {by: operator, replace: *v2, expect: {stored: {/data: {password: Zmlyc3Q=, user: b25l}}}}

  - name: the manifest of a client-side apply stays as it was sent
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {password: bWluZQ==}, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: manifest}}}
        expect: {stored: {/data/password: bWluZQ==, /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: manifest}}

  - name: there is no import and no audit
    settings: *settings
    stored: *v1
    steps:
      - edit: {metadata: {annotations: {operator-guard/import: '{"version": 3, "overrides": [{"path": "/data/password", "value": "bWluZQ=="}]}'}}}
        expect: {denied: 400, says: [never saved], neverSays: [bWluZQ]}
      - edit: {data: {user: null}}
      - bypass: {data: {user: b25l}}
      - {audit: true, expect: {silent: true}}

  - name: an immutable one is left as it is sent
    settings: *settings
    stored: {<<: *v1, immutable: true}
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: "*"}}}, expect: {keeps: [], says: [it is immutable]}}
