# What the policy reads from managedFields, and leaves there.
- name: An edit of a selector that the policy did not see is adopted
  kind: Service
  writer: put
  steps:
    - set: [away, red]
    - upgrade: {}

- name: An apply tells the operator's value in a selector
  kind: Service
  writer: unforced-apply
  steps:
    - keep
    - edit: {/spec/selector/app: blue}
    - upgrade: {}
    - release: ""

- name: An adopted field is in no applier's way
  kind: ConfigMap
  writer: two-appliers
  steps:
    - set: [away, loud]
    - upgrade: {}
    - repeat

- name: A scale is seen after the release of an earlier one
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/replicas: 3}
    - upgrade: {}
    - release: /spec/replicas
    - set: [scale, 5]
    - upgrade: {}

- name: The main applier removes a forgotten addition
  kind: Deployment
  writer: two-appliers
  steps:
    - edit: {/metadata/labels/example.com~1team: red}
    - forget
    - upgrade: {}

- name: Shipping one addition to a map ends only that
  kind: Deployment
  writer: kubectl
  steps:
    - edit: {/spec/template/spec/nodeSelector/pool: infra, /spec/template/spec/nodeSelector/arch: arm64}
    - upgrade: {/spec/template/spec/nodeSelector/pool: infra}
    - repeat

- name: A Secret's edit ends once the manifest has its value
  kind: Secret
  writer: kubectl
  steps:
    - edit: {/data/token: c2VjcmV0LTA3}
    - upgrade: {/data/token: c2VjcmV0LTA3}
    - upgrade: {/data/token: c2VjcmV0LTA2}

- name: The first repeat that drops the revision is no write
  kind: Deployment
  writer: replaces-annotations
  steps:
    - edit: {/spec/template/spec/containers/name=main/args/flag=--v: null}
    - upgrade: {/spec/template/spec/containers/name=main/image: "registry.example.com/main:2"}
    - repeat

- name: The clean-up of Flux does not take away a renumbered port
  kind: DaemonSet
  writer: "flux"
  steps:
    - {"edit":{"/spec/template/spec/containers/name=main/ports/name=http/containerPort":8081}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"

- name: A freeze does not make two appliers of one value conflict
  kind: ConfigMap
  writer: "two-appliers"
  steps:
    - "freeze"
    - {"upgrade":{"/data/app.yaml/tls/verify":false,"/data/mode":"loud"}}
    - "lift"
    - {"upgrade":{}}
    - {"upgrade":{}}
    - "repeat"
