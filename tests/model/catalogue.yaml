# What histories are made of. A change is a map from paths to values, in which `null` removes one.
# document.rs says how a path names a list's item, and which texts it enters.
shared:
  - &metadata
    labels: {app: demo, tier: back}
    annotations: {example.com/scheme: public, example.com/owner: platform}
  - &selector {matchLabels: {app: demo}}
  - &template
    metadata: {labels: {app: demo}, annotations: {example.com/owner: platform}}
    spec:
      containers:
        - name: main
          image: registry.example.com/main:1
          command: [/server, --root=/srv]
          args: [--first, --leader-elect, --second, --v=2]
          env: [{name: FIRST, value: a}, {name: MODE, value: plain}, {name: SECOND, value: b}]
          ports: [{name: first, containerPort: 1}, {name: http, containerPort: 8080}, {name: second, containerPort: 2}]
          resources: {requests: {cpu: 100m, memory: 200Mi}, limits: {cpu: "1", memory: 300Mi}}
          livenessProbe: {httpGet: {path: /healthz, port: 8080}}
          readinessProbe: {tcpSocket: {port: 8080}}
          securityContext: {runAsUser: 1000}
          volumeMounts: [{name: cert, mountPath: /cert}, {name: first, mountPath: /tmp}]
      volumes:
        - {name: cert, secret: {secretName: cert}}
        - {name: first, configMap: {name: first}}
        - {name: second, configMap: {name: second}}
      tolerations: [{key: infra, operator: Equal, value: a, effect: NoExecute, tolerationSeconds: 30}]
  - &settings
    image: registry.example.com/agent:1
    limit: 1Gi
    followed: 1
    hotfix: 1
    tls: {verify: true, version: 2}
    hosts: [first, other, second]
    args: [--first, --leader-elect, --second, --v=2]
    routes: [{name: api, weight: 2}, {name: first, weight: 1}, {name: second, weight: 1}]
    clusters: [{clusterID: east, timeout: 30}, {clusterID: west, timeout: 30}]
  - &lines
    cache: {backend: disk, size: "30"}
    server: {access: open, buffer: "8", listen: "80", root: /srv, timeout: "5", user: web, workers: "1"}
  - &workload-topics
    /metadata: [metadata]
    /spec/template: [template]
    /spec/template/spec: [volumes, containers, pod, tolerations]
    /spec/template/spec/containers/name=main: [resources, env, args, command, probes, ports, security, image]
  - &workload-patches
    - {/metadata/labels/seen: "true"}
    - {/spec/template/metadata/annotations/example.com~1checksum: a}
    - {/spec/template/metadata/annotations/example.com~1checksum: b}
    - {/spec/template/spec/containers/name=main/env/name=INJECTED: {name: INJECTED, value: "true"}}

