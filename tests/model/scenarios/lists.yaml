# Items that come, go and move.
- name: A release brings back a variable that another controller had added
  kind: StatefulSet
  writer: unforced-apply
  steps:
    - patch: {/spec/template/spec/containers/name=main/env/name=INJECTED: {name: INJECTED, value: "true"}}
    - edit: {/spec/template/spec/containers/name=main/env: null}
    - freeze
    - lift
    - patch: {/spec/template/metadata/annotations/example.com~1checksum: a}
    - release: ""
    - upgrade: {}
    - expect: {/spec/template/spec/containers/name=main/env/name=INJECTED/value: "true"}

- name: A flag that the editor added and then moved keeps its place when the operator ships it too
  kind: Deployment
  writer: unforced-apply
  steps:
    - edit: {/spec/template/spec/containers/name=main/args: [--first, --second, --v=2, --web=:9090]}
    - freeze
    - upgrade: {/spec/template/spec/containers/name=main/args: [--first, --second, --v=2, --web=:9090]}
    - edit: {/spec/template/spec/containers/name=main/args: [--web=:9090, --first, --second, --v=2]}
    - lift
    - upgrade: {}
    - expect: {/spec/template/spec/containers/name=main/args: [--web=:9090, --first, --second, --v=2]}

- name: A repeat writes nothing after the API server has allocated node ports beside an edited port
  kind: Service
  writer: unforced-apply
  steps:
    - upgrade: {/spec/ports/name=dns-udp: {name: dns-udp, port: 53, targetPort: 1053, protocol: UDP}}
    - edit: {/spec/ports/name=http/port: 8080}
    - edit: {/spec/ports/name=http/name: http-2}
    - upgrade: {/spec/type: LoadBalancer, /spec/loadBalancerSourceRanges: [192.0.2.0/24]}
    - repeat
    - expect: {/spec/type: LoadBalancer, /spec/ports/name=http/name: http-2, /spec/ports/name=http/port: 8080}

- name: The release of a dormant edit brings nothing back that the operator has dropped
  kind: Deployment
  writer: hash
  steps:
    - edit: {/spec/template/spec/containers/name=main/env/name=MODE: {name: MODE, value: debug}}
    - upgrade: {/spec/template/spec/containers/name=main/env/name=MODE: null}
    - release: ""
    - upgrade: {}

- name: A field of the operator's stays its own through a freeze
  kind: StatefulSet
  writer: put
  steps:
    - edit: {/spec/template/spec/containers/name=proxy: {name: proxy, image: "proxy:1"}}
    - upgrade: {/spec/template/spec/containers/name=proxy: {name: proxy, image: "proxy:1", stdin: true}}
    - freeze
    - upgrade: {/spec/template/spec/containers/name=proxy: null}
    - lift
    - upgrade: {}
    - expect: {/spec/template/spec/containers/name=proxy/stdin: null}

- name: A port that both have renumbered keeps its other edit
  kind: Service
  writer: forced-apply
  steps:
    - edit: {/spec/ports/name=http/port: 8080}
    - upgrade: {/spec/ports/name=http/port: 8080, /metadata/labels/tier: front}
    - edit: {/spec/ports/name=http/targetPort: 8081}
    - upgrade: {}

- name: A handler in conflict is restored
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/template/spec/containers/name=main/lifecycle/preStop: {exec: {command: [drain]}}}
    - upgrade: {/spec/template/spec/containers/name=main/lifecycle/preStop: {sleep: {seconds: 5}}}
    - recreate: import
    - upgrade: {}
