shared:
  - &team {labels: {required: [team]}}
  - &pod {apiVersion: v1, kind: Pod}
  - &service {apiVersion: v1, kind: Service}
  - &map {apiVersion: v1, kind: ConfigMap}
  - &passes {silent: true, unpatched: true, lookups: []}

scenarios:
  - name: checks required, constrained and denied labels in one response
    settings:
      labels:
        required:
          - {key: team, pattern: "^[a-z]+$", message: Ask the platform team.}
          - {key: tier, values: [gold, 1, true]}
          - note
          - {key: blank, allowEmpty: true}
        constrained: [{key: zone, pattern: eu}]
        denied: ["debug.example.com/*"]
    steps:
      - {create: {<<: *pod, metadata: {labels: {team: a, tier: "1", note: x, blank: ""}}}, expect: *passes}
      - {create: {<<: *pod, metadata: {labels: {team: a, tier: "true", note: x, blank: x, zone: north-eu-1}}}, expect: *passes}
      - create: {<<: *pod, metadata: {labels: {team: A, tier: tin, note: "", zone: us, debug.example.com/x: y}}}
        expect:
          denied: 400
          says:
            - lacks the required label "blank"
            - 'has the value "A" for the label "team" in metadata.labels: use a value that matches ^[a-z]+$. Ask the platform team.'
            - use one of gold, 1, true
            - use a value that is not empty
            - the label "zone"
            - has the denied label "debug.example.com/x"

  - name: a rule's action replaces the section's, and a warning fails an audit
    settings: {labels: {action: warn, required: [team, {key: tier, action: deny}], denied: [debug]}}
    steps:
      - {create: *pod, expect: {denied: 400, says: ['label "team"', 'label "tier"']}}
      - {create: {<<: *pod, metadata: {labels: {tier: a, debug: x}}}, expect: {says: ['label "team"', denied label]}}
      - {audit: true, expect: {denied: 400, says: ['label "team"', denied label]}}

  - name: exempts namespaces, users and groups, each list with its own default
    settings: {labels: {required: [team], exempt: {users: ["admin-*"], groups: [breakglass]}}}
    steps:
      - {create: {<<: *pod, metadata: {namespace: kube-system}}, expect: *passes}
      - {create: {<<: *pod, metadata: {namespace: openshift-dns}}, expect: *passes}
      - {create: {apiVersion: v1, kind: Namespace, metadata: {name: openshift-dns}}, expect: *passes}
      - {create: *pod, by: admin-1, expect: *passes}
      - {create: *pod, request: {userInfo: {groups: [breakglass]}}, expect: *passes}
      - {create: *pod, expect: {denied: 400}}
      - {create: {<<: *pod, metadata: {namespace: kube-system}}, settings: {labels: {exempt: {namespaces: []}}}, expect: {denied: 400}}

  - name: never checks what the platform cannot do without
    settings: *team
    steps:
      - {create: {<<: *map, metadata: {name: kube-root-ca.crt}}, expect: *passes}
      - {create: {<<: *map, metadata: {name: openshift-service-ca.crt}}, expect: *passes}
      - {create: {<<: *map, metadata: {name: istio-ca-root-cert}}, expect: *passes}
      - {create: {<<: *map, metadata: {annotations: {control-plane.alpha.kubernetes.io/leader: "{}"}}}, expect: *passes}
      - {create: &mirror {<<: *pod, metadata: {annotations: {kubernetes.io/config.mirror: x}}}, by: "system:node:n1", expect: *passes}
      - {story: Only a node makes mirror Pods., create: *mirror, expect: {denied: 400}}
      - {create: {<<: *pod, metadata: {name: kube-root-ca.crt}}, expect: {denied: 400}}

  - name: blocks neither kubectl scale, kubectl debug, eviction, exec nor deletion
    settings: *team
    stored: *pod
    steps:
      - {edit: {spec: {ephemeralContainers: [{name: debug}]}}, request: {subResource: ephemeralcontainers}, expect: *passes}
      - {create: {apiVersion: policy/v1, kind: Eviction}, request: {subResource: eviction}, expect: *passes}
      - {replace: {apiVersion: autoscaling/v1, kind: Scale}, request: {subResource: scale}, expect: *passes}
      - {create: {apiVersion: v1, kind: PodExecOptions}, request: {operation: CONNECT}, expect: *passes}
      - {edit: {}, request: {operation: DELETE, object: null}, expect: *passes}

  - name: lets finalizers be removed, unpatched, so that Jobs complete and namespaces go
    settings: {labels: {required: [{key: team, default: none}, tier], inherit: [namespace]}}
    stored: {<<: *pod, metadata: {finalizers: [batch.kubernetes.io/job-tracking]}}
    steps:
      - {edit: {metadata: {finalizers: null}}, expect: {unpatched: true, lookups: [], says: [lacks the required labels]}}
      - bypass: {metadata: {labels: {tier: a}, finalizers: [x], deletionTimestamp: "2026-01-01T00:00:00Z"}}
      - {edit: {metadata: {finalizers: null, labels: null}}, expect: *passes}

  - name: an update is denied only for what it makes worse, key by key
    settings: {labels: {required: [team], constrained: [{key: tier, values: [gold]}], denied: ["debug*"]}}
    stored: {<<: *service, metadata: {labels: {tier: tin, debug: x}}}
    steps:
      - {edit: {metadata: {labels: {other: x, debug: y}}}, expect: {unpatched: true, says: ['"team"', '"tier"', '"debug"']}}
      - {edit: {metadata: {labels: {debug2: x}}}, expect: {denied: 400}}
      - {edit: {metadata: {labels: {tier: lead}}}, expect: {denied: 400}}
      - {edit: {metadata: {labels: {team: ""}}}, expect: {denied: 400}}
      - {edit: {metadata: {labels: {team: a, tier: null, debug: null}}}, expect: *passes}
      - {edit: {metadata: {labels: null}}, expect: {stored: {/metadata/labels: {team: a}}, says: [got back "team"]}}
      - {edit: {metadata: {labels: null}}, settings: {mutate: false}, expect: {denied: 400}}

  - name: copes with generateName, null labels and a key with a slash, and keeps unknown fields
    settings: {labels: {required: [{key: example.com/team, default: none}]}}
    steps:
      - create: {<<: *pod, metadata: {generateName: web-, labels: null, newField: 1}, spec: {fromTheFuture: {n: 9007199254740993, z: null}}}
        expect:
          stored: {/metadata/labels: {example.com/team: none}, /metadata/newField: 1, /spec: {fromTheFuture: {n: 9007199254740993, z: null}}}
      - {create: {<<: *pod, metadata: {generateName: web-}}, settings: {mutate: false}, expect: {denied: 400, says: [Pod apps/web- lacks]}}

  - name: reads a custom resource whose fields have other types than a ConfigMap's
    settings: *team
    steps:
      - {create: {apiVersion: x.io/v1, kind: X, metadata: {labels: {team: a}}, spec: 1, data: [1], immutable: "yes"}, expect: *passes}

  - name: A blank message adds nothing to the finding
    settings:
      labels: {required: [{key: team, message: " \r\n"}]}
    steps:
      - create: {apiVersion: v1, kind: Pod, metadata: {name: web}}
        expect: {denied: 400, says: [in the policy.], neverSays: ["in the policy. "]}

  - name: takes a request for an audit only if it has no user and the object's own uid
    settings: {labels: {required: [team], action: warn}}
    steps:
      - {create: &scanned {<<: *pod, metadata: {uid: p1}}, request: {uid: p1}, expect: {says: ['"team"']}}
      - {create: *scanned, by: "", request: {uid: other}, expect: {says: ['"team"']}}
      - {create: *scanned, by: "", request: {uid: p1}, expect: {denied: 400}}