kinds:
  - object:
      apiVersion: v1
      kind: ConfigMap
      metadata: *metadata
      data: {mode: plain, level: info, app.json: *settings, app.yaml: *settings, app.conf: *lines}
    share: 5
    scalar: {path: /data/mode, values: [debug, quiet, loud]}
    patches: [{/metadata/labels/seen: "true"}, {/data/ca.crt: a}, {/data/ca.crt: b}]
    topics:
      /metadata: [metadata]
      /data: [keys]
      /data/app.json: [fields, lists, args, image, governed]
      /data/app.yaml: [fields, lists, args, image, governed]
      /data/app.conf: [lines]
  - object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: *metadata
      spec:
        replicas: 1
        selector: *selector
        template: *template
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
    share: 6
    scalar: {path: /spec/replicas, values: [2, 3, 5]}
    patches: *workload-patches
    topics: {<<: *workload-topics, /spec: [strategy]}
  - object: {apiVersion: apps/v1, kind: StatefulSet, metadata: *metadata, spec: {replicas: 1, selector: *selector, template: *template}}
    share: 1
    scalar: {path: /spec/replicas, values: [2, 3, 5]}
    patches: *workload-patches
    topics: *workload-topics
  - object: {apiVersion: apps/v1, kind: DaemonSet, metadata: *metadata, spec: {minReadySeconds: 1, selector: *selector, template: *template}}
    share: 1
    scalar: {path: /spec/minReadySeconds, values: [2, 3, 5]}
    patches: *workload-patches
    topics: *workload-topics
  - object:
      apiVersion: v1
      kind: Service
      metadata: *metadata
      spec:
        type: ClusterIP
        selector: {app: demo}
        ports:
          - {name: dns-tcp, port: 53, targetPort: 1053}
          - {name: first, port: 1, targetPort: 11}
          - {name: http, port: 80, targetPort: 8000}
          - {name: second, port: 2, targetPort: 12}
    share: 2
    scalar: {path: /spec/selector/app, values: [blue, green, red]}
    patches: [{/metadata/labels/seen: "true"}, {/spec/publishNotReadyAddresses: true}]
    topics: {/metadata: [metadata], /spec: [serviceType, servicePorts]}
  - object:
      apiVersion: example.com/v1
      kind: Widget
      metadata: *metadata
      spec: {mode: plain, config: *settings, values.yaml: *settings, app.conf: *lines}
    share: 2
    scalar: {path: /spec/mode, values: [debug, quiet, loud]}
    patches: [{/metadata/labels/seen: "true"}, {/spec/injected: a}]
    topics:
      /metadata: [metadata]
      /spec/config: [fields, lists, args, image]
      /spec/values.yaml: [fields, lists]
      /spec/app.conf: [lines]
  - object: {apiVersion: v1, kind: Secret, metadata: *metadata, data: {password: c2VjcmV0LTAw, token: c2VjcmV0LTAx}}
    share: 1
    scalar: {path: /data/password, values: [c2VjcmV0LTAy, c2VjcmV0LTAz, c2VjcmV0LTA0]}
    patches: [{/data/ca.crt: c2VjcmV0LTA1}]
    topics: {/data: [secrets]}

