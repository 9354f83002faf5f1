# Merges that would make an operator's write invalid. A pod spec is treated alike wherever it lies, so most of these
# use a Pod, whose paths are the shortest. cluster-tests/stories/object-pairs.sh asks the API server itself.
shared:
  - &settings
    objects:
      - {apiVersion: v1, kind: Pod, name: demo}
      - {apiVersion: v1, kind: Service, name: demo}
      - {apiVersion: apps/v1, kind: Deployment, name: demo}
      - {apiVersion: apps/v1, kind: StatefulSet, name: demo}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, name: demo}
      - {apiVersion: example.com/v1, kind: Widget, name: demo}
  - &pod {apiVersion: v1, kind: Pod}
  - &service {apiVersion: v1, kind: Service}
  - &deployment {apiVersion: apps/v1, kind: Deployment}
  - &widget {apiVersion: example.com/v1, kind: Widget}
  - &repeat {unchanged: true}
  - &release {metadata: {annotations: {operator-guard/release: "*"}}}

scenarios:
  - name: An env entry and a volume count whole
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, env: [{name: E, value: "1"}]}], volumes: [{name: v, secret: {secretName: a}}]}}
    steps:
      - edit: {spec: {containers: [{name: a, env: [{name: E, value: "2"}]}], volumes: [{name: v, secret: {secretName: b}}]}}
        expect: {keeps: [/spec/containers/name=a/env/name=E, /spec/volumes/name=v]}
      - &sources
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, env: [{name: E, valueFrom: {fieldRef: {}}}]}], volumes: [{name: v, emptyDir: {}}]}}
        expect:
          stored: {/spec/containers/0/env: [{name: E, value: "2"}], /spec/volumes: [{name: v, secret: {secretName: b}}]}
          says: ["kept /spec/containers/name=a/env/name=E, /spec/volumes/name=v whole"]
      - {<<: *sources, expect: *repeat}

  - name: The editor's handler stays where the operator chooses another
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, livenessProbe: {httpGet: {path: /a, port: 1}}}]}}
    steps:
      - edit: {spec: {containers: [{name: a, livenessProbe: {httpGet: {path: /b, port: 1}}, lifecycle: {preStop: {sleep: {seconds: 1}}}}]}}
      - &handlers
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, livenessProbe: {grpc: {port: 2}, periodSeconds: 5}, lifecycle: {preStop: {exec: {command: [a]}}}}]}}
        expect:
          stored:
            /spec/containers/0/livenessProbe: {httpGet: {path: /b, port: 1}, periodSeconds: 5}
            /spec/containers/0/lifecycle/preStop: {sleep: {seconds: 1}}
          says: ["editor's side of /spec/containers/name=a/lifecycle/preStop, /spec/containers/name=a/livenessProbe whole"]
          neverSays: [dormant]
      - {<<: *handlers, expect: *repeat}
      - story: A write that echoes the stored object ends no conflict.
        by: operator
        edit: {}
        expect: *repeat
      - {audit: true, expect: {denied: 400, says: [has a conflict in]}}
      - {edit: *release, expect: {keeps: [], stored: {/spec/containers/0/livenessProbe/httpGet/path: /a}}}
      - story: A patch puts the operator's handler beside the released one.
        by: operator
        edit: {spec: {containers: [{name: a, livenessProbe: {httpGet: {path: /a, port: 1}, grpc: {port: 2}}}]}}
        expect:
          stored: {/spec/containers/0/livenessProbe: {grpc: {port: 2}}}
          says: [dropped /spec/containers/name=a/livenessProbe/httpGet]

  - name: A dormant handler takes the place of the operator's when its probe returns
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, livenessProbe: {httpGet: {port: 1}}}]}}
    steps:
      - edit: {spec: {containers: [{name: a, livenessProbe: {tcpSocket: {port: 1}}}]}}
      - {by: operator, replace: {<<: *pod, spec: {containers: [{name: a}]}}, expect: {says: [dormant]}}
      - &returns
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, livenessProbe: {grpc: {port: 2}}}]}}
        expect: {stored: {/spec/containers/0/livenessProbe: {tcpSocket: {port: 1}}}, says: [cannot stand beside the edit]}
      - {<<: *returns, expect: *repeat}

  - name: An edit of the rolling update holds the strategy against Recreate
    settings: *settings
    stored: {<<: *deployment, spec: {strategy: &rolling {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}}
    steps:
      - edit: {spec: {strategy: {rollingUpdate: {maxSurge: 0}}}}
      - &recreate
        by: operator
        replace: {<<: *deployment, spec: {strategy: {type: Recreate}}}
        expect:
          stored: &no-surge {/spec/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}}
          auditAnnotations: {kept: /spec/strategy/rollingUpdate/maxSurge, mended: /spec/strategy}
      - {<<: *recreate, expect: *repeat}
      - story: Both of them cannot be zero.
        by: operator
        replace: {<<: *deployment, spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0%}}}}
        expect: {stored: *no-surge, says: [editor's side of /spec/strategy/rollingUpdate]}

  - name: The editor's rolling update keeps its defaults
    settings: *settings
    stored: {<<: *deployment, spec: {strategy: {type: Recreate}}}
    steps:
      - {edit: {spec: {strategy: *rolling}}, expect: {keeps: [/spec/strategy/type]}}
      - {<<: *recreate, expect: *repeat}

  - name: The editor's OnDelete takes no partition
    settings: *settings
    stored: &stateful {apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {type: RollingUpdate}}}
    steps:
      - edit: {spec: {updateStrategy: {type: OnDelete}}}
      - by: operator
        replace: {<<: *stateful, spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}}}
        expect: {stored: {/spec/updateStrategy: {type: OnDelete}}, says: [editor's side of /spec/updateStrategy]}

  - name: A request that would pass its limit stays with it, until it fits again
    settings: *settings
    stored: &small {<<: *pod, spec: {containers: [{name: a, resources: {requests: {memory: 200Mi, cpu: 100m}, limits: {memory: 300Mi}}}]}}
    steps:
      - edit: {spec: {containers: [{name: a, resources: {requests: {memory: 200Mi, cpu: 100m}, limits: {memory: 1G}}}]}}
      - &large
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, resources: {requests: {memory: 1Gi, cpu: "1"}, limits: {memory: 2Gi}}}]}}
        expect:
          stored: {/spec/containers/0/resources: {requests: {memory: 200Mi, cpu: "1"}, limits: {memory: 1G}}}
          says: [kept the stored request and limit at /spec/containers/name=a/resources/requests/memory]
      - {<<: *large, expect: *repeat}
      - {by: operator, replace: *small, expect: {neverSays: [request and limit]}}
      - {audit: true, expect: {denied: 400, says: [new value], neverSays: [conflict]}}

  - name: A request stays with its limit though fields names only the limit
    settings: {objects: [{apiVersion: v1, kind: Pod, name: demo, fields: ["spec/containers/*/resources/limits"]}]}
    stored: *small
    steps:
      - edit: {spec: {containers: [{name: a, resources: {requests: {memory: 200Mi, cpu: 100m}, limits: {memory: 1G}}}]}}
      - *large
      - {<<: *large, expect: *repeat}

  - name: A request stays with a pinned limit
    settings: {objects: [{apiVersion: v1, kind: Pod, name: demo, pins: {spec/containers/name=a/resources/limits/memory: 1G}}]}
    stored: *small
    steps:
      - {by: operator, replace: *small}
      - *large
      - {<<: *large, expect: *repeat}

  - name: A custom resource's request stays with its limit, and its own odd values are left alone
    settings: *settings
    stored: {<<: *widget, spec: {resources: {requests: {cpu: 0.5, memory: 9}, limits: {cpu: 4, memory: 1}}}}
    steps:
      - edit: {spec: {resources: {limits: {cpu: 1, memory: 2}}}}
      - by: operator
        replace: {<<: *widget, spec: {resources: {requests: {cpu: 1.5, memory: 8}, limits: {cpu: 4, memory: 1}}}}
        expect: {stored: {/spec/resources: {requests: {cpu: 0.5, memory: 8}, limits: {cpu: 1, memory: 2}}}}

  - name: An operator's write that is invalid by itself is left to the API server
    settings: *settings
    stored: *small
    steps:
      - by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, resources: {requests: {memory: 1Gi}, limits: {memory: 300Mi}}}]}}
        expect: {unpatched: true, silent: true}

  - name: Other fields that contradict each other stay as they are stored
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a}]}}
    steps:
      - edit: {spec: &mine {containers: [{name: a, securityContext: {privileged: true}}], hostPID: true}}
      - by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, securityContext: {allowPrivilegeEscalation: false}}], shareProcessNamespace: true}}
        expect: {stored: {/spec: *mine}, says: ["editor's side of /spec/containers/name=a/securityContext, /spec whole"]}

  - name: A disruption budget keeps the editor's kind of bound
    settings: *settings
    stored: &budget {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}
    steps:
      - edit: {spec: {minAvailable: 2}}
      - {by: operator, replace: {<<: *budget, spec: {maxUnavailable: 1}}, expect: {stored: {/spec: {minAvailable: 2}}}}

  - name: A mount whose volume is gone lies dormant until that returns
    settings: *settings
    stored: &with-volume {<<: *pod, spec: {containers: [{name: a}], volumes: [{name: v, emptyDir: {}}]}}
    steps:
      - edit: {spec: {containers: &mounted [{name: a, volumeMounts: [{name: v, mountPath: /v}]}]}}
      - &no-volume
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a}]}}
        expect:
          stored: {/spec: {containers: [{name: a}]}}
          says: [has no volume for the mount at /spec/containers/name=a/volumeMounts/mountPath=~1v]
      - {<<: *no-volume, expect: *repeat}
      - {audit: true, expect: {denied: 400, says: [lies dormant]}}
      - {by: operator, replace: *with-volume, expect: {stored: {/spec/containers: *mounted}}}

  - name: A mount that the editor moved gives way to the operator's new one at that path
    settings: *settings
    stored: {<<: *pod, spec: {containers: *mounted, volumes: &two-volumes [{name: v, emptyDir: {}}, {name: w, emptyDir: {}}]}}
    steps:
      - edit: {spec: {containers: [{name: a, volumeMounts: [{name: v, mountPath: /data}]}]}}
      - &takes-the-path
        by: operator
        replace: {<<: *pod, spec: {containers: &both-mounted [{name: a, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /data}]}], volumes: *two-volumes}}
        expect: {stored: {/spec/containers: *both-mounted}, says: [clashes with other fields]}
      - {<<: *takes-the-path, expect: *repeat}

  - name: It stays as it is stored when the operator mounts that very volume there too
    settings: *settings
    stored: {<<: *pod, spec: {containers: *mounted, volumes: *two-volumes}}
    steps:
      - edit: {spec: {containers: &moved [{name: a, volumeMounts: [{name: v, mountPath: /data}]}]}}
      - &mounts-twice
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: a, volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: /data}]}], volumes: *two-volumes}}
        expect: {stored: {/spec/containers: *moved}}
      - {<<: *mounts-twice, expect: *repeat}

  - name: The operator's mount of a volume that the editor removed is left out
    settings: *settings
    stored: *with-volume
    steps:
      - edit: {spec: {volumes: null}}
      - &mounts-it
        by: operator
        replace: {<<: *pod, spec: {containers: *mounted, volumes: [{name: v, emptyDir: {}}]}}
        expect: {stored: {/spec: {containers: [{name: a}]}}, says: [has no volume]}
      - {<<: *mounts-it, expect: *repeat}

  - name: A StatefulSet's claim is a volume
    settings: *settings
    stored: &claimed {<<: *stateful, spec: {volumeClaimTemplates: [{metadata: {name: v}}], template: {spec: {containers: [{name: a}]}}}}
    steps:
      - edit: {spec: {template: {spec: {containers: *mounted}}}}
      - by: operator
        replace: {<<: *stateful, spec: {volumeClaimTemplates: [{metadata: {name: v}}], template: {spec: {containers: [{name: a, image: b}]}}}}
        expect: {stored: {/spec/template/spec/containers/0/volumeMounts/0/name: v}}

  - name: An added port or container gives way to the operator's of the same number or name
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a}]}}
    steps:
      - edit: {spec: {containers: [{name: a, ports: [{name: mine, containerPort: 9, protocol: TCP}]}, {name: b}]}}
      - &same-port
        by: operator
        replace: {<<: *pod, spec: &theirs {containers: [{name: a, ports: [{name: theirs, containerPort: 9, protocol: TCP}]}], initContainers: [{name: b}]}}
        expect:
          stored: {/spec: *theirs}
          says: ["no place for the edit at /spec/containers/name=b, /spec/containers/name=a/ports/name=mine: it clashes"]
      - {<<: *same-port, expect: *repeat}

  - name: A port that the editor renumbered is not doubled by a patch
    settings: *settings
    stored: {<<: *service, spec: {ports: [{name: http, port: 80, targetPort: 1}]}}
    steps:
      - edit: {spec: {ports: [{name: http, port: 8080, targetPort: 1}]}}
      - by: operator
        edit: {spec: {ports: [{name: http, port: 8080, targetPort: 1}, {name: http, port: 80, targetPort: 2}]}}
        expect: {stored: {/spec/ports: [{name: http, port: 8080, targetPort: 2}]}}

  - name: The editor's type of Service drops the fields of the operator's
    settings: *settings
    stored: &balanced
      <<: *service
      spec: {type: LoadBalancer, externalTrafficPolicy: Cluster, allocateLoadBalancerNodePorts: true, ports: [{port: 80, nodePort: 30001}]}
    steps:
      - replace: {<<: *service, spec: &internal {type: ClusterIP, ports: [{port: 80}]}}
        expect: {keeps: [/spec/type]}
      - {by: operator, replace: *balanced, expect: {unchanged: true, says: [editor's side of /spec/type]}}

  - name: An edit that needs its type of Service holds that type, and what was allocated for it
    settings: *settings
    stored: *balanced
    steps:
      - edit: {spec: {loadBalancerSourceRanges: [192.0.2.0/24]}}
      - &internal-now
        by: operator
        replace: {<<: *service, spec: *internal}
        expect:
          stored: {/spec/type: LoadBalancer, /spec/ports/0/nodePort: 30001, /spec/externalTrafficPolicy: Cluster}
          says: [editor's side of /spec/type]
      - {<<: *internal-now, expect: *repeat}

  - name: A released type stays until the operator writes what goes with its own
    settings: *settings
    stored: {<<: *service, spec: *internal}
    steps:
      - edit: {spec: {type: NodePort}}
      - &external {by: operator, replace: {<<: *service, spec: {type: ExternalName, externalName: example.com}}, expect: {absent: [/spec/externalName]}}
      - {edit: *release, expect: {stored: {/spec/type: NodePort}, says: [to follow the operator from its next write]}}
      - {<<: *external, expect: {stored: {/spec/type: ExternalName}}}
