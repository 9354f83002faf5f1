shared:
  - &settings {configMaps: [{name: demo}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &ab {<<: *cm, data: {k: {list: [a, b]}}}
  - &upgrade {by: operator, replace: {<<: *cm, data: {k: {list: [b, c]}}}}

scenarios:
  - name: keeps appended items through the operator's additions and removals
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [a, b, mine]}}}
        expect: {record: [{path: /k/list, value: [a, b, mine], operatorValue: [a, b]}]}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [b, mine, c]}}}
      - {<<: *upgrade, expect: {unchanged: true}}

  - name: keeps an appended item through a read-modify-write and the next apply
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [a, b, mine]}}}
      - by: operator
        edit: {data: {k: {list: [a, b, mine, z]}}}
        expect: {record: [{path: /k/list, value: [a, b, mine, z], operatorValue: [a, b, z], inferred: carried}]}
      - edit: {data: {k: {list: [a, b, mine, z, more]}}}
      - {by: operator, replace: *ab, expect: {stored: {/data/k/list: [a, b, mine, more]}}}

  - name: keeps an item that the operator ships for a while
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [a, b, c]}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [b, c]}}}
      - {by: operator, replace: *ab, expect: {stored: {/data/k/list: [a, b, c]}}}

  - name: keeps removed items out, also after a read-modify-write
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [a]}}}
      - by: operator
        edit: {data: {k: {list: [a, z]}}}
        expect: {record: [{path: /k/list, value: [a, z], operatorValue: [a, b, z], inferred: carried}]}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [c]}}}

  - name: ends the override when the editor takes the appended items out again
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [a, b, x, y]}}}
      - {edit: {data: {k: {list: [a, b, y]}}}, expect: {stored: {/metadata/annotations/operator-guard~1overrides/overrides/0/value: [a, b, y]}}}
      - {edit: {data: {k: {list: [a, b]}}}, expect: {keeps: []}}

  - name: keeps the editor's order, and takes the operator's additions
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [b, a]}}}
      - {by: operator, replace: &abc {<<: *cm, data: {k: {list: [a, b, c]}}}, expect: {stored: {/data/k/list: [b, a, c]}}}

  - name: merges a replaced item, and has a conflict where the operator replaces it too
    settings: *settings
    stored: *ab
    steps:
      - {edit: {data: {k: {list: [a, mine]}}}, expect: {neverSays: [whole]}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [z, a, b]}}}, expect: {stored: {/data/k/list: [z, a, mine]}, neverSays: [conflict]}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [z, a, c]}}}, expect: {stored: {/data/k/list: [z, a, mine, c]}, says: [conflict in /k/list]}}

  - name: keeps a list whole when the edit repeats an item
    settings: *settings
    stored: *ab
    steps:
      - {edit: {data: {k: {list: [a, b, a]}}}, expect: {says: [as a whole list, listKeys]}}
      - {by: operator, replace: *ab, expect: {unchanged: true}}

  - name: keeps the old list where the operator has none
    settings: *settings
    stored: *ab
    steps:
      - edit: {data: {k: {list: [a, b, mine]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {other: 1}}}
        expect: {stored: {/data/k: {list: [a, b, mine], other: 1}}, says: [kept /k/list whole]}

  - name: an adopted list keeps its items and takes the operator's additions
    settings: *settings
    stored: *ab
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: k}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [a, b, c]}}}

  - name: an item removed from an adopted list stays out
    settings: *settings
    stored: *ab
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: k}}}
      - edit: {data: {k: {list: [a]}}}
      - {by: operator, replace: *ab, expect: {stored: {/data/k/list: [a]}}}

  - name: an adopted list takes the operator's additions after the editor has removed an item
    settings: *settings
    stored: *ab
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: k}}}
      - edit: {data: {k: {list: [a]}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [a, c]}}}

  - name: keep adopts the items from before the record, beside those that it has
    settings: *settings
    stored: {<<: *cm, data: {k: {list: [a, b, early]}}, metadata: {annotations: {opendatahub.io/managed: "false"}}}
    steps:
      - edit: {data: {k: {list: [a, b, early, late]}}}
      - edit: {metadata: {annotations: {operator-guard/keep: "*", opendatahub.io/managed: null}}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [a, b, early, late, c]}}}

  - name: keep on an empty list holds no removal
    settings: *settings
    stored: {<<: *cm, data: {k: {list: []}}}
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: k}}}, expect: {says: [now keeps /k/list]}}
      - {<<: *upgrade, expect: {stored: {/data/k/list: [b, c]}}}

  - name: counts an added object as present where an item has all of its fields
    settings: *settings
    stored: &hosts {<<: *cm, data: {k: {list: [{host: a}]}}}
    steps:
      - edit: {data: {k: {list: [{host: a}, {host: mine}]}}}
      - &fills
        by: operator
        edit: {data: {k: {list: &filled [{host: a, weight: 0}, {host: mine, weight: 0}]}}}
        expect: {stored: {/data/k/list: *filled}}
      - {<<: *fills, expect: {unchanged: true}}

  - name: matches a removed object exactly
    settings: *settings
    stored: *hosts
    steps:
      - edit: {data: {k: {list: []}}}
      - by: operator
        replace: {<<: *cm, data: {k: {list: [{host: a}, {host: a, tls: true}]}}}
        expect: {stored: {/data/k/list: [{host: a, tls: true}]}}

  - name: compares a key that is a list by item from the write that brings the operator's
    settings: {configMaps: [{name: demo, formats: {k: json}}]}
    stored: *cm
    steps:
      - edit: {data: {k: "[]"}}
      - &ships {by: operator, replace: {<<: *cm, data: {k: "[1]"}}, expect: {stored: {/data/k: "[]"}}}
      - {<<: *ships, expect: {unchanged: true}}

  - name: lets the editor take out an added object that an operator has filled in
    settings: *settings
    stored: *hosts
    steps:
      - edit: {data: {k: {list: [{host: a}, {host: mine}]}}}
      - {by: operator, edit: {data: {k: {list: [{host: a}, {host: mine, weight: 0}]}}}}
      - {edit: {data: {k: {list: [{host: a}]}}}, expect: {neverSays: [whole]}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [{host: b}]}}}, expect: {stored: {/data/k/list: [{host: b}]}}}

  - name: keeps the removal from an adopted list that the editor reorders, even into the operator's order
    settings: *settings
    stored: {<<: *cm, data: {k: {list: [a, b, c]}}}
    steps:
      - edit: {data: {k: {list: [a]}}}
      - edit: {data: {k: {list: [c, a]}}}
      - edit: {metadata: {annotations: {operator-guard/keep: k}}}
      - edit: {data: {k: {list: [a, c]}}}
      - {by: operator, replace: *ab, expect: {stored: {/data/k/list: [a, c]}}}
