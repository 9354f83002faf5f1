# Which item of the operator's new list is the one that was edited.
shared:
  - &settings
    configMaps: [{name: demo}]
    objects:
      - {apiVersion: v1, kind: Service, name: demo}
      - {apiVersion: v1, kind: Pod, name: demo}
      - {apiVersion: networking.k8s.io/v1, kind: Ingress, name: demo}
      - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: demo}
      - {apiVersion: example.com/v1, kind: Widget, name: demo}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &service {apiVersion: v1, kind: Service}
  - &pod {apiVersion: v1, kind: Pod}
  - &widget {apiVersion: example.com/v1, kind: Widget}
  - &ingress {apiVersion: networking.k8s.io/v1, kind: Ingress}
  - &policy {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}
  - &repeat {unchanged: true}
  - &release {metadata: {annotations: {operator-guard/release: "*"}}}
  - &tcp {port: 53, protocol: TCP, targetPort: 53}
  - &udp {port: 53, protocol: UDP, targetPort: 53}

scenarios:
  - name: knows a port by its number and its protocol
    settings: *settings
    stored: {<<: *service, spec: {ports: [*tcp]}}
    steps:
      - {edit: {spec: {ports: [&edited {<<: *tcp, targetPort: 5353}]}}, expect: {keeps: [/spec/ports/port=53/targetPort]}}
      - &both
        by: operator
        replace: {<<: *service, spec: {ports: [{<<: *udp, name: udp}, {<<: *tcp, name: tcp}]}}
        expect:
          stored: {/spec/ports: [{<<: *udp, name: udp}, {<<: *edited, name: tcp}]}
          keeps: [/spec/ports/name=tcp/targetPort]
      - {<<: *both, expect: *repeat}
      - edit: {metadata: {annotations: {operator-guard/release: spec/ports/name=tcp}}}
        expect: {keeps: [], stored: {/spec/ports/1/targetPort: 53}}

  - name: lets no added port swallow the operator's new one of another protocol
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a}]}}
    steps:
      - edit: {spec: {containers: [{name: a, ports: [&quic {containerPort: 443, protocol: UDP}]}]}}
      - &tls
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, ports: [&https {containerPort: 443, protocol: TCP}]}]}}
        expect: {stored: {/spec/containers/0/ports: [*quic, *https]}}
      - {<<: *tls, expect: *repeat}

  - name: leaves an edit dormant where only a port of another protocol is left
    settings: *settings
    stored: {<<: *service, spec: {ports: [*tcp]}}
    steps:
      - edit: {spec: {ports: [*edited]}}
      - &only-udp {by: operator, replace: {<<: *service, spec: {ports: [*udp]}}, expect: {stored: {/spec/ports: [*udp]}, says: [lies dormant]}}
      - {<<: *only-udp, expect: *repeat}
      - {by: operator, replace: {<<: *service, spec: {ports: [*tcp]}}, expect: {stored: {/spec/ports: [*edited]}}}

  - name: follows a port that the operator renames
    settings: *settings
    stored: {<<: *service, spec: {type: NodePort, ports: [{name: http, port: 80, protocol: TCP}]}}
    steps:
      - edit: {spec: {ports: [{name: http, port: 80, protocol: TCP, nodePort: 30080}]}}
      - &renamed
        by: operator
        replace: {<<: *service, spec: {type: NodePort, ports: [{name: web, port: 80, protocol: TCP}]}}
        expect: {stored: {/spec/ports: [{name: web, port: 80, protocol: TCP, nodePort: 30080}]}, neverSays: [dormant]}
      - {<<: *renamed, expect: *repeat}

  - name: keeps an earlier edit of a port that the editor renames
    settings: *settings
    stored: &http {<<: *service, spec: {ports: [{name: http, port: 80, targetPort: 1}]}}
    steps:
      - edit: {spec: {ports: [{name: http, port: 80, targetPort: 2}]}}
      - edit: {spec: {ports: &web [{name: web, port: 80, targetPort: 2}]}}
        expect: {keeps: [/spec/ports/port=80/name, /spec/ports/port=80/targetPort]}
      - {by: operator, replace: *http, expect: {stored: {/spec/ports: *web}}}

  - name: keeps an edit on its item when that name comes to repeat
    settings: *settings
    stored: {<<: *cm, data: {k: {list: [{name: a, zone: east, size: 1, tag: 1}]}}}
    steps:
      - edit: {data: {k: {list: [{name: a, zone: east, size: 9, tag: 1}]}}}
      - &twins
        by: operator
        replace: {<<: *cm, data: {k: {list: [&west {name: a, zone: west, size: 2, tag: 1}, {name: a, zone: east, size: 1, tag: 1}]}}}
        expect: {stored: {/data/k/list: [*west, {name: a, zone: east, size: 9, tag: 1}]}}
      - {<<: *twins, expect: *repeat}
      - by: operator
        replace: {<<: *cm, data: {k: {list: [*west, {name: a, zone: east, size: 1, tag: 2}]}}}
        expect: {stored: {/data/k/list: [*west, {name: a, zone: east, size: 9, tag: 2}]}, neverSays: [conflict]}
      - {edit: *release, expect: {stored: {/data/k/list/1: {name: a, zone: east, size: 1, tag: 2}}}}

  - name: takes no item that is new beside a removed one
    settings: *settings
    stored: {<<: *widget, spec: {parentRefs: [&plain {name: gw, sectionName: http}, &other {name: other}]}}
    steps:
      - edit: {spec: {parentRefs: [*other]}}
      - &secure
        by: operator
        replace: {<<: *widget, spec: {parentRefs: [*plain, &new {name: gw, sectionName: https}, *other]}}
        expect: {stored: {/spec/parentRefs: [*new, *other]}}
      - {<<: *secure, expect: *repeat}
      - &only-secure {by: operator, replace: {<<: *widget, spec: {parentRefs: [*new, *other]}}, expect: {stored: {/spec/parentRefs: [*new, *other]}}}
      - {<<: *only-secure, expect: *repeat}
      - *secure

  - name: counts an added toleration as present only if an equal one is
    settings: *settings
    stored: {<<: *widget, spec: {size: 1}}
    steps:
      - edit: {spec: {tolerations: [&any {operator: Exists}]}}
      - &tolerates
        by: operator
        replace: {<<: *widget, spec: {tolerations: [&one {key: a, operator: Exists}]}}
        expect: {stored: {/spec/tolerations: [*any, *one]}}
      - {<<: *tolerates, expect: *repeat}

  - name: flags a larger item that is taken for an added one, unless it is an echo
    settings: *settings
    stored: {<<: *cm, data: {k: {list: [{host: a}]}}}
    steps:
      - edit: {data: {k: {list: [{host: a}, {host: b}]}}}
      - &larger
        by: operator
        replace: {<<: *cm, data: {k: {list: &with-tls [{host: a}, {host: b, tls: true}]}}}
        expect: {stored: {/data/k/list: *with-tls}, says: [new value from the operator under the edit at /k/list]}
      - {<<: *larger, expect: *repeat}

  - name: keeps a host out when the operator changes its backend, and says so
    settings: *settings
    stored: {<<: *ingress, spec: {rules: [&public {host: www}, {host: admin, http: {paths: [{path: /, backend: {service: {name: a}}}]}}]}}
    steps:
      - {edit: {spec: {rules: [*public]}}, expect: {keeps: [/spec/rules/host=admin]}}
      - by: operator
        replace: {<<: *ingress, spec: {rules: [*public, {host: admin, http: {paths: [{path: /, backend: {service: {name: b}}}]}}, {host: new}]}}
        expect: {stored: {/spec/rules: [*public, {host: new}]}, says: [new value from the operator under the edit at /spec/rules/host=admin]}

  - name: keeps a network rule out when the operator adds a port to it, and says so
    settings: *settings
    stored:
      <<: *policy
      spec:
        ingress:
          - &inside {from: [{podSelector: {matchLabels: {app: a}}}], ports: [{port: 80, protocol: TCP}]}
          - {from: &anywhere [{ipBlock: {cidr: 0.0.0.0/0}}], ports: [{port: 9090, protocol: TCP}]}
    steps:
      - edit: {spec: {ingress: [*inside]}}
      - &wider
        by: operator
        replace: {<<: *policy, spec: {ingress: [*inside, {from: *anywhere, ports: [{port: 9090, protocol: TCP}, {port: 9091, protocol: TCP}]}]}}
        expect: {stored: {/spec/ingress: [*inside]}, says: [new value from the operator under the edit at /spec/ingress]}
      - {<<: *wider, expect: *repeat}

  - name: has a conflict where a new rule stands in the place of the removed one
    settings: *settings
    stored: {<<: *policy, spec: {ingress: [*inside, {ports: [{port: 9090}]}]}}
    steps:
      - edit: {spec: {ingress: [*inside]}}
      - &unlike
        by: operator
        replace: {<<: *policy, spec: {ingress: &replaced [*inside, {ports: [{port: 9091}]}]}}
        expect: {stored: {/spec/ingress: *replaced}, says: [has a conflict in /spec/ingress]}
      - {<<: *unlike, expect: *repeat}

  - name: has a conflict where two items are equally like the edited one, and mixes no fields
    settings: *settings
    stored: {<<: *cm, data: {k: {list: [{a: 1, b: 1, c: 1, size: 1}]}}}
    steps:
      - edit: {data: {k: {list: [&mine {a: 1, b: 1, c: 1, size: 9}]}}}
      - &split
        by: operator
        replace: {<<: *cm, data: {k: {list: [{a: 1, b: 1, c: 2, size: 1}, &second {a: 1, b: 1, c: 3, size: 1}]}}}
        expect: {stored: {/data/k/list: [*mine, *second]}, says: [has a conflict in /k/list]}
      - {<<: *split, expect: *repeat}

  - name: gives one address one entry in hostAliases
    settings: *settings
    stored: {<<: *pod, spec: {hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]}}
    steps:
      - edit: {spec: {hostAliases: [{ip: 192.0.2.1, hostnames: [a]}, {ip: 192.0.2.2, hostnames: [mine]}]}}
      - by: operator
        replace: {<<: *pod, spec: {hostAliases: [{ip: 192.0.2.1, hostnames: [b]}, {ip: 192.0.2.2, hostnames: [theirs]}]}}
        expect: {stored: {/spec/hostAliases: [{ip: 192.0.2.1, hostnames: [b]}, {ip: 192.0.2.2, hostnames: [mine]}]}}

  - name: lets twins spoil their key for themselves alone
    settings: {configMaps: [{name: demo, listKeys: {k/rules: alert}}]}
    stored: {<<: *cm, data: {k: {rules: [{alert: Down, for: 1m, expr: a}, {alert: Full, level: warn, expr: b}, {alert: Full, level: page, expr: c}]}}}
    steps:
      - edit: {data: {k: {rules: [{alert: Down, for: 9m, expr: a}, {alert: Full, level: warn, expr: b}, {alert: Full, level: page, expr: c}]}}}
        expect: {keeps: [/k/rules/alert=Down/for]}
      - by: operator
        replace: {<<: *cm, data: {k: {rules: [{alert: Down, for: 1m, expr: A}, &warn {alert: Full, level: warn, expr: B}, &page {alert: Full, level: page, expr: C}]}}}
        expect: {stored: {/data/k/rules: [{alert: Down, for: 9m, expr: A}, *warn, *page]}}
      - story: An edit of one twin is found again by likeness.
        edit: {data: {k: {rules: [{alert: Down, for: 9m, expr: A}, {<<: *warn, for: 5m}, *page]}}}
        expect: {keeps: [/k/rules], neverSays: [whole]}
      - by: operator
        replace: {<<: *cm, data: {k: {rules: [*page, {<<: *warn, note: new}, {alert: Down, for: 1m, expr: AA}]}}}
        expect: {stored: {/data/k/rules: [*page, {<<: *warn, for: 5m, note: new}, {alert: Down, for: 9m, expr: AA}]}}

  - name: takes a key of several fields from listKeys
    settings: {configMaps: [{name: demo, listKeys: {k/list: [zone, tier]}}]}
    stored: {<<: *cm, data: {k: {list: [{zone: a, tier: 1, size: 1}, {zone: a, tier: 2, size: 1}]}}}
    steps:
      - edit: {data: {k: {list: [{zone: a, tier: 1, size: 1}, {zone: a, tier: 2, size: 9}]}}}
        expect: {keeps: [/k/list/zone=a~+tier=2/size]}
      - by: operator
        replace: {<<: *cm, data: {k: {list: [{zone: a, tier: 2, size: 1, new: 1}, {zone: b, tier: 2, size: 1}]}}}
        expect: {stored: {/data/k/list: [{zone: a, tier: 2, size: 9, new: 1}, {zone: b, tier: 2, size: 1}]}}

  - name: lets the edit of a nameless item lie dormant, and return with it
    settings: *settings
    stored: &routes {<<: *cm, data: {k: {list: [&first {from: a, to: b, wait: 1}]}}}
    steps:
      - edit: {data: {k: {list: [{<<: *first, wait: 9}]}}}
      - &gone {by: operator, replace: {<<: *cm, data: {k: {list: [{from: x, to: z}]}}}, expect: {stored: {/data/k/list: [{from: x, to: z}]}, says: [lies dormant]}}
      - {<<: *gone, expect: *repeat}
      - {by: operator, replace: *routes, expect: {stored: {/data/k/list: [{<<: *first, wait: 9}]}, neverSays: [dormant]}}

  - name: keeps an added variable after those that it refers to
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, env: [&host {name: HOST, value: h}, &port {name: PORT, value: "1"}]}]}}
    steps:
      - edit: {spec: {containers: [{name: a, env: [*host, *port, &url {name: URL, value: "$(HOST):$(PORT)"}]}]}}
      - &swapped
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, env: [*port, *host]}]}}
        expect: {stored: {/spec/containers/0/env: [*port, *host, *url]}}
      - {<<: *swapped, expect: *repeat}

  - name: takes a field with = or a comma in its name for a field, which a command can name
    settings: *settings
    stored: {<<: *widget, spec: {size: 1}}
    steps:
      - edit: {spec: {roles: {"cn=admins,dc=example": {read: true}, cn=users: {read: true}}}}
      - &roles
        by: operator
        replace: {<<: *widget, spec: {roles: {"cn=admins,dc=example": {read: false, write: true}}}}
        expect: {stored: {/spec/roles: {"cn=admins,dc=example": {read: true, write: true}, cn=users: {read: true}}}}
      - {<<: *roles, expect: *repeat}
      - edit: {metadata: {annotations: {operator-guard/release: "spec/roles/cn=admins,dc=example/read, spec/roles/cn=users"}}}
        expect: {keeps: [], stored: {/spec/roles: {"cn=admins,dc=example": {read: false, write: true}}}}

  - name: lets a field under env with = in its name take upgrades
    settings: *settings
    stored: {<<: *widget, spec: {env: {cn=admins: {size: 1, tag: 1}}}}
    steps:
      - edit: {spec: {env: {cn=admins: {size: 9}}}}
      - {by: operator, replace: {<<: *widget, spec: {env: {cn=admins: {size: 1, tag: 2}}}}, expect: {stored: {/spec/env: {cn=admins: {size: 9, tag: 2}}}}}

  - name: keeps an added item in its place where a crowded record has dropped its author
    settings: *settings
    stored:
      <<: *cm
      data: {k: {list: [a, mine, b]}}
      metadata: {annotations: {operator-guard/overrides: '{"version":2,"overrides":[{"path":"/k/list","addedItems":["mine"]}]}'}}
    steps:
      - {by: operator, replace: {<<: *cm, data: {k: {list: [a, b]}}}, expect: {stored: {/data/k/list: [a, mine, b]}}}
      - bypass: {data: {k: {list: [a, b, mine]}}, metadata: {annotations: {operator-guard/overrides: '{"version":3,"overrides":[{"path":"/k/list","addedItems":["mine"]}]}'}}}
      - {by: operator, replace: {<<: *cm, data: {k: {list: [a, b, c]}}}, expect: {stored: {/data/k/list: [a, b, mine, c]}}}

  - name: a list that version 2 kept whole is merged once listKeys names its key
    settings: {configMaps: [{name: demo}]}
    stored:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        annotations:
          operator-guard/overrides: >-
            {"version":2,"overrides":[{"path":"/app/rules","value":[{"alert":"a","for":9},{"alert":"b","for":1}],
            "operatorValue":[{"alert":"a","for":1},{"alert":"b","for":1}],"by":"alice"}]}
      data: {app: {rules: [{alert: a, for: 9}, {alert: b, for: 1}]}}
    steps:
      - by: operator
        replace: {apiVersion: v1, kind: ConfigMap, data: {app: {rules: [{alert: a, for: 1}, {alert: b, for: 1}]}}}
        expect: {keeps: [/app/rules]}
      - by: operator
        settings: {configMaps: [{name: demo, listKeys: {app/rules: alert}}]}
        replace: {apiVersion: v1, kind: ConfigMap, data: {app: {rules: [{alert: a, for: 1}, {alert: b, for: 2}]}}}
        expect:
          keeps: [/app/rules/alert=a/for]
          stored: {/data/app/rules: [{alert: a, for: 9}, {alert: b, for: 2}]}

  - name: keeps a move when the operator drops the item that the moved one follows
    settings: *settings
    stored: {<<: *widget, spec: {hosts: [a, b]}}
    steps:
      - edit: {spec: {hosts: [b, a]}}
      - {by: operator, replace: {<<: *widget, spec: {hosts: [a, b, c]}}}
      - edit: {spec: {hosts: [c, b, a]}}
      - &without-c {by: operator, replace: {<<: *widget, spec: {hosts: [a, b]}}, expect: {stored: {/spec/hosts: [b, a]}}}
      - {<<: *without-c, expect: *repeat}

  - name: leaves an added item in its place when the operator comes to ship it in another
    settings: *settings
    stored: {<<: *widget, spec: {hosts: [a, b]}}
    steps:
      - edit: {spec: {hosts: [c, a, b]}}
      - &with-c {by: operator, replace: {<<: *widget, spec: {hosts: [a, b, c]}}, expect: {stored: {/spec/hosts: [c, a, b]}}}
      - {<<: *with-c, expect: *repeat}

  - name: has a port once that got a new number and a new name, where a patch adds the operator's again
    settings: *settings
    stored: {<<: *service, spec: {ports: [&port-80 {name: http, port: 80, protocol: TCP, targetPort: 80}]}}
    steps:
      - edit: {spec: {ports: [{<<: *port-80, port: 8080}]}}
      - edit: {spec: {ports: [&port-8080 {<<: *port-80, name: web, port: 8080}]}}
      - {by: operator, edit: {spec: {ports: [*port-8080, *port-80]}}, expect: {stored: {/spec/ports: [*port-8080]}}}

  - name: releases an added container whole, though an edit has changed one of its defaults
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a}]}}
    steps:
      - edit: {spec: {containers: [{name: a}, {name: b, image: "b:1", imagePullPolicy: IfNotPresent}]}}
      - edit: {spec: {containers: [{name: a}, {name: b, image: b, imagePullPolicy: Always}]}}
      - {edit: *release, expect: {keeps: [], stored: {/spec/containers: [{name: a}]}}}

  - name: Variables that are written as NAME=value are known by their names
    settings: *settings
    stored: {<<: *cm, data: {app: {env: [A=1, B=1]}}}
    steps:
      - edit: {data: {app: {env: [A=5, B=1, X=mine]}}}
      - &variables
        by: operator
        replace: {<<: *cm, data: {app: {env: [A=2, B=2, X=theirs]}}}
        expect: {stored: {/data/app/env: [A=5, B=2, X=mine]}, says: [a new value from the operator]}
      - {<<: *variables, expect: *repeat}
      - {edit: *release, expect: {stored: {/data/app/env: [A=2, B=2, X=theirs]}}}

  - name: Numbers that rise in every version, as a histogram's buckets must, rise in the result
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "buckets: [0.5, 5, 10]\n"}}
    steps:
      - edit: {data: {app.yaml: "buckets: [0.5, 2.5, 5, 10, 60]\n"}}
      - &buckets
        by: operator
        replace: {<<: *cm, data: {app.yaml: "buckets: [0.5, 1.0, 5, 10, 30]\n"}}
        expect: {stored: {/data/app.yaml: "buckets: [0.5, 1.0, 2.5, 5, 10, 30, 60]\n"}}
      - {<<: *buckets, expect: *repeat}

  - name: A key that was shipped without a value takes the fields of both sides
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "labels:\nsize: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "labels:\n  team: a\nsize: 1\n"}}
      - &filled
        by: operator
        replace: {<<: *cm, data: {app.yaml: "labels:\n  tier: web\nsize: 1\n"}}
        expect: {stored: {/data/app.yaml: "labels:\n  team: a\n  tier: web\nsize: 1\n"}}
      - {<<: *filled, expect: *repeat}
      - {edit: *release, expect: {stored: {/data/app.yaml: "labels:\n  tier: web\nsize: 1\n"}}}

  - name: An edit stays with its panel when a generator numbers the panels anew
    settings: *settings
    stored: {<<: *cm, data: {board: {panels: [{id: 1, title: CPU, span: 6}, {id: 2, title: Memory, span: 6}]}}}
    steps:
      - edit: {data: {board: {panels: [{id: 1, title: CPU, span: 12}, {id: 2, title: Memory, span: 6}]}}}
      - &renumbered
        by: operator
        replace: {<<: *cm, data: {board: {panels: [{id: 1, title: Load, span: 6}, {id: 2, title: CPU, span: 6}, {id: 3, title: Memory, span: 6}]}}}
        expect:
          stored: {/data/board/panels: [{id: 1, title: Load, span: 6}, {id: 2, title: CPU, span: 12}, {id: 3, title: Memory, span: 6}]}
          record: [{path: /board/panels/id=2/span, value: 12, operatorValue: 6}]
      - {<<: *renumbered, expect: *repeat}
      - {edit: *release, expect: {stored: {/data/board/panels/1: {id: 2, title: CPU, span: 6}}}}

  - name: An edit does not pass to the panel that inherits a dropped panel's number
    settings: *settings
    stored: {<<: *cm, data: {board: {panels: [{id: 1, title: CPU, span: 6}, {id: 2, title: Memory, span: 6}]}}}
    steps:
      - edit: {data: {board: {panels: [{id: 1, title: CPU, span: 12}, {id: 2, title: Memory, span: 6}]}}}
      - &inherited
        by: operator
        replace: {<<: *cm, data: {board: {panels: &memory [{id: 1, title: Memory, span: 6}]}}}
        expect: {stored: {/data/board/panels: *memory}, says: [dormant]}
      - {<<: *inherited, expect: *repeat}

  - name: A panel that gets another title is still known by its number
    settings: *settings
    stored: {<<: *cm, data: {board: {panels: [{id: 1, title: CPU, span: 6}, {id: 2, title: Memory, span: 6}]}}}
    steps:
      - edit: {data: {board: {panels: [{id: 1, title: CPU, span: 12}, {id: 2, title: Memory, span: 6}]}}}
      - by: operator
        replace: {<<: *cm, data: {board: {panels: [{id: 1, title: Cores, span: 6}, {id: 2, title: Memory, span: 6}]}}}
        expect: {stored: {/data/board/panels/0: {id: 1, title: Cores, span: 12}}}

  - name: An added port is flagged where it hides the operator's port of that name, though that has the number of a removed one
    settings: *settings
    stored: {<<: *service, spec: {ports: [{name: http, port: 80, targetPort: 8000}]}}
    steps:
      - edit: {spec: {ports: &web-on-8080 [{name: web, port: 8080, targetPort: 8000}]}}
      - &web-on-80
        by: operator
        replace: {<<: *service, spec: {ports: [{name: web, port: 80, targetPort: 9000}]}}
        expect: {stored: {/spec/ports: *web-on-8080}, code: 409, says: [a new value from the operator under the edit, /spec/ports/name=web/targetPort]}
      - {<<: *web-on-80, expect: *repeat}

  - name: An item that the editor rewrote past all likeness is flagged when the operator drops the old one
    settings: *settings
    stored: {<<: *widget, spec: {runs: [{source: git, branch: main}]}}
    steps:
      - edit: {spec: {runs: [{url: repo, revision: v1}]}}
      - &renamed-list
        by: operator
        replace: {<<: *widget, spec: {jobs: [{source: git, branch: main}]}}
        expect:
          stored: {/spec: {jobs: [{source: git, branch: main}], runs: [{url: repo, revision: v1}]}}
          says: [a new value from the operator under the edit at /spec/runs]
      - {<<: *renamed-list, expect: *repeat}