# Changes that an editor or a release makes, below the path that a kind gives.
topics:
  metadata:
    - {/labels/tier: front}
    - {/labels/tier: middle}
    - {/labels/tier: null}
    - {/labels/example.com~1team: red}
    - {/labels/example.com~1team: blue}
    - {/annotations/example.com~1scheme: internal}
    - {/annotations/example.com~1scheme: private}
    - {/annotations/example.com~1scheme: null}
    - {/annotations/example.com~1issuer: own}
    - {/annotations/example.com~1issuer: null}
  keys:
    - {/level: debug}
    - {/level: warn}
    - {/level: null}
    - {/extra: one}
    - {/extra: two}
    - {/extra: null}
    - {/batcher.json: {size: 32, latency: 1}}
    - {/batcher.json: {size: 32, latency: 5}}
    - {/batcher.json: null}
  secrets:
    - {/token: c2VjcmV0LTA2}
    - {/token: c2VjcmV0LTA3}
    - {/token: null}
    - {/user: c2VjcmV0LTA4}
    - {/user: c2VjcmV0LTA5}
    - {/user: null}
  fields:
    - {/limit: 1Gi}
    - {/limit: 2Gi}
    - {/limit: 4Gi}
    - {/limit: null}
    - {/caBundle: own}
    - {/caBundle: null}
    - {/tls: {verify: true, version: 2}}
    - {/tls/verify: false}
    - {/tls/version: 3}
    - {/tls: null}
    - {/retry: {count: 3, pause: 1s}}
    - {/retry/count: 5}
    - {/retry: null}
  lists:
    - {/hosts/value=own: own}
    - {/hosts/value=own: null}
    - {/hosts/value=third: third}
    - {/hosts/value=other: null}
    - {/hosts/~order: swapped}
    - {/routes/name=api/weight: 5}
    - {/routes/name=api/timeout: 30}
    - {/routes/name=api: {name: api, weight: 2}}
    - {/routes/name=api: null}
    - {/routes/name=admin: {name: admin, weight: 1}}
    - {/routes/name=admin: {name: admin, weight: 9}}
    - {/routes/~order: swapped}
  governed:
    - {/followed: 2}
    - {/hotfix: 2}
    - {/hotfix: 3}
    - {/clusters/clusterID=east/timeout: 90}
    - {/clusters/clusterID=east/timeout: 60}
    - {/clusters/clusterID=east: null}
    - {/clusters/clusterID=north: {clusterID: north, timeout: 30}}
  image:
    - {/image: "registry.example.com/main:1"}
    - {/image: "registry.example.com/main:2"}
    - {/image: "registry.example.com/main:3"}
    - {/image: "mirror.example.com/main:1"}
  lines:
    - {/server/workers: "4"}
    - {/server/workers: "8"}
    - {/server/listen: "8080"}
    - {/server/timeout: "60"}
    - {/server/timeout: null}
    - {/server/gzip: fast}
    - {/server/gzip: best}
    - {/server/gzip: null}
    - {/cache: {backend: disk, size: "120"}}
    - {/cache: {backend: disk, size: "30"}}
    - {/cache: null}
    - {/upstream: {host: a, port: "1"}}
  args:
    - {/args/flag=--v: --v=5}
    - {/args/flag=--v: --v=6}
    - {/args/flag=--v: null}
    - {/args/flag=--debug: --debug}
    - {/args/flag=--leader-elect: null}
    - {/args/flag=--web: "--web=:9090"}
    - {/args/flag=--web: "--web=:9091"}
    - {/args/~order: swapped}
  command:
    - {/command/flag=--root: --root=/var}
    - {/command/flag=--cache: --cache=on}
    - {/command/flag=--cache: null}
  resources:
    - {/resources/limits/memory: 250Mi}
    - {/resources/limits/memory: 2Gi}
    - {/resources/limits/memory: null}
    - {/resources/limits: null}
    - {/resources/requests/memory: 280Mi}
    - {/resources/requests/memory: null}
    - {/resources/requests/memory: 1Gi, /resources/limits/memory: 1Gi}
    - {/resources/requests/memory: 64Mi, /resources/limits/memory: 128Mi}
    - {/resources/limits/cpu: 500m}
  env:
    - {/env/name=MODE: {name: MODE, value: debug}}
    - {/env/name=MODE: {name: MODE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}}
    - {/env/name=MODE: {name: MODE, valueFrom: {secretKeyRef: {name: modes, key: mode}}}}
    - {/env/name=MODE: null}
    - {/env/name=PROXY: {name: PROXY, value: proxy}}
    - {/env/name=PROXY: {name: PROXY, valueFrom: {configMapKeyRef: {name: proxy, key: address}}}}
    - {/env/name=PROXY: null}
    - {/env/~order: swapped}
  probes:
    - {/livenessProbe: {httpGet: {path: /live, port: 8080}}}
    - {/livenessProbe: {tcpSocket: {port: 8080}}}
    - {/livenessProbe: {exec: {command: [check]}}}
    - {/readinessProbe: null}
    - {/readinessProbe: {tcpSocket: {port: 8080}}}
    - {/readinessProbe/tcpSocket/port: 8080, /readinessProbe/timeoutSeconds: 5}
    - {/readinessProbe/tcpSocket/port: 8080, /readinessProbe/timeoutSeconds: 9}
    - {/readinessProbe/tcpSocket/port: 8080, /readinessProbe/initialDelaySeconds: 20}
    - {/lifecycle/preStop: {sleep: {seconds: 5}}}
    - {/lifecycle/preStop: {exec: {command: [drain]}}}
  ports:
    - {/ports/name=http/containerPort: 8081}
    - {/ports/name=http/hostPort: 80}
    - {/ports/name=http/name: http-2}
    - {/ports/name=http: null}
    - {/ports/name=metrics: {name: metrics, containerPort: 9090}}
    - {/ports/name=metrics: null}
    - {/ports/name=first-udp: {name: first-udp, containerPort: 1, protocol: UDP}}
    - {/ports/~order: swapped}
  security:
    - {/securityContext/privileged: true}
    - {/securityContext/privileged: null}
    - {/securityContext/allowPrivilegeEscalation: false}
    - {/securityContext/runAsUser: 2000}
    - {/securityContext/seccompProfile: {type: RuntimeDefault}}
    - {/securityContext/seccompProfile: {type: Localhost, localhostProfile: a.json}}
    - {/securityContext/seccompProfile: {type: Localhost, localhostProfile: b.json}}
  volumes:
    - {/volumes/name=cert: {name: cert, secret: {secretName: own}}}
    - {/volumes/name=cert: {name: cert, emptyDir: {medium: Memory}}}
    - {/volumes/name=cert: {name: cert, configMap: {name: cert}}}
    - {/volumes/name=cert: null, /containers/name=main/volumeMounts/mountPath=~1cert: null}
    - {/volumes/~order: swapped}
    - {/containers/name=main/volumeMounts/mountPath=~1again: {name: cert, mountPath: /again}}
    - /volumes/name=data: {name: data, configMap: {name: data}}
      /containers/name=main/volumeMounts/mountPath=~1data: {name: data, mountPath: /data}
    - {/containers/name=main/volumeMounts/mountPath=~1tmp/subPath: a}
    - {/containers/name=main/volumeMounts/mountPath=~1tmp/subPathExpr: $(FIRST)}
  containers:
    - {/containers/name=proxy: {name: proxy, image: "proxy:1"}}
    - {/containers/name=proxy: {name: proxy, image: "proxy:1", workingDir: /a}}
    - {/containers/name=proxy/workingDir: /b}
    - {/containers/name=proxy/stdin: true}
    - {/containers/name=proxy: null}
    - {/initContainers/name=setup: {name: setup, image: "setup:1"}}
  pod:
    - {/nodeSelector/pool: infra}
    - {/nodeSelector/pool: spot}
    - {/nodeSelector/arch: arm64}
    - {/nodeSelector: null}
    - {/hostPID: true}
    - {/hostPID: null}
    - {/shareProcessNamespace: true}
    - {/hostAliases/ip=192.0.2.7: {ip: 192.0.2.7, hostnames: [one]}}
  tolerations:
    - {/tolerations/key=infra/tolerationSeconds: 60}
    - {/tolerations/key=infra/tolerationSeconds: 90}
    - {/tolerations/key=infra/value: b}
    - {/tolerations/key=gpu: {key: gpu, operator: Exists}}
    - {/tolerations/key=gpu: null}
    - {/tolerations/key=spot: {key: spot, operator: Equal, value: cheap, effect: NoSchedule}}
  template:
    - {/metadata/labels/tier: web}
    - {/metadata/labels/tier: null}
    - {/metadata/annotations/example.com~1scrape: "true"}
    - {/metadata/annotations/example.com~1scrape: "false"}
  strategy:
    - {/strategy: {type: Recreate}}
    - {/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}}
    - {/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 3, maxUnavailable: 0}}}
    - {/minReadySeconds: 120}
    - {/minReadySeconds: null}
    - {/progressDeadlineSeconds: 60}
  serviceType:
    - {/type: ClusterIP, /loadBalancerSourceRanges: null}
    - {/type: NodePort, /loadBalancerSourceRanges: null}
    - {/type: LoadBalancer}
    - {/type: LoadBalancer, /loadBalancerSourceRanges: [192.0.2.0/24]}
    - {/selector/tier: web}
  servicePorts:
    - {/ports/name=http/port: 8080}
    - {/ports/name=http/targetPort: 8082}
    - {/ports/name=http/targetPort: 8081}
    - {/ports/name=http/name: http-2}
    - {/ports/name=dns-tcp/targetPort: 5353}
    - {/ports/name=dns-tcp: null}
    - {/ports/name=dns-udp: {name: dns-udp, port: 53, targetPort: 1053, protocol: UDP}}
    - {/ports/name=https: {name: https, port: 443, targetPort: 8443}}
    - {/ports/~order: swapped}

