shared:
  - &settings {configMaps: [{matchLabels: &label {operator-guard/enabled: "true"}}]}
  - &v1 {apiVersion: v1, kind: ConfigMap, data: {app: {image: 1, limit: 1}}}
  - &v2 {apiVersion: v1, kind: ConfigMap, data: {app: {image: 2, limit: 1}}}

scenarios:
  - name: a label puts an object under guard, and only an editor takes it off
    settings: *settings
    stored: *v1
    steps:
      - {edit: {data: {app: {other: 1}}}, expect: {unpatched: true, silent: true}}
      - {edit: {metadata: {labels: *label}, data: {app: {limit: 4}}}, expect: {keeps: [/app/limit]}}
      - by: operator
        replace: *v2
        expect: {stored: {/data/app: {image: 2, limit: 4}, /metadata/labels: *label}, says: [kept its label operator-guard/enabled]}
      - {by: operator, replace: *v2, expect: {unchanged: true}}
      - {edit: {metadata: {labels: null}}, expect: {absent: [/metadata/labels], says: [no longer guarded]}}
      - {by: operator, replace: *v2, expect: {unpatched: true}}

  - name: the label stays on an object that has no edit, and is itself none
    settings: {objects: [{apiVersion: apps/v1, kind: Deployment, matchLabels: *label}]}
    stored: &app {apiVersion: apps/v1, kind: Deployment, metadata: {labels: {app: demo}}, spec: {paused: true}}
    steps:
      - {edit: {metadata: {labels: *label}}, expect: {unpatched: true}}
      - {by: operator, replace: *app, expect: {stored: {/metadata/labels: {app: demo, operator-guard/enabled: "true"}}, keeps: []}}
      - {by: operator, replace: *app, settings: {mutate: false}, expect: {denied: 400, says: [would lose its label]}}

  - name: labels tell two guards of one name apart
    settings: {configMaps: [{name: demo, matchLabels: {tier: test}, follow: [app]}, {name: demo}]}
    stored: *v1
    steps:
      - {edit: {data: {app: {limit: 4}}}, expect: {keeps: [/app/limit], neverSays: [never guarded]}}
      - {edit: {metadata: {labels: {tier: test}}}, expect: {keeps: [/~metadata/labels/tier], neverSays: [never guarded]}}
