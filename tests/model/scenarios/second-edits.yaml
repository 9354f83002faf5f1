# A person changes a place that has an edit already.
- name: Putting back a part of a removal clears the flag of the rest
  kind: Widget
  writer: put
  steps:
    - edit: {/spec/config/tls: null}
    - upgrade: {/spec/config/tls/verify: false}
    - edit: {/spec/config/tls/verify: false}
    - upgrade: {}

- name: The rest of a removal in doubt stays removed
  kind: Deployment
  writer: put
  steps:
    - upgrade: {/spec/template/spec/containers/name=main/readinessProbe/timeoutSeconds: 5}
    - freeze
    - edit: {/spec/template/spec/containers/name=main/readinessProbe: null}
    - edit: {/spec/template/spec/containers/name=main/readinessProbe/tcpSocket/port: 8080, /spec/template/spec/containers/name=main/readinessProbe/initialDelaySeconds: 20}
    - lift
    - upgrade: {}
    - expect: {/spec/template/spec/containers/name=main/readinessProbe/timeoutSeconds: null}

- name: A value that the operator had before a conflict is an edit
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}}
    - upgrade: {/spec/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 3, maxUnavailable: 0}}}
    - upgrade: {/spec/strategy: {type: Recreate}}
    - edit: {/spec/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 3, maxUnavailable: 0}}}
    - upgrade: {}
    - expect: {/spec/strategy/type: RollingUpdate}

- name: Another handler in place of one in conflict is not flagged again
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/template/spec/containers/name=main/livenessProbe: {exec: {command: [check]}}}
    - upgrade: {/spec/template/spec/containers/name=main/livenessProbe: {tcpSocket: {port: 8080}}}
    - edit: {/spec/template/spec/containers/name=main/livenessProbe: {httpGet: {path: /live, port: 8080}}}
    - upgrade: {}

- name: A variable that is added where a dormant edit was is the editor's own
  kind: Deployment
  writer: put
  steps:
    - edit: {/spec/template/spec/containers/name=main/env/name=MODE: {name: MODE, value: debug}}
    - upgrade: {/spec/template/spec/containers/name=main/env/name=MODE: null}
    - edit: {/spec/template/spec/containers/name=main/env/name=MODE: {name: MODE, value: debug}}
    - upgrade: {}
    - expect: {/spec/template/spec/containers/name=main/env/name=MODE/value: debug}

- name: A release leaves the image of an added container that the operator has come to ship
  kind: Deployment
  writer: "replaces-annotations"
  steps:
    - {"edit":{"/spec/template/spec/containers/name=proxy":{"image":"proxy:1","name":"proxy","workingDir":"/a"}}}
    - {"upgrade":{"/spec/template/spec/containers/name=proxy":{"image":"proxy:1","name":"proxy"},"/spec/template/spec/containers/name=proxy/workingDir":"/b"}}
    - {"release":""}
    - {"upgrade":{}}
    - {"upgrade":{}}
    - "repeat"
