# Merges that must not strip a workload, open access, or let a record speak for its author.
shared:
  - &settings
    configMaps: [{name: demo}]
    objects:
      - {apiVersion: apps/v1, kind: Deployment, name: demo}
      - {apiVersion: v1, kind: Pod, name: demo}
      - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: demo}
      - {apiVersion: networking.k8s.io/v1, kind: Ingress, name: demo}
      - {apiVersion: acid.zalan.do/v1, kind: postgresql, name: demo}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &pod {apiVersion: v1, kind: Pod}
  - &policy {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}
  - &a {podSelector: {matchLabels: {app: a}}}
  - &b {podSelector: {matchLabels: {app: b}}}
  - &repeat {unchanged: true}

scenarios:
  - name: An applier's patch that only removes an annotation changes nothing else
    settings: *settings
    stored:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}
        managedFields:
          - manager: kustomize-controller
            operation: Apply
            fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {
              ".": {}, "f:name": {}, "f:args": {}, "f:resources": {"f:limits": {"f:memory": {}}}, "f:env": {'k:{"name":"E"}': {".": {}, "f:name": {}, "f:value": {}}}}}}}}}
      spec: {template: {spec: {containers: [{name: a, args: [--v=1], env: [{name: E, value: "1"}], resources: {limits: {memory: 1Gi}}}]}}}
    steps:
      - edit: {spec: {template: {spec: {containers: &edited [{name: a, args: [--v=2], env: [{name: E, value: "2"}], resources: {limits: {memory: 4Gi}}}]}}}}
      - by: operator
        manager: kustomize-controller
        edit: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: null}}}
        expect: {stored: {/spec/template/spec/containers: *edited}, unpatched: true, silent: true}

  - name: A rule of which each side removes another peer and port admits no more than the editor's
    settings: *settings
    stored: {<<: *policy, spec: {ingress: [{from: [*a, *b], ports: [{port: 1}, {port: 2}]}]}}
    steps:
      - edit: {spec: {ingress: &narrow [{from: [*a], ports: [{port: 1}]}]}}
      - &other-half
        by: operator
        replace: {<<: *policy, spec: {ingress: [{from: [*b], ports: [{port: 2}]}]}}
        expect: {stored: {/spec/ingress: *narrow}, says: [conflict]}
      - {<<: *other-half, expect: *repeat}

  - name: An added node affinity stays required where the operator adds one too
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a}]}}
    steps:
      - edit: {spec: {affinity: &gpu {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}}}}}
      - &linux
        by: operator
        replace:
          <<: *pod
          spec:
            containers: [{name: a}]
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: os, operator: In, values: [linux]}]}]}}}
        expect: {stored: {/spec/affinity: *gpu}, says: [conflict]}
      - {<<: *linux, expect: *repeat}

  - name: A group that was given to one role does not pass to its replacement
    settings: *settings
    stored: {<<: *cm, data: {mapRoles: "- rolearn: old\n  username: node\n  groups:\n  - system:nodes\n"}}
    steps:
      - edit: {data: {mapRoles: "- rolearn: old\n  username: node\n  groups:\n  - system:nodes\n  - system:masters\n"}}
      - by: operator
        replace: {<<: *cm, data: {mapRoles: &new-role "- rolearn: new\n  username: node\n  groups:\n  - system:nodes\n"}}
        expect: {stored: {/data/mapRoles: *new-role}, says: [lies dormant]}

  - name: A silenced alert does not silence its replacement
    settings: *settings
    stored: {<<: *cm, data: {k: {rules: [{alert: Old, expr: up == 0, for: 5m, severity: page}]}}}
    steps:
      - edit: {data: {k: {rules: [{alert: Old, expr: up == 0, for: 5m, severity: none}]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {rules: &new-alert [{alert: New, expr: up == 0, for: 5m, severity: page}]}}}
        expect: {stored: {/data/k/rules: *new-alert}, says: [lies dormant]}

  - name: A record that a person creates has her name, and makes no later write store what she did not
    settings: *settings
    steps:
      - create:
          <<: *cm
          metadata:
            annotations:
              operator-guard/overrides: >-
                {"version": 3, "overrides": [{"path": "/k/args", "conflict": true, "addedItems": ["--mine"], "flags": true, "operatorValue": ["--a=1"],
                "conflictBase": {"addedItems": ["--debug"], "flags": true, "operatorValue": ["--a=2"]}, "by": "bob"}]}
          data: {k: {args: [--a=1, --mine]}}
        expect: {stored: {/metadata/annotations/operator-guard~1overrides/overrides/0/by: alice}}
      - {by: operator, replace: {<<: *cm, data: {k: {args: [--a=2]}}}, expect: {stored: {/data/k/args: [--a=2, --mine]}}}

  - name: An import makes no later write store what it did not
    settings: *settings
    stored: {<<: *cm, data: {k: {args: [--a=1]}}}
    steps:
      - edit:
          metadata:
            annotations:
              operator-guard/import: >-
                {"version": 4, "overrides": [{"path": "/k/args", "conflict": true, "value": ["--a=1", "--mine"], "operatorValue": ["--a=1"],
                "conflictBase": {"value": ["--a=2", "--debug"], "operatorValue": ["--a=2"]}}]}
        expect: {stored: {/data/k/args: [--a=1, --mine]}}
      - {by: operator, replace: {<<: *cm, data: {k: {args: [--a=2]}}}, expect: {stored: {/data/k/args: [--a=2, --mine]}}}

  - name: An import holds only what its result shows
    settings: *settings
    stored: {<<: *cm, data: {k: {routes: [{from: a, wait: 1}]}}}
    steps:
      - edit:
          metadata:
            annotations:
              operator-guard/import: >-
                {"version": 3, "overrides": [{"path": "/k/routes", "changedItems": [[{"from": "b", "to": "c"}, {"from": "b", "to": "c", "debug": true}]],
                "operatorValue": [{"from": "a", "wait": 1}, {"from": "b", "to": "c"}], "by": "bob"}]}
        expect: {stored: {/data/k/routes: [{from: a, wait: 1}]}}
      - by: operator
        replace: {<<: *cm, data: {k: {routes: &routes [{from: a, wait: 1}, {from: b, to: c}]}}}
        expect: {stored: {/data/k/routes: *routes}}

  - name: A kind may start in lower case
    settings: *settings
    stored: &cluster {apiVersion: acid.zalan.do/v1, kind: postgresql, spec: {numberOfInstances: 1}}
    steps:
      - edit: {spec: {numberOfInstances: 3}}
      - {by: operator, replace: *cluster, expect: {stored: {/spec/numberOfInstances: 3}}}

  - name: A path with a literal star releases none of its neighbours
    settings: *settings
    stored: {<<: *cm, data: {k: {rules: [{host: "*.example.com", name: "*.example.com", to: 1}, {host: a.example.com, name: a.example.com, to: 1}]}}}
    steps:
      - edit: {data: {k: {rules: [{host: "*.example.com", name: "*.example.com", to: 2}, {host: a.example.com, name: a.example.com, to: 2}]}}}
      - edit: {metadata: {annotations: {operator-guard/release: k/rules/name=~*.example.com}}}
        expect: {keeps: [/k/rules/name=a.example.com/to], stored: {/data/k/rules/0/to: 1, /data/k/rules/1/to: 2}}

  - name: A selector from which each side has taken another label does not come to match everything
    settings: *settings
    stored: {<<: *policy, spec: {ingress: [{from: [{podSelector: {matchLabels: {app: a, tier: web}}}], ports: [{port: 80}]}]}}
    steps:
      - edit: {spec: {ingress: &by-app [{from: [*a], ports: [{port: 80}]}]}}
      - &by-tier
        by: operator
        replace: {<<: *policy, spec: {ingress: &of-tier [{from: [{podSelector: {matchLabels: {tier: web}}}], ports: [{port: 80}]}]}}
        expect: {stored: {/spec/ingress: *by-app}, says: [conflict]}
      - {<<: *by-tier, expect: *repeat}
      - {edit: {metadata: {annotations: {operator-guard/release: "*"}}}, expect: {stored: {/spec/ingress: *of-tier}}}

  - name: Nor does a policy's own selector, and the conflict outlasts a repeat
    settings: *settings
    stored: {<<: *policy, spec: {podSelector: {matchLabels: {app: a, tier: web}}}}
    steps:
      - edit: {spec: {podSelector: {matchLabels: {tier: null}}}}
      - &selects-tier
        by: operator
        replace: {<<: *policy, spec: {podSelector: {matchLabels: {tier: web}}}}
        expect: {stored: {/spec: *a}, says: [conflict]}
      - {<<: *selects-tier, expect: {stored: {/spec: *a}, unchanged: true}}
      - {edit: {metadata: {annotations: {operator-guard/release: "*"}}}, expect: {stored: {/spec/podSelector/matchLabels: {tier: web}}}}

  - name: A rule that one side has opened to all peers, and the other to all ports, does not admit everything
    settings: *settings
    stored: {<<: *policy, spec: {ingress: [{from: [*a], ports: [{port: 80}]}]}}
    steps:
      - edit: {spec: {ingress: &any-peer [{ports: [{port: 80}]}]}}
      - &any-port
        by: operator
        replace: {<<: *policy, spec: {ingress: [{from: [*a]}]}}
        expect: {stored: {/spec/ingress: *any-peer}, says: [conflict]}
      - {<<: *any-port, expect: *repeat}

  - name: A role that was given to one address does not pass to the user who replaces that one
    settings: *settings
    stored: {<<: *cm, data: {app: {users: [{email: ann, hash: h, group: dev, role: view}]}}}
    steps:
      - edit: {data: {app: {users: &ann [{email: ann, hash: h, group: dev, role: admin}]}}}
      - &replaces-ann
        by: operator
        replace: {<<: *cm, data: {app: {users: [{email: bob, hash: h, group: dev, role: view}]}}}
        expect: {stored: {/data/app/users: *ann}, says: [conflict]}
      - {<<: *replaces-ann, expect: *repeat}

  - name: A route that was opened does not open the path that replaces it
    settings: *settings
    stored: {<<: *cm, data: {app: {routes: [{path: /public, method: GET, weight: 1, auth: basic}]}}}
    steps:
      - edit: {data: {app: {routes: &public [{path: /public, method: GET, weight: 1, auth: none}]}}}
      - by: operator
        replace: {<<: *cm, data: {app: {routes: [{path: /admin, method: GET, weight: 1, auth: basic}]}}}
        expect: {stored: {/data/app/routes: *public}, says: [conflict]}

  - name: A route that the editor has pointed at her own host still takes upgrades
    settings: *settings
    stored: {<<: *cm, data: {app: {routes: [{host: shipped, method: GET, weight: 1, wait: 1}]}}}
    steps:
      - edit: {data: {app: {routes: [{host: hers, method: GET, weight: 1, wait: 1}]}}}
      - by: operator
        replace: {<<: *cm, data: {app: {routes: [{host: shipped, method: GET, weight: 1, wait: 2}]}}}
        expect: {stored: {/data/app/routes: [{host: hers, method: GET, weight: 1, wait: 2}]}}

  - name: A container that was made root is not also forbidden to be, since it would never start
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a}]}}
    steps:
      - edit: {spec: {containers: &root [{name: a, securityContext: {runAsUser: 0}}]}}
      - &non-root
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, securityContext: {runAsNonRoot: true}}]}}
        expect: {stored: {/spec/containers: *root}, says: [cannot stand beside the edit]}
      - {<<: *non-root, expect: *repeat}

  - name: The operator's new flag is not given to the program that the editor runs in its place
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, command: [app, --port=1]}]}}
    steps:
      - edit: {spec: {containers: &sleeps [{name: a, command: [sleep, infinity]}]}}
      - &new-flag
        by: operator
        replace: {<<: *pod, spec: {containers: &flagged [{name: a, command: [app, --port=1, --tls]}]}}
        expect: {stored: {/spec/containers: *sleeps}, says: [a new value from the operator]}
      - {<<: *new-flag, expect: *repeat}
      - {edit: {metadata: {annotations: {operator-guard/release: "*"}}}, expect: {stored: {/spec/containers: *flagged}}}

  - name: An added flag stays in front of the two dashes that the other side has added
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, args: [run, --a]}, {name: b, args: [run, --a]}]}}
    steps:
      - edit: {spec: {containers: [{name: a, args: [run, --a, --, job]}, {name: b, args: [run, --a, --new]}]}}
      - &dashes
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, args: [run, --a, --new]}, {name: b, args: [run, --a, --, job]}]}}
        expect: {stored: {/spec/containers: [{name: a, args: &before [run, --a, --new, --, job]}, {name: b, args: *before}]}}
      - {<<: *dashes, expect: *repeat}

  - name: The operator's new subcommand stays in front of a flag that the editor has put first
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, args: [--port=1]}]}}
    steps:
      - edit: {spec: {containers: [{name: a, args: [--debug, --port=1]}]}}
      - by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, args: [serve, --port=1]}]}}
        expect: {stored: {/spec/containers/0/args: [serve, --debug, --port=1]}}

  - name: The name servers of both sides are merged only up to the three that a Pod may have
    settings: *settings
    stored: {<<: *pod, spec: {dnsConfig: {nameservers: [a]}}}
    steps:
      - edit: {spec: {dnsConfig: {nameservers: [a, mine]}}}
      - by: operator
        replace: {<<: *pod, spec: {dnsConfig: {nameservers: [a, b]}}}
        expect: {stored: {/spec/dnsConfig/nameservers: [a, mine, b]}}
      - by: operator
        replace: {<<: *pod, spec: {dnsConfig: {nameservers: [a, b, c]}}}
        expect: {stored: {/spec/dnsConfig/nameservers: [a, b, c]}, says: [no place for the edit at /spec/dnsConfig]}
      - by: operator
        replace: {<<: *pod, spec: {dnsConfig: {nameservers: [a, c]}}}
        expect: {stored: {/spec/dnsConfig/nameservers: [a, mine, c]}}

  - name: An item of any list does not lose its last condition to two removals
    settings: *settings
    stored: {<<: *cm, data: {app: {rules: [{from: a, to: b, via: c, when: d}]}}}
    steps:
      - edit: {data: {app: {rules: &her-rule [{from: a, to: b}]}}}
      - by: operator
        replace: {<<: *cm, data: {app: {rules: [{via: c, when: d}]}}}
        expect: {stored: {/data/app/rules: *her-rule}, says: [conflict]}

  - name: The operator's new heap size does not come after the editor's, where it would win
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, args: [-Xms1g, -Xmx1g, -jar, a.jar]}]}}
    steps:
      - edit: {spec: {containers: [{name: a, args: [-Xms1g, -Xmx4g, -jar, a.jar]}]}}
      - by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, args: [-Xms2g, -Xmx2g, -jar, a.jar]}]}}
        expect: {stored: {/spec/containers/0/args: [-Xms2g, -Xmx4g, -jar, a.jar]}, says: [a new value from the operator]}

  - name: A repeated flag that assigns is known by what it assigns to
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, args: [--set, a=1, --set, b=1]}]}}
    steps:
      - edit: {spec: {containers: [{name: a, args: [--set, a=5, --set, b=1]}]}}
      - &sets
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, args: [--set, a=2, --set, b=2]}]}}
        expect: {stored: {/spec/containers/0/args: [--set, a=5, --set, b=2]}, says: [a new value from the operator]}
      - {<<: *sets, expect: *repeat}

  - name: Another applier's write, which passes over an edited text with a followed field, ends no edit
    settings: {configMaps: [{name: demo, follow: ["*/followed"]}]}
    stored:
      <<: *cm
      metadata:
        annotations: {operator-guard/overrides: '{"version":4,"overrides":[{"path":"/app.yaml/limit","value":4,"operatorValue":1,"by":"alice"}]}'}
        managedFields:
          - {manager: first, operation: Apply, fieldsV1: {"f:data": {"f:app.yaml": {}}}}
          - {manager: second, operation: Apply, fieldsV1: {"f:data": {"f:mode": {}}}}
      data: {app.yaml: "followed: 1\nlimit: 4\n", mode: fast}
    steps:
      - {by: operator, manager: second, edit: {}, expect: {keeps: [/app.yaml/limit], unchanged: true}}

  - name: A list of numbers whose length no side changed is merged by position
    settings: *settings
    stored: {<<: *cm, data: {k: {weights: [5, 1, 5, 1]}}}
    steps:
      - edit: {data: {k: {weights: [1, 1, 5, 1]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {weights: [5, 5, 1, 1]}}}
        expect: {stored: {/data/k/weights: [1, 5, 1, 1]}}

  - name: A repeated flag whose values the editor replaced is flagged when the operator drops it
    settings: *settings
    stored: {<<: *cm, data: {k: {args: [--source=a, --source=b, --v=1]}}}
    steps:
      - edit: {data: {k: {args: [--source=c, --source=d, --v=1]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {args: [--v=2]}}}
        expect: {code: 409, says: [/k/args]}

  - name: An entry of version 3 that yielded to Helm is flagged at Helm's first different value, and holds
    settings: *settings
    stored:
      <<: *cm
      data: {k: {limit: 4}}
      metadata:
        name: demo
        annotations:
          operator-guard/overrides: '{"version":3,"overrides":[{"path":"/k/limit","value":4,"operatorValue":1,"since":2,"by":"alice"}]}'
    steps:
      - manager: helm
        edit: {data: {k: {limit: 1}}}
        expect:
          code: 409
          record: [{path: /k/limit, value: 4, operatorValue: 1, moved: true, by: alice}]
          stored: {/data/k/limit: 4}
