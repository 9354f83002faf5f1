# After an unusual write, the next one must find nothing left to do, or all that is left.
- name: A text in conflict is released at once when the operator has sent a version of its own
  kind: ConfigMap
  writer: put
  steps:
    - edit: {/data/app.conf/server/gzip: best, /data/app.conf/upstream: {host: a, port: "1"}}
    - upgrade: {/data/app.conf/server/gzip: best}
    - edit: {/data/app.conf/server/gzip: fast}
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: So is one that the operator has changed elsewhere too
  kind: ConfigMap
  writer: stamps-time
  steps:
    - edit: {/data/app.conf/server/workers: "8", /data/app.conf/upstream: {host: a, port: "1"}}
    - upgrade: {/data/app.conf/cache: null, /data/app.conf/server/workers: "8"}
    - edit: {/data/app.conf/server/workers: "4"}
    - upgrade: {/data/app.conf/server/gzip: fast, /data/app.conf/server/timeout: "60"}
    - release: /data/app.conf
    - upgrade: {}
    - upgrade: {}
    - repeat

- name: A hotfix that ends under a freeze leaves nothing for a repeat to write
  kind: Widget
  writer: put
  steps:
    - edit: {/spec/config/image: "registry.example.com/main:1", /spec/values.yaml/hosts/value=own: null}
    - freeze
    - upgrade: {/spec/config/image: "registry.example.com/main:3"}
    - repeat
    - lift
    - upgrade: {}
    - upgrade: {}
    - repeat

- name: A release that a dependent field holds up makes the operator write again
  kind: StatefulSet
  writer: hash
  steps:
    - edit: {/spec/template/spec/containers/name=main/livenessProbe: {httpGet: {path: /live, port: 8080}}, /spec/template/spec/containers/name=main/readinessProbe/initialDelaySeconds: 20, /spec/template/spec/containers/name=main/readinessProbe/tcpSocket/port: 8080}
    - edit: {/spec/template/spec/containers/name=main/livenessProbe: {exec: {command: [check]}}}
    - upgrade: {/spec/template/spec/containers/name=main/livenessProbe: {tcpSocket: {port: 8080}}}
    - edit: {/spec/template/spec/containers/name=main/livenessProbe: {httpGet: {path: /live, port: 8080}}, /spec/template/spec/containers/name=main/readinessProbe/tcpSocket/port: 8080, /spec/template/spec/containers/name=main/readinessProbe/timeoutSeconds: 9}
    - upgrade: {/spec/template/spec/containers/name=main/lifecycle/preStop: {sleep: {seconds: 5}}}
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: A followed field that is edited twice gets a new seal each time
  kind: ConfigMap
  writer: replaces-annotations
  steps:
    - upgrade: {/data/app.json/hotfix: 3}
    - edit: {/data/app.json/clusters/clusterID=east: null}
    - upgrade: {/data/app.json/clusters/clusterID=north: {clusterID: north, timeout: 30}}
    - recreate: restore
    - upgrade: {/metadata/annotations/example.com~1scheme: null}
    - edit: {/data/app.json/followed: 2, /data/app.json/hotfix: 3}
    - upgrade: {}
    - edit: {/data/app.json/followed: 2}
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: A repeat leaves the flag of an order alone
  kind: Deployment
  writer: stamps-time
  steps:
    - edit: {/spec/replicas: 3, /spec/template/spec/containers/name=main/ports/~order: swapped}
    - upgrade: {/spec/template/spec/containers/name=main/ports/name=first-udp: {containerPort: 1, name: first-udp, protocol: UDP}, /spec/template/spec/containers/name=main/ports/name=http/containerPort: 8081}
    - edit: {/spec/template/spec/containers/name=main/ports/name=metrics: {containerPort: 9090, name: metrics}}
    - upgrade: {/spec/template/spec/containers/name=main/ports/name=metrics: {containerPort: 9090, name: metrics}, /spec/template/spec/containers/name=main/ports/~order: swapped}
    - repeat
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: An order outlasts the move of an item that the editor removed
  kind: Widget
  writer: stamps-time
  steps:
    - edit: {/spec/config/args/flag=--leader-elect: null}
    - edit: {/spec/config/args/flag=--v: --v=5, /spec/config/args/~order: swapped}
    - upgrade: {/spec/config/args/flag=--v: --v=6, /spec/config/args/~order: swapped}
    - repeat
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: A type in conflict is restored without the fields of the operator's type
  kind: StatefulSet
  writer: hash
  steps:
    - edit: {/spec/template/spec/containers/name=main/securityContext/seccompProfile: {type: RuntimeDefault}}
    - upgrade: {/spec/template/spec/containers/name=main/securityContext/seccompProfile: {type: Localhost, localhostProfile: b.json}}
    - recreate: restore
    - upgrade: {}
    - release: ""
    - upgrade: {}

