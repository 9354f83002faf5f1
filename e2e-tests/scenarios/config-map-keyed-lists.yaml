shared:
  - &settings {configMaps: [{name: demo}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &a1 {name: a, image: "a:1", cpu: 1}
  - &a2 {name: a, image: "a:2", cpu: 1}
  - &b1 {name: b, image: "b:1"}
  - &b2 {name: b, image: "b:2"}
  - &c {name: c}
  - &mine {name: mine, cpu: 1}
  - &v1 {<<: *cm, data: {k: {list: [*a1, *b1]}}}
  - &v2 {<<: *cm, data: {k: {list: [*a2, *b2, *c]}}}
  - &reconcile {by: operator, replace: *v1}
  - &upgrade {by: operator, replace: *v2}
  - &raise {edit: {data: {k: {list: [{<<: *a1, cpu: 4}, *b1]}}}}
  - &release {edit: {metadata: {annotations: {operator-guard/release: "*"}}}}

scenarios:
  - name: merges an item field by field
    settings: *settings
    stored: *v1
    steps:
      - {<<: *raise, expect: {record: [{path: /k/list/name=a/cpu, value: 4, operatorValue: 1}]}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [{<<: *a2, cpu: 4}, *b2, *c]}}}
      - edit: {metadata: {annotations: {operator-guard/release: k/list/name=a}}}
        expect: {keeps: [], stored: {/data/k/list: [*a2, *b2, *c]}}

  - name: keeps an added item after the one that it followed, whichever way the operator writes
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {k: {list: [*a1, *mine, *b1]}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [*a2, *mine, *b2, *c]}}}
      - {by: operator, edit: {data: {k: {list: [*a2, *b2, *c, *mine]}}}, expect: {stored: {/data/k/list: [*a2, *mine, *b2, *c]}}}

  - name: gives no item twice after keep, and releases the list that the operator shipped
    settings: *settings
    stored: *v1
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: "*"}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [*a2, *b2, *c]}}}
      - {<<: *release, expect: {stored: {/data/k/list: [*a2, *b2, *c]}}}

  - name: keeps a removed item out when the operator changes it, and releases it to its place
    settings: *settings
    stored: *v1
    steps:
      - {edit: {data: {k: {list: [*a1]}}}, expect: {says: [keeps the removal at /k/list/name=b]}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [*a2, *c]}}}
      - {<<: *release, expect: {stored: {/data/k/list: [*a2, *b2, *c]}}}

  - name: keeps out only the removed item, once the operator repeats its key
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {k: {list: [*a1]}}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [*b1, *a2, *b2]}}}, expect: {stored: {/data/k/list: [*a2, *b2]}}}

  - name: takes an item that an operator sends back with its defaults for the same item
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {k: {list: [*a1, *b1, {name: mine}]}}}
      - &fills {by: operator, edit: {data: {k: {list: &filled [*a1, *b1, {name: mine, port: 0}]}}}, expect: {stored: {/data/k/list: *filled}}}
      - {<<: *fills, expect: {unchanged: true}}

  - name: lets an edit lie dormant while the operator has dropped its item
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - by: operator
        replace: {<<: *cm, data: {k: {list: [*b2]}}}
        expect:
          stored: {/data/k/list: [*b2], /metadata/annotations/operator-guard~1overrides/overrides/0/dormant: true}
          says: [no place for the edit at /k/list/name=a/cpu, lies dormant]
      - {audit: true, expect: {denied: 400, says: [no place for the edit at /k/list/name=a/cpu]}}
      - {<<: *upgrade, expect: {stored: {/data/k/list/name=a: {<<: *a2, cpu: 4}}, neverSays: [dormant]}}

  - name: keeps the editor's order, takes upgrades, and gives the order back
    settings: *settings
    stored: *v1
    steps:
      - {edit: &swap {data: {k: {list: [*b1, *a1]}}}, expect: {keeps: [/k/list/~order=name], neverSays: [whole]}}
      - {edit: {data: {k: {list: [*a1, *b1]}}}, expect: {keeps: []}}
      - edit: *swap
      - {<<: *upgrade, expect: {stored: {/data/k/list: [*b2, *a2, *c]}}}
      - {<<: *upgrade, expect: {unchanged: true}}
      - edit: {metadata: {annotations: {operator-guard/release: k/list/~order=name}}}
        expect: {keeps: [], stored: {/data/k/list: [*a2, *b2, *c]}}

  - name: keeps a list that the editor added and then emptied, and enters it again
    settings: *settings
    stored: &none {<<: *cm, data: {k: {}}}
    steps:
      - edit: {data: {k: {list: [*mine]}}}
      - {edit: {data: {k: {list: []}}}, expect: {keeps: [/k/list]}}
      - {by: operator, replace: *none, expect: {unchanged: true}}
      - edit: {data: {k: {list: [*a1]}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [*a2, *b2, *c]}}}

  - name: enters a list by follow, pins and commands, where * is any item
    settings: {configMaps: [{name: demo, follow: [k/list/*/image], pins: {k/list/name=b/cpu: 8}}]}
    stored: *v1
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: k/list/name=a}}}, expect: {keeps: [/k/list/name=a/cpu, /k/list/name=a/name]}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [*a2, {<<: *b2, cpu: 8}, *c]}}}
      - {edit: {metadata: {annotations: {operator-guard/release: k/list/*/cpu}}}, expect: {keeps: []}}

  - name: takes field=value below an object for a field's name
    settings: *settings
    stored: &selectors {<<: *cm, data: {k: {by: {name=a: 1, name=b: 1}}}}
    steps:
      - {edit: {data: {k: {by: {name=a: 2, name=c: 2}}}}, expect: {keeps: [/k/by/name=a, /k/by/name=c]}}
      - {by: operator, replace: *selectors, expect: {unchanged: true}}

  - name: keys by the first usual field that tells all items apart
    settings: *settings
    stored:
      <<: *cm
      data: {k: {mounts: [{name: v, mountPath: /a}], jobs: [{job_name: a, id: 1}], ports: [{name: x, port: 1}, {name: x, port: 2}]}}
    steps:
      - edit: {data: {k: {mounts: [{name: w, mountPath: /a}], jobs: [{job_name: a, id: 2}], ports: [{name: x, port: 1}]}}}
        expect: {keeps: [/k/jobs/job_name=a/id, /k/mounts/mountPath=~1a/name, /k/ports/port=2]}

  - name: keys by the field that listKeys gives, also in a key that is a list
    settings: {configMaps: [{name: demo, formats: {"*.json": json}, listKeys: {clusters.json: clusterID}}]}
    stored: {<<: *cm, data: {clusters.json: '[{"clusterID": "east", "name": "x", "size": 1}]'}}
    steps:
      - edit: {data: {clusters.json: '[{"clusterID": "east", "name": "y", "size": 1}]'}}
        expect: {keeps: [/clusters.json/clusterID=east/name]}
      - by: operator
        replace: {<<: *cm, data: {clusters.json: '[{"clusterID": "west"}, {"clusterID": "east", "name": "x", "size": 2}]'}}
        expect: {stored: {/data/clusters.json: '[{"clusterID": "west"}, {"clusterID": "east", "name": "y", "size": 2}]'}}

  - name: leaves no half of an item that the operator put into the editor's list and dropped again
    settings: *settings
    stored: *none
    steps:
      - edit: {data: {k: {list: [*mine]}}}
      - *reconcile
      - edit: {data: {k: {list: [*mine, {<<: *a1, cpu: 4}, *b1]}}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [*b1]}}}, expect: {absent: [/data/k/list/name=a], says: [lies dormant]}}

  - name: ends a dormant edit when the editor brings its item back without it
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - &drops {by: operator, replace: {<<: *cm, data: {k: {list: [*b1]}}}}
      - {edit: {data: {k: {list: [*b1, {name: a}]}}}, expect: {says: [no longer keeps the dormant edit at /k/list/name=a/cpu]}}
      - {<<: *drops, expect: {unchanged: true}}

  - name: takes an item for the editor's own that they bring back while the operator's is not certain
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {k: {list: [*b1]}}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [*b2]}}}}
      - edit: {data: {k: {list: [*a1, *b2]}}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [*b2]}}}, expect: {stored: {/data/k/list: [*a1, *b2]}}}

  - name: loses no item of the operator's that has the key of an added one
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {k: {list: [*a1, *b1, *mine]}}}
      - by: operator
        edit: {data: {k: {list: &twice [*a1, *b1, *mine, {name: mine, cpu: 2}]}}}
        expect: {stored: {/data/k/list: *twice}}

  - name: gives no item twice after the editor has moved their own
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {k: {list: [*a1, *b1, *mine]}}}
      - edit: {data: {k: {list: &moved [*mine, *a1, *b1]}}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [*a1, *b1, {name: mine, cpu: 2}]}}}, expect: {stored: {/data/k/list: *moved}}}
