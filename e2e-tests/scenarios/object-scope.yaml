# Labels, annotations and `fields`, what a release takes away, and pins as the API server stores them.
shared:
  - &guard {apiVersion: apps/v1, kind: Deployment, name: demo}
  - &deployments {objects: [*guard]}
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {labels: {release: "1"}}
    spec:
      minReadySeconds: 1
      revisionHistoryLimit: 10
      template:
        metadata: {annotations: {olm.hash: "1"}}
        spec: {containers: [&main {name: main, image: "main:1"}], volumes: [{name: v, configMap: {name: a}}]}
  - &reconcile {by: operator, replace: *deployment}
  - &release {metadata: {annotations: {operator-guard/release: "*"}}}
  - &freeze {metadata: {annotations: {opendatahub.io/managed: "false"}}}
  - &lift {metadata: {annotations: {opendatahub.io/managed: null}}}
  - &additions
    spec: {template: {spec: {containers: [{<<: *main, env: [{name: A, value: mine}]}, {name: side, image: side}], volumes: [{name: v, secret: {secretName: b}}]}}}
  - &as-shipped {/spec/template/spec: {containers: [*main], volumes: [{name: v, configMap: {name: a}}]}}
  - &other-patch {by: operator, manager: reloader, edit: {spec: {template: {metadata: {annotations: {reloaded: "1"}}}}}}

scenarios:
  - name: keeps a label that an editor changes, also under a freeze that lets the others move
    settings: *deployments
    stored: *deployment
    steps:
      - {edit: {metadata: {labels: {team: vision}}}, expect: {keeps: [/metadata/labels/team]}}
      - {<<: *reconcile, expect: {unchanged: true}}
      - edit: *freeze
      - by: operator
        replace: {<<: *deployment, metadata: {labels: {release: "2"}}}
        expect: {stored: {/metadata/labels: {release: "2", team: vision}}}

  - name: leaves labels and a pod template's annotations out of keep=*, and keeps them by name
    settings: *deployments
    stored: {<<: *deployment, spec: {paused: true, template: {metadata: {annotations: {olm.hash: "1"}}}}}
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: "*"}}}, expect: {keeps: [/spec/paused]}}
      - edit: {metadata: {annotations: {operator-guard/keep: "metadata/labels,spec/template/metadata/annotations/olm.hash"}}}
        expect: {keeps: [/metadata/labels/release, /spec/paused, /spec/template/metadata/annotations/olm.hash]}

  - name: warns of an edit outside fields, and ends those that narrower fields leave out
    settings: *deployments
    stored: *deployment
    steps:
      - edit: {spec: {minReadySeconds: 5, revisionHistoryLimit: 5}}
      - edit: {spec: {minReadySeconds: 7}}
        settings: {objects: [{<<: *guard, fields: [spec/revisionHistoryLimit]}]}
        expect: {keeps: [/spec/revisionHistoryLimit], says: [no longer keeps /spec/minReadySeconds, does not keep /spec/minReadySeconds, outside the guard's fields]}
      - edit: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T09:00:00Z"}}}}}
      - <<: *reconcile
        expect: {stored: {/spec/minReadySeconds: 1, /spec/revisionHistoryLimit: 5, /spec/template/metadata/annotations: {olm.hash: "1"}}}

  - name: tells an editor who creates the object that nothing is kept yet
    settings: *deployments
    steps:
      - {create: *deployment, expect: {unpatched: true, says: [keeps nothing yet, operator-guard/keep]}}
      - {create: *deployment, manager: helm, expect: {unpatched: true, silent: true}}

  - name: takes additions and a volume's source away at once, though another controller has patched
    settings: *deployments
    stored: *deployment
    steps:
      - edit: *additions
      - edit: {spec: {revisionHistoryLimit: 2}}
      - *other-patch
      - {edit: *release, expect: {keeps: [], stored: {<<: *as-shipped, /spec/revisionHistoryLimit: 10}, neverSays: [next write]}}

  - name: takes them away where they were made under a freeze
    settings: *deployments
    stored: *deployment
    steps:
      - edit: *freeze
      - edit: *additions
      - edit: *lift
      - {edit: *release, expect: {stored: *as-shipped}}

  - name: takes them away with the freeze under which they were released
    settings: *deployments
    stored: *deployment
    steps:
      - edit: *additions
      - edit: *freeze
      - {edit: *release, expect: {keeps: [], stored: {/spec/template/spec/containers/1/name: side}, says: [after the freeze]}}
      - *reconcile
      - {edit: *lift, expect: {keeps: [], stored: *as-shipped}}

  - name: learns the operator's volume without the editor's source, which a patch leaves beside it
    settings: *deployments
    stored: *deployment
    steps:
      - edit: *additions
      - by: operator
        edit: {spec: {template: {spec: {volumes: [{name: v, configMap: {name: c}, secret: {secretName: b}}]}}}}
        expect: {stored: {/spec/template/spec/volumes: [{name: v, secret: {secretName: b}}]}}
      - {edit: *release, expect: {stored: {/spec/template/spec/volumes: [{name: v, configMap: {name: c}}]}}}

  - name: leaves a claim at its size on release, and says so
    settings: {objects: [{apiVersion: v1, kind: PersistentVolumeClaim, name: demo}]}
    stored: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: 1Gi}}}}
    steps:
      - edit: {spec: {resources: {requests: {storage: 9Gi}}}}
      - {edit: *release, expect: {keeps: [], stored: {/spec/resources/requests/storage: 9Gi}, says: [the value stays, cannot go back]}}

  - name: compares a pin as the API server would store it
    settings:
      objects:
        - <<: *guard
          pins:
            spec/template/spec/hostNetwork: false
            spec/template/spec/containers/name=main/resources/limits: {memory: 2048Mi, cpu: "0.5"}
            spec/template/spec/containers/name=main/ports/name=web: {name: web, containerPort: 80}
    stored:
      <<: *deployment
      spec:
        template:
          spec:
            containers:
              - {<<: *main, resources: {limits: {memory: 2Gi, cpu: 500m}}, ports: [{name: web, containerPort: 80, protocol: TCP}]}
    steps:
      - {by: operator, replace: {<<: *deployment, spec: {template: {spec: {containers: [*main]}}}}, expect: {unchanged: true}}
      - {audit: true, expect: {silent: true}}
      - {edit: {spec: {template: {spec: {hostNetwork: true}}}}, expect: {denied: 400}}

  - name: writes a pinned false that the API server would not leave out
    settings: {objects: [{<<: *guard, pins: {spec/template/spec/automountServiceAccountToken: false}}]}
    stored: *deployment
    steps:
      - {<<: *reconcile, expect: {stored: {/spec/template/spec/automountServiceAccountToken: false}}}
