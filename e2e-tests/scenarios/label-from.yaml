shared:
  - &pod {apiVersion: v1, kind: Pod}
  - &to-deployment {apiVersion: apps/v1, kind: Deployment, name: web, uid: d1, controller: true}
  - &owned {<<: *pod, metadata: {ownerReferences: [*to-deployment]}}
  - &bare {spec: {containers: [{name: main}]}}
  - &deployment {apiVersion: apps/v1, kind: Deployment, spec: {template: *bare}}
  - &passes {silent: true, unpatched: true}
  - &centre {key: cost-center, from: [{namespaceAnnotation: example.com/centre}, {namespaceLabel: cc}, namespace]}
  - &cluster
    objects:
      - {<<: *deployment, metadata: {name: web, uid: d1, labels: {cost-center: old, squad: vision, tier: gold}}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: apps, annotations: {example.com/centre: cc-1}, labels: {cc: cc-2}}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: second, annotations: {example.com/centre: R & D}, labels: {cc: cc-2, cost-center: cc-3}}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: third, labels: {cost-center: cc-3}}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: prose, annotations: {example.com/centre: "R & D\n"}}}

scenarios:
  - name: takes a label from the first source in from, and not from inherit
    settings: {labels: {required: [*centre], inherit: [owner]}}
    cluster: *cluster
    steps:
      - story: The Deployment still has the cost centre that it got when it was created.
        create: *owned
        expect: {stored: {/metadata/labels: {cost-center: cc-1}}, lookups: [Namespace apps cached]}
      - {create: {<<: *pod, metadata: {namespace: second}}, expect: {silent: true, stored: {/metadata/labels: {cost-center: cc-2}}}}
      - {create: {<<: *pod, metadata: {namespace: third}}, expect: {stored: {/metadata/labels: {cost-center: cc-3}}}}
      - create: {<<: *pod, metadata: {namespace: prose}}
        expect:
          denied: 400
          says:
            - 'Passed over the annotation "example.com/centre" of its namespace, because "R & D\n" is not a valid value'
            - annotate the namespace prose with "example.com/centre", label the namespace prose with "cc", label the namespace prose, or set
          neverSays: [labels.inherit, its owner]
      - create: *owned
        settings: {labels: {required: [{key: cost-center, from: []}]}}
        expect: {denied: 400, lookups: [], says: ["Add it there, or set a default"]}

  - name: takes a label from another key of an owner, stored or yet to be made
    settings: {labels: {scope: pods, required: [{key: team, from: [{ownerLabel: squad}]}]}}
    cluster: *cluster
    steps:
      - {create: *owned, expect: {stored: {/metadata/labels: {team: vision}}}}
      - {create: {<<: *deployment, metadata: {labels: {squad: a}}}, expect: {<<: *passes, lookups: []}}
      - {create: {<<: *deployment, metadata: {labels: {team: a}}}, expect: {denied: 400, says: [label the workload itself with "squad"]}}

  - name: names each label's own sources
    settings: {labels: {required: [team, {key: tier, from: [{ownerLabel: class}]}], inherit: [namespace]}}
    steps:
      - create: *pod
        expect:
          denied: 400
          says: ['"team" in metadata.labels. Add it there, label the namespace apps,', '"tier" in metadata.labels. Add it there, label its owner with "class", or']

  - name: applies the first rule of a key whose namespaces match
    settings:
      labels:
        required:
          - {key: tier, namespaces: ["prod-*"], values: [gold], message: Production is gold.}
          - {key: tier, namespaces: ["prod-*", staging], default: tin}
        constrained: [{key: tier, values: [tin], action: warn}]
    steps:
      - {create: {<<: *pod, metadata: {namespace: prod-eu, labels: {tier: gold}}}, expect: *passes}
      - {create: {<<: *pod, metadata: {namespace: prod-eu}}, expect: {denied: 400, says: [Production is gold.]}}
      - {create: {apiVersion: v1, kind: Namespace, metadata: {name: prod-us}}, expect: {denied: 400}}
      - {create: {<<: *pod, metadata: {namespace: staging}}, expect: {silent: true, stored: {/metadata/labels/tier: tin}}}
      - {create: *pod, expect: *passes}
      - {create: {<<: *pod, metadata: {labels: {tier: gold}}}, expect: {says: [use one of tin], neverSays: [Production]}}

  - name: warns of a rule that an earlier one wholly hides, where it would have applied
    settings: {labels: {required: [{key: tier, default: tin}, {key: tier, namespaces: ["prod-*"], values: [gold]}]}}
    steps:
      - {create: *pod, expect: {silent: true}}
      - {create: {<<: *pod, metadata: {namespace: prod-eu}}, expect: {stored: {/metadata/labels/tier: tin}, says: ["in the namespaces prod-*, which an earlier rule"]}}
      - {audit: true, expect: {says: [wholly hides]}}

  - name: holds a label to the value that its sources give, and overwrites nothing
    settings: {labels: {required: [{<<: *centre, mustMatch: true}]}}
    cluster: *cluster
    steps:
      - {create: {<<: *pod, metadata: {labels: {cost-center: cc-1}}}, expect: *passes}
      - create: {<<: *pod, metadata: {labels: {cost-center: cc-2}}}
        expect:
          denied: 400
          says: ['has the value "cc-2" for the label "cost-center" in metadata.labels: use "cc-1", to match the annotation "example.com/centre" of its namespace.']
      - create: {<<: *deployment, spec: {template: {<<: *bare, metadata: {labels: {cost-center: cc-2}}}}}
        expect: {denied: 400, says: ["in spec.template.metadata.labels: use"]}
      - story: The value equals what the first source was meant to say, but that source is of no use.
        create: {<<: *pod, metadata: {namespace: second, labels: {cost-center: r-and-d}}}
        expect: {denied: 400, says: ['use "cc-2"', 'Passed over the annotation "example.com/centre" of its namespace, because "R & D"']}
      - {story: No source gives a value., create: {<<: *pod, metadata: {namespace: prose, labels: {cost-center: any}}}, expect: *passes}
      - story: A default is no source.
        create: {<<: *pod, metadata: {namespace: prose, labels: {cost-center: any}}}
        settings: {labels: {required: [{<<: *centre, mustMatch: true, default: none}]}}
        expect: *passes

  - name: denies an update only for a mismatch that it makes, and fails the audit for any
    settings: {labels: {required: [{<<: *centre, mustMatch: true}]}}
    cluster: *cluster
    stored: {<<: *pod, metadata: {labels: {cost-center: old}}}
    steps:
      - {edit: {metadata: {labels: {other: x}}}, expect: {unpatched: true, says: [use "cc-1"]}}
      - {audit: true, expect: {denied: 400, says: [use "cc-1"]}}
      - {edit: {metadata: {labels: {cost-center: other}}}, expect: {denied: 400}}
      - {edit: {metadata: {labels: {cost-center: cc-1}}}, expect: *passes}

  - name: denies relabelling a workload away from the value in its template
    settings: {labels: {scope: pods, constrained: [{key: team, from: [owner], mustMatch: true}]}}
    stored: {<<: *deployment, metadata: {labels: {team: a}}, spec: {template: {<<: *bare, metadata: {labels: {team: a}}}}}
    steps:
      - {edit: {metadata: {labels: {team: b}}}, expect: {denied: 400, says: ['use "b", to match the label "team" of its owner']}}
      - bypass: {metadata: {labels: {team: b}}}
      - {edit: {spec: {replicas: 0}}, expect: {says: [use "b"]}}

  - name: asks for a retry when the value to match cannot be read, and lets an update pass
    settings: {labels: {required: [{<<: *centre, mustMatch: true}]}}
    cluster: {failing: {Namespace: outage}}
    stored: &billed {<<: *pod, metadata: {labels: {cost-center: cc-1}}}
    steps:
      - {edit: {metadata: {finalizers: []}}, expect: {says: [could not be checked]}}
      - {create: *billed, expect: {denied: 503, neverSays: [inherits nothing]}}

  - name: inherits a constrained label that has from, and never misses it
    settings: {labels: {constrained: [{key: tier, from: [owner]}, squad], inherit: [owner]}}
    cluster: *cluster
    steps:
      - {create: *owned, expect: {silent: true, stored: {/metadata/labels: {tier: gold}}}}
      - {edit: {metadata: {labels: null}}, expect: *passes}
      - {audit: true, expect: *passes}
      - {create: *pod, expect: *passes}
      - {create: *deployment, expect: *passes}
      - {create: *owned, settings: {mutate: false}, expect: *passes}

  - name: admits an object whose constrained label cannot be looked up, and says so
    settings: {labels: {constrained: [{key: tier, from: [owner]}]}}
    cluster: {failing: {Deployment: outage}}
    steps:
      - {create: *owned, expect: {unpatched: true, says: [inherits nothing from Deployment apps/web]}}

  - name: reads a pattern as Go does, and a list of null as absent
    settings: {labels: {required: [{key: team, pattern: '^[a-z\d-_]+$', values: [null], namespaces: [null]}]}}
    steps:
      - {create: {<<: *pod, metadata: {labels: {team: a-1_b}}}, expect: *passes}
      - {create: {<<: *pod, metadata: {labels: {team: a.b}}}, expect: {denied: 400, says: ['matches ^[a-z\d-_]+$.']}}

  - name: warns whoever takes away what a namespace's Pods inherit, and says what will follow
    settings:
      labels:
        scope: pods
        inherit: [owner, namespace]
        required: [team, *centre, {key: tier, default: bronze}, {key: site, action: warn}]
    steps:
      - bypass: &shop
          apiVersion: v1
          kind: Namespace
          metadata:
            name: shop
            labels: {team: a, cc: cc-2, tier: gold, site: north, other: x}
            annotations: {example.com/centre: cc-1}
      - {edit: {metadata: {labels: {other: null, team: b}}}, expect: *passes}
      - edit: {metadata: {labels: {team: null}}}
        expect:
          unpatched: true
          says: ['Namespace shop no longer has a valid label "team"', "and whose owners do, will be denied."]
      - story: The label cc still gives the cost centre, until that goes too.
        edit: {metadata: {annotations: {example.com/centre: R & D}}}
        expect: *passes
      - edit: {metadata: {labels: {cc: null}}}
        expect: {says: ['label "cc", from which its Pods and workloads inherit the label "cost-center". New ones that lack that label will be denied.']}
      - edit: {metadata: {labels: {tier: null, site: null}}}
        expect: {says: ['will get the default "bronze"', will get a warning]}
      - bypass: *shop
      - {edit: {metadata: {labels: {cc: null}}}, expect: *passes}
      - {edit: {metadata: {annotations: null}}, expect: {says: ['valid annotation "example.com/centre"']}}
      - bypass: {<<: *shop, metadata: {name: kube-system, labels: {team: a}}}
      - {edit: {metadata: {labels: {team: null}}}, expect: *passes}
