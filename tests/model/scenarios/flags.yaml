# An edit is flagged if it hides something, and only then.
- name: The removal of a volume is flagged when it costs the operator a mount
  kind: DaemonSet
  writer: put
  steps:
    - edit: {/spec/template/spec/volumes/name=cert: null, /spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert: null}
    - upgrade: {/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1again: {mountPath: /again, name: cert}}
    - repeat

- name: Another controller's patch ends no conflict
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/template/spec/containers/name=main/securityContext/privileged: true}
    - upgrade: {/spec/template/spec/containers/name=main/securityContext/allowPrivilegeEscalation: false}
    - patch: {/spec/template/metadata/annotations/example.com~1checksum: b}

- name: A second applier ends no conflict
  kind: Deployment
  writer: two-appliers
  steps:
    - edit: {/spec/template/spec/shareProcessNamespace: true}
    - upgrade: {/spec/template/spec/hostPID: true}

- name: A flag follows its port to a new name
  kind: Service
  writer: put
  steps:
    - edit: {/spec/ports/name=dns-tcp/targetPort: 5353, /spec/ports/name=http/targetPort: 8081}
    - upgrade: {/spec/ports/name=http/name: http-2, /spec/ports/name=http/targetPort: 8082}

- name: A type is flagged when it costs the operator its ranges
  kind: Service
  writer: put
  steps:
    - upgrade: {/spec/type: LoadBalancer}
    - edit: {/spec/type: ClusterIP}
    - upgrade: {/spec/loadBalancerSourceRanges: [192.0.2.0/24]}
    - repeat

- name: A load balancer keeps the ranges that the operator drops with its own, and is flagged
  kind: Service
  writer: put
  steps:
    - edit: {/spec/type: LoadBalancer}
    - upgrade: {/spec/type: LoadBalancer, /spec/loadBalancerSourceRanges: [192.0.2.0/24]}
    - upgrade: {/spec/type: ClusterIP, /spec/loadBalancerSourceRanges: null}
    - repeat

- name: Flux's clean-up neither sets a flag nor ends one
  kind: Deployment
  writer: flux
  steps:
    - edit: {/spec/template/spec/containers/name=main/env/name=MODE: {name: MODE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, /spec/template/spec/containers/name=main/volumeMounts/mountPath=~1tmp/subPathExpr: $(FIRST)}
    - upgrade: {/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1tmp/subPath: a}
    - upgrade: {}

- name: A text that the write only repeats casts no doubt on its edits
  kind: Widget
  writer: put
  steps:
    - edit: {/spec/config/limit: 2Gi, /spec/values.yaml/routes/name=api: null}
    - upgrade: {/spec/config/limit: 2Gi, /metadata/labels/tier: front}
    - release: /spec/values.yaml

- name: A dormant edit makes no news of a repeat
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/template/spec/containers/name=main/env/name=MODE: {name: MODE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, /spec/template/spec/containers/name=main/env/name=PROXY: {name: PROXY, value: proxy}}
    - upgrade: {/spec/template/spec/containers/name=main/env/name=MODE: null}
    - upgrade: {}
    - repeat
