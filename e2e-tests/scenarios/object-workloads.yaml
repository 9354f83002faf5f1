# What kubectl, the API server and the controllers do to a workload on their own account.
shared:
  - &guard {apiVersion: apps/v1, kind: Deployment, name: demo}
  - &deployments {objects: [*guard]}
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    spec: {replicas: 1, minReadySeconds: 1, template: {spec: {containers: [&main {name: main, image: "main:1"}]}}}
  - &reconcile {by: operator, replace: *deployment}
  - &scale
    subResource: scale
    kind: {group: autoscaling, kind: Scale}
    resource: {group: apps, resource: deployments}
  - &record '{"version":2,"kind":"Deployment","overrides":[{"path":"/metadata/labels/a","value":"b"},{"path":"/spec/minReadySeconds","value":9,"operatorValue":1},{"path":"/spec/paused","value":true}]}'

scenarios:
  - name: The defaults in an added container are no edit, and stay with it
    settings: *deployments
    stored: *deployment
    steps:
      - edit:
          spec:
            template:
              spec:
                containers:
                  - *main
                  - name: side
                    image: side
                    imagePullPolicy: Always
                    resources: {}
                    terminationMessagePolicy: File
                    livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 2}
        expect:
          keeps:
            - /spec/template/spec/containers/name=side/image
            - /spec/template/spec/containers/name=side/livenessProbe/httpGet/port
            - /spec/template/spec/containers/name=side/livenessProbe/timeoutSeconds
            - /spec/template/spec/containers/name=side/name
      - {<<: *reconcile, expect: {unchanged: true}}

  - name: An added variable takes the operator's place for it, where it may refer to earlier ones
    settings: *deployments
    stored: *deployment
    steps:
      - edit: {spec: {template: {spec: {containers: [{<<: *main, env: [{name: B, value: mine}]}]}}}}
      - &adopts
        by: operator
        replace: {<<: *deployment, spec: {template: {spec: {containers: [{<<: *main, env: [{name: A}, {name: B}]}]}}}}
        expect: {stored: {/spec/template/spec/containers/0/env: [{name: A}, {name: B, value: mine}]}}
      - {<<: *adopts, expect: {unchanged: true}}

  - name: An added variable stays after its neighbour, wherever a patch puts it
    settings: *deployments
    stored: {<<: *deployment, spec: {template: {spec: {containers: [{<<: *main, env: [{name: A}]}]}}}}
    steps:
      - edit: {spec: {template: {spec: {containers: [{<<: *main, env: [{name: A}, {name: MINE}]}]}}}}
      - by: operator
        edit: {spec: {template: {spec: {containers: [{<<: *main, env: [{name: A}, {name: B}, {name: MINE}]}]}}}}
        expect: {stored: {/spec/template/spec/containers/0/env: [{name: A}, {name: MINE}, {name: B}]}}

  - name: A change to the default value is an edit
    settings: *deployments
    stored: {<<: *deployment, spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}
    steps:
      - {edit: {spec: {strategy: {rollingUpdate: {maxSurge: 25%}}}}, expect: {keeps: [/spec/strategy/rollingUpdate/maxSurge]}}

  - name: The older name for the service account goes with the newer
    settings: *deployments
    stored: &with-account {<<: *deployment, spec: {template: {spec: {containers: [*main], serviceAccountName: a, serviceAccount: a}}}}
    steps:
      - edit: {spec: {template: {spec: {serviceAccountName: null, serviceAccount: null}}}}
        expect: {keeps: [/spec/template/spec/serviceAccountName]}
      - {by: operator, replace: *with-account, expect: {unchanged: true}}

  - name: The replicas are kept by path, so a scale moves them
    settings: *deployments
    stored: *deployment
    steps:
      - {edit: {spec: {replicas: 3}}, expect: {record: [{path: /spec/replicas, operatorValue: 1}]}}
      - bypass: {spec: {replicas: 7}}
      - {<<: *reconcile, expect: {unchanged: true, stored: {/spec/replicas: 7}}}
      - {audit: true, expect: {neverSays: [bypassed]}}

  - name: An editor's scale to 0 is warned, and no other
    settings: *deployments
    stored: {apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 1}}
    steps:
      - {edit: {spec: {replicas: 0}}, request: *scale, expect: {unpatched: true, says: [operator-guard/keep=spec/replicas]}}
      - {edit: {spec: {replicas: 2}}, request: *scale, expect: &quiet {unpatched: true, silent: true}}
      - {by: "system:serviceaccount:kube-system:horizontal-pod-autoscaler", edit: {spec: {replicas: 0}}, request: *scale, expect: *quiet}
      - {edit: {spec: {replicas: 0}}, request: {<<: *scale, resource: {group: apps, resource: statefulsets}}, expect: *quiet}

  - name: The time of the last restart stays, whoever set it
    settings: *deployments
    stored: *deployment
    steps:
      - edit: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T09:00:00-05:00"}}}}}
        expect: {silent: true, keeps: []}
      - {<<: *reconcile, expect: {unchanged: true}}
      - by: operator
        edit: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T13:00:00Z"}}}}}
        expect: {unchanged: true}
      - by: operator
        edit: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T15:00:00Z"}}}}}
        expect: {unpatched: true}

  - name: A ReplicaSet does not take its Deployment's record for its own
    settings: {objects: [{<<: *guard, kind: ReplicaSet}]}
    steps:
      - by: operator
        create: {<<: *deployment, kind: ReplicaSet, metadata: {annotations: {operator-guard/overrides: *record}}}
        expect: {unpatched: true, silent: true}
      - {by: operator, edit: {spec: {minReadySeconds: 2}}, expect: {unpatched: true, silent: true}}

  - name: An older record that kubectl rollout undo brings back is not restored
    settings: *deployments
    stored: {<<: *deployment, spec: {minReadySeconds: 9}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/overrides: *record}}, spec: {revisionHistoryLimit: 2}}
        expect: {keeps: [/spec/revisionHistoryLimit], neverSays: [restored]}

  - name: A CREATE restores the entries within fields that the object shows
    settings: {objects: [{<<: *guard, fields: [spec]}]}
    steps:
      - create: {<<: *deployment, metadata: {labels: {a: b}, annotations: {operator-guard/overrides: *record}}, spec: {minReadySeconds: 9}}
        expect: {keeps: [/spec/minReadySeconds], absent: [/spec/paused], says: [restored its record]}
      - {<<: *reconcile, expect: {stored: {/spec/minReadySeconds: 9}, absent: [/metadata/labels]}}

  - name: A node selector that the operator has come to ship stays removed once the editor takes it out
    settings: {objects: [{apiVersion: v1, kind: Pod, name: demo}]}
    stored: {apiVersion: v1, kind: Pod, spec: {containers: [{name: app}]}}
    steps:
      - edit: {spec: {nodeSelector: {pool: spot}}}
      - &ships-selector
        by: operator
        replace: {apiVersion: v1, kind: Pod, spec: {containers: [{name: app}], nodeSelector: {pool: spot}}}
      - edit: {spec: {nodeSelector: null}}
      - {<<: *ships-selector, expect: {absent: [/spec/nodeSelector]}}
