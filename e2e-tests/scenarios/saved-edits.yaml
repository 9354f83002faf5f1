shared:
  - &settings {configMaps: [{name: demo, formats: {Corefile: lines}}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &v1 {<<: *cm, data: {app: {image: "app:1", limit: 1, debug: true, hosts: [a, b]}, Corefile: "errors\ncache 30\nloop\nreload\n"}}
  - &v2 {<<: *cm, data: {app: {image: "app:2", limit: 1, debug: true, hosts: [a, b, c]}, Corefile: "errors\ncache 30\nloop\nreload\nready\n"}}
  - &saved >-
    {"version": 3, "overrides": [
    {"path": "/Corefile", "value": "errors\ncache 99\nloop\nreload\n", "operatorValue": "errors\ncache 30\nloop\nreload\n", "by": "bob"},
    {"path": "/app/debug", "removed": true, "operatorValue": true, "by": "bob"},
    {"path": "/app/hosts", "addedItems": ["mine"], "operatorValue": ["a", "b"], "by": "bob"},
    {"path": "/app/limit", "value": 4, "operatorValue": 1, "by": "bob", "reason": "load"}],
    "lists": {"/app/hosts": ["a", "mine", "b"]}}
  - &limit '{"version": 3, "overrides": [{"path": "/app/limit", "value": 4, "operatorValue": 1}]}'
  - &all [/Corefile, /app/debug, /app/hosts, /app/limit]
  - &merged {/data/app: {image: "app:2", limit: 4, hosts: [a, mine, b, c]}, /data/Corefile: "errors\ncache 99\nloop\nreload\nready\n"}
  - &restoring {configMaps: [{name: demo, namespaces: [apps], formats: {Corefile: lines}, restore: *saved}]}
  - &deployment {apiVersion: apps/v1, kind: Deployment}
  - &app {<<: *deployment, spec: {replicas: 1, template: {spec: {containers: [{name: main, image: "app:1", env: [{name: A, value: "1"}, {name: B, value: "1"}]}]}}}}
  - &objects {objects: [{apiVersion: apps/v1, kind: Deployment, name: demo}]}

scenarios:
  - name: an import lays each kind of edit over a later release, under the importer's name
    settings: *settings
    stored: *v2
    steps:
      - by: alice
        edit: {metadata: {annotations: {operator-guard/import: *saved}}}
        expect:
          stored: *merged
          absent: [/metadata/annotations/operator-guard~1import]
          says: [now keeps]
          record:
            - {path: /Corefile, value: "errors\ncache 99\nloop\nreload\nready\n", operatorValue: "errors\ncache 30\nloop\nreload\nready\n", by: alice}
            - {path: /app/debug, removed: true, operatorValue: true, by: alice}
            - {path: /app/hosts, value: [a, mine, b, c], operatorValue: [a, b, c], by: alice}
            - {path: /app/limit, value: 4, operatorValue: 1, by: alice, reason: load}
      - {by: operator, replace: *v2, expect: {stored: *merged}}
      - {edit: {metadata: {annotations: {operator-guard/release: "*"}}}, expect: {stored: {/data/app/limit: 1, /data/app/hosts: [a, b, c]}}}

  - name: edits that the object shows are adopted with their base, and take an upgrade that carries the record
    settings: *settings
    stored: {<<: *cm, data: {app: {image: "app:1", limit: 4, hosts: [a, mine, b]}, Corefile: "errors\ncache 99\nloop\nreload\n"}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/import: *saved}}}
        expect:
          neverSays: [left out, new value]
          record:
            - {path: /Corefile, value: "errors\ncache 99\nloop\nreload\n", operatorValue: "errors\ncache 30\nloop\nreload\n", claimed: true}
            - {path: /app/debug, removed: true, operatorValue: true, claimed: true}
            - {path: /app/hosts, value: [a, mine, b], operatorValue: [a, b], claimed: true}
            - {path: /app/limit, value: 4, operatorValue: 1, reason: load, claimed: true}
      - by: operator
        edit: {data: {app: {image: "app:2", limit: 1, debug: true, hosts: [a, b, c]}, Corefile: "errors\ncache 30\nloop\nreload\nready\n"}}
        expect: {stored: *merged}

  - name: an imported edit wins at its path, and the others stay
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app: {limit: 2, image: mine}}}
      - edit: {metadata: {annotations: {operator-guard/import: *limit}}}
        expect: {record: [{path: /app/image, value: mine, operatorValue: "app:1"}, {path: /app/limit, value: 4, operatorValue: 1}]}

  - name: an import flags what the release has changed under an edit
    settings: *settings
    stored: {<<: *cm, data: {app: {limit: 2, debug: true, hosts: [a, b]}, Corefile: "errors\ncache 60\nloop\nreload\n"}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/import: *saved}}}
        expect: {says: [new value from the operator under the edit at /app/limit, conflict in /Corefile], stored: {/data/app/limit: 4}}
      - {by: operator, replace: *v1, expect: {stored: {/data/app/limit: 4, /metadata/annotations/operator-guard~1overrides/overrides/0/conflict: true}}}

  - name: an import records nothing that its editor could not have had kept by hand
    settings: {objects: [{apiVersion: apps/v1, kind: Deployment, name: demo, fields: [spec], follow: [spec/paused], pins: {spec/minReadySeconds: 5}}]}
    stored: {<<: *deployment, spec: {minReadySeconds: 5}}
    steps:
      - edit:
          metadata:
            annotations:
              operator-guard/import: >-
                {"version": 3, "kind": "Deployment", "overrides": [{"path": "/metadata/finalizers", "value": ["x"]},
                {"path": "/metadata/labels/a", "value": "b"}, {"path": "/spec/minReadySeconds", "value": 9}, {"path": "/spec/paused", "value": true},
                {"path": "/spec/template/spec/containers/name=gone/image", "value": "x"}, {"path": "/status", "value": {}}]}
        expect:
          keeps: []
          stored: {/spec: {minReadySeconds: 5}}
          absent: [/metadata/finalizers, /metadata/labels, /status]
          says: ["/metadata/finalizers, /metadata/labels/a, /spec/minReadySeconds, /spec/paused, /status: the guard pins", "name=gone/image: the object has no place"]

  - name: an edit that stands does not give way to an imported one that has no place
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app: {limit: 2}}}
      - edit: {metadata: {annotations: {operator-guard/import: '{"version": 3, "overrides": [{"path": "/app", "value": "{broken"}]}'}}}
        expect: {keeps: [/app/limit], stored: {/data/app/limit: 2}, says: [left out the saved edit at /app]}

  - name: an edit of a key that the release has dropped makes no part of that key
    settings: *settings
    stored: {<<: *cm, data: {other: text}}
    steps:
      - {edit: {metadata: {annotations: {operator-guard/import: *limit}}}, expect: {keeps: [], absent: [/data/app], says: [has no place]}}

  - name: a record of any version is imported, and an entry that needs its object is named
    settings: *objects
    stored: *app
    steps:
      - edit:
          metadata:
            annotations:
              operator-guard/import: >-
                {"version": 2, "kind": "Deployment", "merged": "0", "overrides": [{"path": "/spec/replicas", "operatorValue": 1},
                {"path": "/spec/template/spec/containers/name=main/env/name=A", "removed": true, "operatorValue": {"name": "A", "value": "1"}}]}
        expect:
          keeps: [/spec/template/spec/containers/name=main/env/name=A]
          stored: {/spec/template/spec/containers/name=main/env: [{name: B, value: "1"}]}
          says: ["saved edit at /spec/replicas: the entry cannot stand alone"]

  - name: no imported edit goes to one of two items that its path fits
    settings: {objects: [{apiVersion: v1, kind: Service, name: demo}]}
    stored: {apiVersion: v1, kind: Service, spec: {ports: &ports [{port: 53, protocol: UDP, targetPort: 53}, {port: 53, protocol: TCP, targetPort: 53}]}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/import: '{"version": 3, "kind": "Service", "overrides": [{"path": "/spec/ports/port=53/targetPort", "value": 5353}]}'}}}
        expect: {keeps: [], stored: {/spec/ports: *ports}, says: [has no place]}

  - name: saved edits that cannot be read are denied with their cause
    settings: *objects
    stored: *app
    steps:
      - {edit: {metadata: {annotations: {operator-guard/import: '{"version": 3, "overrides": [{"pa'}}}, expect: {denied: 400, says: [cut short]}}
      - {edit: {metadata: {annotations: {operator-guard/import: ""}}}, expect: {denied: 400, says: [empty]}}
      - {edit: {metadata: {annotations: {operator-guard/import: "version: 3"}}}, expect: {denied: 400, says: [not valid JSON]}}
      - {edit: {metadata: {annotations: {operator-guard/import: '{"version": 5, "overrides": []}'}}}, expect: {denied: 400, says: [version 5, upgrade the policy]}}
      - {edit: {metadata: {annotations: {operator-guard/import: '{"version": 3, "kind": "Service", "overrides": []}'}}}, expect: {denied: 400, says: [saved from a Service]}}
      - {edit: {metadata: {annotations: {operator-guard/import: *limit}}}, expect: {denied: 400, says: [saved from a ConfigMap]}}
      - {edit: {metadata: {annotations: {operator-guard/import: '{"replicas": 3}'}}}, expect: {denied: 400, says: [not in the form of]}}

  - name: an operator cannot import
    settings: *settings
    stored: *v1
    steps:
      - by: operator
        edit: {metadata: {annotations: {operator-guard/import: *limit}}}
        expect: {keeps: [], stored: {/data/app/limit: 1}, says: [only an editor]}

  - name: restore brings the edits to an object that an operator creates, and from then on they are ordinary
    settings: *restoring
    steps:
      - {by: operator, create: *v2, expect: {stored: *merged, keeps: *all, says: [has its saved edits at]}}
      - {by: operator, replace: *v2, expect: {unchanged: true}}
      - {audit: true, expect: {unpatched: true}}
      - {edit: {data: {app: {limit: 5}}}, expect: {says: [differs at /app/limit from restore]}}
      - {edit: {data: {app: {limit: 4}}}, expect: {neverSays: [outlive]}}
      - {edit: {metadata: {annotations: {operator-guard/release: app/debug}}}, expect: {says: [differs at /app/debug from restore], stored: {/data/app/debug: true}}}
      - {by: operator, replace: *v2, expect: {stored: {/data/app/debug: true}}}

  - name: restore leaves an editor's CREATE alone, and the audit and the updates of that object
    settings: *restoring
    steps:
      - {create: *v1, expect: {unpatched: true}}
      - {audit: true, expect: {silent: true}}
      - {by: operator, replace: *v2, expect: {unpatched: true}}

  - name: a backup's own record goes before restore
    settings: *restoring
    steps:
      - by: operator
        create: {<<: *cm, metadata: {annotations: {operator-guard/overrides: '{"version":3,"overrides":[{"path":"/app/limit","value":7}]}'}}, data: {app: {limit: 7, debug: true}}}
        expect: {keeps: [/app/limit], stored: {/data/app: {limit: 7, debug: true}}}

  - name: a restore that cannot be read is a warning, and the object is created as it was sent
    settings: {configMaps: [{name: demo, namespaces: [apps], restore: '{"version": 3, "over'}]}
    steps:
      - {by: operator, create: *v1, expect: {unpatched: true, says: [created without the saved edits, cut short]}}

  - name: a saved hotfix is not restored to a later release
    settings: {configMaps: [{name: demo, namespaces: [apps], untilUpgrade: [app/image], restore: '{"version": 3, "overrides": [{"path": "/app/image", "value": "fix", "operatorValue": "app:1"}]}'}]}
    steps:
      - {by: operator, create: *v2, expect: {stored: {/data/app/image: "app:2"}, keeps: [], says: [hotfix for another release]}}
