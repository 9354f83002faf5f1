# kinds, namespaceLabels, immutable, a key with a star, and ownerName.
shared:
  - &bare {spec: {containers: [{name: main}]}}
  - &pod {apiVersion: v1, kind: Pod}
  - &job {apiVersion: batch/v1, kind: Job, spec: {template: *bare}}
  - &deployment {apiVersion: apps/v1, kind: Deployment, spec: {template: *bare}}
  - &to-deployment {apiVersion: apps/v1, kind: Deployment, name: web, uid: d1, controller: true}
  - &owned {<<: *pod, metadata: {ownerReferences: [&to-set {apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: r1, controller: true}]}}
  - &passes {silent: true, unpatched: true}
  - &free {<<: *passes, lookups: []}
  - &at-own {denied: 400, says: [in metadata.labels.], neverSays: [template]}
  - &cluster
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: apps, labels: {tenant: acme, acme.io/zone: north, acme.io/tier: tin, acme.io/secret: x}}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: plain}}
      - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-1, uid: r1, ownerReferences: [*to-deployment]}}
      - {<<: *deployment, metadata: {name: web, uid: d1, labels: {acme.io/tier: gold, acme.io/wrong: UPPER, other: x}}}

scenarios:
  - name: requires a queue of Jobs alone, whatever the scope
    settings: {labels: {scope: pods, required: [{key: queue, kinds: [Job]}]}}
    steps:
      - {create: *job, expect: *at-own}
      - {create: {<<: *job, metadata: {labels: {queue: a}}}, expect: *free}
      - {create: *deployment, expect: *free}
      - {create: *pod, expect: *free}
      - story: Its Jobs are never denied, so the CronJob is.
        create: &cron {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: *bare}}}}
        expect: {denied: 400, says: ['"queue" in spec.jobTemplate.metadata.labels.']}
      - {create: {<<: *cron, spec: {jobTemplate: {metadata: {labels: {queue: a}}, spec: {template: *bare}}}}, expect: *free}

  - name: requires a label of the StatefulSets that an operator makes
    settings: {labels: {required: [{key: acme.io/zone, kinds: ["Stateful*"], from: [namespace]}]}}
    cluster: *cluster
    steps:
      - create: &made {<<: *deployment, kind: StatefulSet, metadata: {ownerReferences: [*to-deployment]}}
        by: operator
        expect: {silent: true, stored: {/metadata/labels: {acme.io/zone: north}}}
      - {create: {<<: *made, metadata: {namespace: plain, ownerReferences: [*to-deployment]}}, by: operator, expect: *at-own}

  - name: checks templates under a rule that names Pod, and not the workload's own labels
    settings: {labels: {scope: objects, required: [{key: team, kinds: [Pod]}]}}
    steps:
      - {create: *pod, expect: *at-own}
      - {create: *deployment, expect: {denied: 400, says: ['"team" in spec.template.metadata.labels.']}}

  - name: keeps the other rules off a kind that only one rule names
    settings:
      labels:
        labelledKinds: [Service]
        denied: [debug]
        required: [team, {key: pod-security.kubernetes.io/enforce, kinds: [Namespace], default: restricted}]
    steps:
      - create: {apiVersion: v1, kind: Namespace, metadata: {labels: {debug: x}}}
        expect: {silent: true, stored: {/metadata/labels: {debug: x, pod-security.kubernetes.io/enforce: restricted}}}
      - {create: {apiVersion: v1, kind: Service}, expect: {denied: 400, says: ['label "team"']}}
      - {create: *pod, expect: {denied: 400, says: ['label "team"']}}

  - name: gives one key another rule for some kinds
    settings: {labels: {required: [{key: tier, kinds: [Job], values: [batch]}, {key: tier, values: [gold], message: Pods are gold.}]}}
    steps:
      - create: {<<: *job, metadata: {labels: {tier: batch}}, spec: {template: {<<: *bare, metadata: {labels: {tier: gold}}}}}
        expect: *free
      - {create: {<<: *job, metadata: {labels: {tier: batch}}}, expect: {denied: 400, says: [spec.template, Pods are gold.]}}

  - name: applies a rule only in namespaces that have its labels
    settings: {labels: {required: [{key: team, namespaceLabels: {tenant: "*", acme.io/zone: north}}]}}
    cluster: *cluster
    steps:
      - {create: *pod, expect: {denied: 400, lookups: [Namespace apps cached]}}
      - {create: {<<: *pod, metadata: {namespace: plain}}, expect: *passes}
      - {create: {<<: *deployment, metadata: {namespace: plain}}, expect: *passes}
      - {story: A Namespace goes by its own., create: {apiVersion: v1, kind: Namespace, metadata: {labels: {tenant: b}}}, expect: *free}
      - {edit: {metadata: {labels: {acme.io/zone: north}}}, expect: {denied: 400, lookups: []}}
      - {create: *pod, settings: {labels: {required: [{key: team, namespaceLabels: {tenant: other}}]}}, expect: *passes}

  - name: asks for a retry only if a rule whose namespace cannot be read would matter
    settings: {labels: {required: [{key: team, namespaceLabels: {tenant: acme}, default: none}]}}
    cluster: {failing: {Namespace: outage}}
    steps:
      - {create: *pod, expect: {denied: 503, says: [Could not read Namespace apps]}}
      - {create: {<<: *pod, metadata: {labels: {team: a}}}, expect: {unpatched: true}}

  - name: holds an immutable label to its first value
    settings: {labels: {constrained: [{key: owner, immutable: true, pattern: "^[a-z]+$"}]}}
    stored: {apiVersion: v1, kind: Service, metadata: {labels: {owner: WRONG}}}
    steps:
      - {story: A value that breaks the rule can be corrected., edit: {metadata: {labels: {owner: a}}}, expect: *free}
      - {edit: {metadata: {labels: {owner: b}}}, expect: {denied: 400, says: ['changes the immutable label "owner" in metadata.labels. Keep the value "a"']}}
      - {edit: {metadata: {labels: null}}, expect: {unchanged: true, says: [got back "owner"]}}
      - bypass: {metadata: {labels: null}}
      - {edit: {metadata: {labels: {owner: b}}}, expect: *free}
      - {edit: {metadata: {labels: null}}, settings: {mutate: false}, expect: {denied: 400}}

  - name: holds an immutable label in a template, unless the Pods inherit the same value
    settings: {labels: {scope: pods, constrained: [{key: owner, immutable: true, from: [owner]}]}}
    stored: {<<: *deployment, spec: {template: {<<: *bare, metadata: {labels: {owner: a}}}}}
    steps:
      - {edit: {spec: {template: {metadata: {labels: {owner: b}}}}}, expect: {denied: 400, says: [in spec.template.metadata.labels.]}}
      - {edit: {spec: {template: {metadata: null}}}, expect: {denied: 400}}
      - {edit: {metadata: {labels: {owner: a}}, spec: {template: {metadata: null}}}, expect: *free}

  - name: inherits and checks every key that a star matches
    settings: {labels: {constrained: [{key: "acme.io/*", from: [owner, namespace], pattern: "^[a-z]+$"}], denied: [acme.io/secret]}}
    cluster: *cluster
    steps:
      - create: *owned
        expect:
          silent: true
          stored: {/metadata/labels: {acme.io/tier: gold, acme.io/zone: north}}
          lookups: [ReplicaSet web-1, Deployment web, Namespace apps cached]
      - {audit: true, expect: *free}
      - {create: {<<: *pod, metadata: {labels: {acme.io/zone: south}}}, expect: {stored: {/metadata/labels: {acme.io/zone: south, acme.io/tier: tin}}}}
      - {create: {<<: *pod, metadata: {labels: {acme.io/new: X, other: X}}}, expect: {denied: 400, says: ['"acme.io/new"'], neverSays: [other]}}
      - {create: *owned, settings: {labels: {inherit: [namespace], constrained: ["acme.io/*"]}}, expect: *free}

  - name: names a Pod after its topmost owner, and a workload after itself
    settings: {labels: {required: [{key: workload, from: [ownerName], mustMatch: true}]}}
    cluster: *cluster
    steps:
      - {create: *owned, expect: {silent: true, stored: {/metadata/labels: {workload: web}}}}
      - {create: *deployment, expect: {silent: true, lookups: [], stored: {/metadata/labels: {workload: demo}}}}
      - {create: {<<: *deployment, metadata: {labels: {workload: web}}}, expect: {denied: 400, says: ['use "demo", to match the name of its workload']}}
      - {story: Its name is not known yet., create: {<<: *job, metadata: {generateName: run-}}, expect: *free}
      - {create: *pod, expect: {denied: 400}}
      - create: {<<: *deployment, metadata: {name: a-name-of-more-than-sixty-three-characters-is-no-value-for-a-label}}
        expect: {denied: 400, says: [Passed over the name of its workload]}

  - name: takes no owner's name for the topmost while the chain cannot be read
    settings: {labels: {required: [{key: workload, from: [ownerName]}]}}
    cluster: {failing: {ReplicaSet: outage}}
    steps:
      - {create: *owned, expect: {denied: 503}}