# Parts that are the editor's or the operator's as a whole, by the end of their paths.
wholes: [/env/name=MODE, /env/name=PROXY, /volumes/name=cert, /livenessProbe, /preStop, /seccompProfile, /strategy]

# Maps that an object lacks where they are empty.
maps: [/nodeSelector, /limits, /requests]

# What the API server refuses: each path under `when` has one of its values. A merge that comes to this leaves
# those paths as they are stored, or else is stored `without` one of them.
clashes:
  - {at: &main /spec/template/spec/containers/name=main, when: {/resources/requests/memory: [200Mi], /resources/limits/memory: [128Mi]}}
  - {at: *main, when: {/resources/requests/memory: [280Mi], /resources/limits/memory: [128Mi, 250Mi]}}
  - {at: *main, when: {/resources/requests/memory: [1Gi], /resources/limits/memory: [128Mi, 250Mi, 300Mi]}}
  - {at: *main, when: {/securityContext/privileged: [true], /securityContext/allowPrivilegeEscalation: [false]}}
  - {at: *main, when: {/volumeMounts/mountPath=~1tmp/subPath: [a], /volumeMounts/mountPath=~1tmp/subPathExpr: [$(FIRST)]}}
  - {at: /spec/template/spec, when: {/hostPID: [true], /shareProcessNamespace: [true]}}
  - {at: /spec, when: {/minReadySeconds: [120], /progressDeadlineSeconds: [60]}}
  - {at: /spec, when: {/type: [ClusterIP, NodePort], /loadBalancerSourceRanges: [{value=192.0.2.0/24: 192.0.2.0/24}]}}
  - at: /spec/template/spec
    when: {/volumes/name=cert: [null], /containers/name=main/volumeMounts/mountPath=~1again/name: [cert]}
    without: /containers/name=main/volumeMounts/mountPath=~1again
  - at: /spec/template/spec
    when: {/volumes/name=cert: [null], /containers/name=main/volumeMounts/mountPath=~1cert/name: [cert]}
    without: /containers/name=main/volumeMounts/mountPath=~1cert
  - at: /spec/template/spec
    when: {/volumes/name=data: [null], /containers/name=main/volumeMounts/mountPath=~1data/name: [data]}
    without: /containers/name=main/volumeMounts/mountPath=~1data

# What the API server fills in, by the field's name. No change has one of these values.
defaults:
  allocateLoadBalancerNodePorts: true
  apiVersion: v1
  defaultMode: 420
  dnsPolicy: ClusterFirst
  externalTrafficPolicy: Cluster
  failureThreshold: 3
  imagePullPolicy: IfNotPresent
  internalTrafficPolicy: Cluster
  ipFamilyPolicy: SingleStack
  periodSeconds: 10
  podManagementPolicy: OrderedReady
  progressDeadlineSeconds: 600
  protocol: TCP
  restartPolicy: Always
  revisionHistoryLimit: 10
  schedulerName: default-scheduler
  scheme: HTTP
  serviceName: ""
  sessionAffinity: None
  successThreshold: 1
  terminationGracePeriodSeconds: 30
  terminationMessagePath: /dev/termination-log
  terminationMessagePolicy: File
  timeoutSeconds: 1
  whenDeleted: Retain
  whenScaled: Retain
# What it fills in with a value of its own choice.
allocated: [clusterIP, clusterIPs, ipFamilies, nodePort, updateStrategy]
