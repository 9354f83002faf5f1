# The section `annotations`, which has the code of `labels` behind it.
shared:
  - &bare {spec: {containers: [{name: main}]}}
  - &pod {apiVersion: v1, kind: Pod}
  - &deployment {apiVersion: apps/v1, kind: Deployment, spec: {template: *bare}}
  - &contact {annotations: {contact: "Zoë <zoe@example.com>"}}
  - &passes {silent: true, unpatched: true}
  - &cluster
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: apps, <<: *contact, labels: {contact: label, team: a}}}
      - <<: *deployment
        metadata:
          name: web
          uid: d1
          annotations: {contact: owner, operator-guard/keep: spec, kubectl.kubernetes.io/last-applied-configuration: "{}"}

scenarios:
  - name: requires a contact of workloads
    settings: {annotations: {required: [{key: contact, kinds: [Deployment], pattern: '^[^<]+<[\w-.]{1,70}@example\.com>$'}]}}
    steps:
      - create: {<<: *deployment, metadata: {labels: {contact: a}}}
        expect:
          denied: 400
          says: ['lacks the required annotation "contact" in metadata.annotations. Add it there, annotate the namespace apps and add namespace to annotations.inherit']
          neverSays: [label]
      - create: {<<: *deployment, metadata: {annotations: {contact: "A <seventy-one-characters-are-one-more-than-the-pattern-allows-in-any-name@example.com>"}}}
        expect: {denied: 400, says: [use a value that matches]}
      - {create: {<<: *deployment, metadata: *contact}, expect: *passes}
      - {edit: {metadata: {annotations: null}}, expect: {unchanged: true, says: [a required annotation can be changed]}}
      - {create: *pod, expect: *passes}

  - name: inherits from annotations unless a source names a label, beside the labels
    settings:
      labels: {required: [team], inherit: [namespace]}
      annotations: {required: [contact, {key: squad, from: [{namespaceLabel: team}]}, {key: note, default: "any text, at all"}], inherit: [owner, namespace]}
    cluster: *cluster
    steps:
      - create: *pod
        expect:
          lookups: [Namespace apps cached]
          stored: {/metadata/labels: {team: a}, /metadata/annotations: {contact: "Zoë <zoe@example.com>", squad: a, note: "any text, at all"}}
      - create: &owned {<<: *pod, metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: d1}]}}
        expect: {stored: {/metadata/annotations/contact: owner}}

  - name: never inherits a command or kubectl's copy of an owner by a star
    settings: {annotations: {constrained: [{key: "*", from: [owner]}]}}
    cluster: *cluster
    steps:
      - {create: *owned, expect: {stored: {/metadata/annotations: {contact: owner}}}}

  - name: finds the annotations of each kind's Pods
    settings: {annotations: {required: [contact], scope: pods}}
    steps:
      - {create: *deployment, expect: {denied: 400, says: [in spec.template.metadata.annotations.]}}
      - {create: {<<: *deployment, spec: {template: {<<: *bare, metadata: *contact}}}, expect: *passes}
      - create: {apiVersion: ray.io/v1, kind: RayCluster, spec: {headGroupSpec: {labels: {contact: a}, template: *bare}}}
        expect: {denied: 400, says: [in spec.headGroupSpec.template.metadata.annotations.]}
      - {create: {apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, metadata: *contact, spec: {predictor: {}}}, expect: *passes}
      - {create: {apiVersion: argoproj.io/v1alpha1, kind: Workflow, spec: {podMetadata: *contact, templates: [{container: {}}]}}, expect: *passes}
      - story: Spark copies its own labels, and none of its annotations.
        create: &spark {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: *contact, spec: {driver: {}}}
        expect: {denied: 400, says: [in spec.driver.annotations.]}
      - {create: {<<: *spark, spec: {driver: {}, sparkConf: {spark.kubernetes.driver.annotation.contact: a}}}, expect: *passes}

  - name: lets a template's Pods take an annotation from a label of their workload
    settings: {annotations: {scope: pods, required: [{key: contact, from: [{ownerLabel: team}]}]}}
    steps:
      - {create: {<<: *deployment, metadata: {labels: {team: a}}}, expect: *passes}
      - {create: {<<: *deployment, metadata: {annotations: {team: a}}}, expect: {denied: 400, says: [label the workload itself with "team"]}}

  - name: quotes no value of a Secret's annotation
    settings: {annotations: {constrained: [{key: "note*", values: [a]}], denied: [debug]}}
    steps:
      - create: {apiVersion: v1, kind: Secret, metadata: {annotations: {note: hunter2, debug: x}}}
        expect: {denied: 400, says: ['annotation "note"', 'denied annotation "debug"'], neverSays: [hunter2]}

  - name: warns whoever takes an inherited annotation off a namespace
    settings: {annotations: {scope: pods, required: [{key: contact, from: [namespace]}]}}
    stored: {apiVersion: v1, kind: Namespace, metadata: *contact}
    steps:
      - {edit: {metadata: {annotations: null}}, expect: {says: ['valid annotation "contact", from which its Pods and workloads inherit the annotation "contact"']}}