- name: A new mount arrives, long after both sides have removed another of its volume
  kind: Deployment
  writer: hash
  steps:
    - edit: {/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert: null}
    - upgrade: {/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert: null}
    - upgrade: {/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1again: {mountPath: /again, name: cert}}
    - upgrade: {}
    - repeat

- name: A text in conflict is imported in one pass
  kind: ConfigMap
  writer: put
  steps:
    - edit: {/data/app.conf/server/workers: "8"}
    - upgrade: {/data/app.conf/server/workers: "4"}
    - recreate: import
    - upgrade: {}
    - repeat

- name: What a conflict held back arrives past a hash, though the editor has seen its flag
  kind: Deployment
  writer: hash
  steps:
    - edit: {/spec/strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}, type: RollingUpdate}}
    - upgrade: {/spec/strategy: {type: Recreate}}
    - edit: {/spec/strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 0}, type: RollingUpdate}}
    - freeze
    - lift
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: So does a handler that the operator shipped while it was the editor's
  kind: StatefulSet
  writer: hash
  steps:
    - edit: {/spec/template/spec/containers/name=main/lifecycle/preStop: {sleep: {seconds: 5}}}
    - upgrade: {/spec/template/spec/containers/name=main/lifecycle/preStop: {sleep: {seconds: 5}}}
    - edit: {/spec/template/spec/containers/name=main/lifecycle/preStop: {exec: {command: [drain]}}}
    - release: ""
    - upgrade: {}
    - repeat

- name: A port keeps its edits when the operator takes the editor's number, and then renames it
  kind: Service
  writer: put
  steps:
    - edit: {/spec/ports/name=http/port: 8080, /spec/ports/name=http/targetPort: 8081}
    - upgrade: {/spec/ports/name=http/port: 8080}
    - upgrade: {/spec/ports/name=http/name: http-2}
    - upgrade: {}
    - repeat

- name: A released item returns when the operator had come to ship it
  kind: ConfigMap
  writer: stamps-time
  steps:
    - edit: {/data/app.yaml/hosts/value=own: own}
    - edit: {/data/app.yaml/routes/name=admin: {name: admin, weight: 1}, /data/app.yaml/routes/name=api/weight: 5}
    - upgrade: {/data/app.yaml/routes/name=admin: {name: admin, weight: 1}}
    - release: /data/app.yaml/routes
    - upgrade: {}
    - repeat

- name: A large file that the editor added is still hers when she changes it after an echo
  kind: ConfigMap
  writer: put
  style: {comments: 0, padding: 450}
  steps:
    - edit: {/data/batcher.json: {latency: 5, size: 32}}
    - patch: {/data/ca.crt: a}
    - edit: {/data/batcher.json: {latency: 1, size: 32}}
    - upgrade: {}
    - release: ""
    - upgrade: {}
    - repeat

- name: An operator that stamps the time goes quiet when it ships the editor's port in another place
  kind: Service
  writer: stamps-time
  steps:
    - upgrade: {/spec/ports/name=dns-udp: {name: dns-udp, port: 53, protocol: UDP, targetPort: 1053}}
    - edit: {/spec/ports/name=https: {name: https, port: 443, targetPort: 8443}}
    - recreate: import
    - upgrade: {/spec/ports/name=https: {name: https, port: 443, targetPort: 8443}}
    - upgrade: {}
    - repeat
