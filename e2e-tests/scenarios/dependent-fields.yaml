# Each edit and each release here is valid, and the API server would refuse their plain merge.
shared:
  - &settings
    objects:
      - {apiVersion: v1, kind: Pod, name: demo}
      - {apiVersion: v1, kind: Service, name: demo}
      - {apiVersion: networking.k8s.io/v1, kind: Ingress, name: demo}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: demo}
  - &pod {apiVersion: v1, kind: Pod}
  - &ingress {apiVersion: networking.k8s.io/v1, kind: Ingress}
  - &autoscaler {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
  - &repeat {unchanged: true}

scenarios:
  - name: An Ingress's port keeps its edited number where the operator names it
    settings: *settings
    stored: {<<: *ingress, spec: {rules: [{host: a, http: {paths: [{path: /, backend: {service: {name: s, port: {number: 80}}}}]}}]}}
    steps:
      - edit: {spec: {rules: [{host: a, http: {paths: [{path: /, backend: {service: {name: s, port: {number: 81}}}}]}}]}}
      - &named
        by: operator
        replace: {<<: *ingress, spec: {rules: [{host: a, http: {paths: [{path: /, backend: {service: {name: t, port: {name: web}}}}]}}]}}
        expect: {stored: {/spec/rules/0/http/paths/0/backend/service: {name: t, port: {number: 81}}}}
      - {<<: *named, expect: *repeat}

  - name: So does the port of a rule that has no host
    settings: *settings
    stored: {<<: *ingress, spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: s, port: {number: 80}}}}]}}]}}
    steps:
      - edit: {spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: s, port: {number: 81}}}}]}}]}}
      - &named-anywhere
        by: operator
        replace: {<<: *ingress, spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: s, port: {name: web}}}}]}}]}}
        expect: {stored: {/spec/rules/0/http/paths/0/backend/service/port: {number: 81}}}
      - {<<: *named-anywhere, expect: *repeat}

  - name: An autoscaler's edited utilization stays where the operator asks for a value
    settings: *settings
    stored: {<<: *autoscaler, spec: {maxReplicas: 3, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
    steps:
      - edit: {spec: {metrics: &utilization [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]}}
      - &by-value
        by: operator
        replace: {<<: *autoscaler, spec: {maxReplicas: 5, metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}]}}
        expect: {stored: {/spec/metrics: *utilization, /spec/maxReplicas: 5}}
      - {<<: *by-value, expect: *repeat}

  - name: A toleration's edited value does not go with Exists
    settings: *settings
    stored: {<<: *pod, spec: {tolerations: [{key: gpu, operator: Equal, value: a, effect: NoSchedule}]}}
    steps:
      - edit: {spec: {tolerations: &equal [{key: gpu, operator: Equal, value: b, effect: NoSchedule}]}}
      - &exists
        by: operator
        replace: {<<: *pod, spec: {tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]}}
        expect: {stored: {/spec/tolerations: *equal}}
      - {<<: *exists, expect: *repeat}

  - name: A container's edited limit holds back a lower one for its Pod
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, resources: {limits: {memory: 1Gi}}}]}}
    steps:
      - edit: {spec: {containers: [{name: a, resources: {limits: {memory: 4Gi}}}]}}
      - &pod-limit
        by: operator
        replace: {<<: *pod, spec: {resources: {limits: {memory: 2Gi}}, containers: [{name: a, tty: true, resources: {limits: {memory: 1Gi}}}]}}
        expect: {stored: {/spec: {containers: [{name: a, tty: true, resources: {limits: {memory: 4Gi}}}]}}}
      - {<<: *pod-limit, expect: *repeat}
      - {audit: true, expect: {denied: 400, says: [conflict]}}

  - name: An edited host network holds back a user namespace and a mapped port
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: a, ports: &plain [{containerPort: 80}]}]}}
    steps:
      - edit: {spec: {hostNetwork: true}}
      - &isolated
        by: operator
        replace: {<<: *pod, spec: {hostUsers: false, containers: [{name: a, tty: true, ports: [{containerPort: 80, hostPort: 443}]}]}}
        expect: {stored: {/spec: {hostNetwork: true, containers: [{name: a, tty: true, ports: *plain}]}}}
      - {<<: *isolated, expect: *repeat}

  - name: An edit keeps what it needs, be that privileges, a sidecar's restart policy or a claim
    settings: *settings
    stored:
      <<: *pod
      spec:
        resourceClaims: [{name: gpu}]
        initContainers: [{name: side, restartPolicy: Always}]
        containers: [{name: a, securityContext: {privileged: true}, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: &volumes [{name: v, emptyDir: {}}]
    steps:
      - edit:
          spec: &needy
            resourceClaims: [{name: gpu}]
            initContainers: [{name: side, restartPolicy: Always, startupProbe: {grpc: {port: 1}}}]
            containers:
              - name: a
                securityContext: {privileged: true}
                volumeMounts: [{name: v, mountPath: /v, mountPropagation: Bidirectional}]
                resources: {claims: [{name: gpu}]}
            volumes: *volumes
      - &takes-away
        by: operator
        replace: {<<: *pod, spec: {initContainers: [{name: side}], containers: [{name: a, volumeMounts: [{name: v, mountPath: /v}]}], volumes: *volumes}}
        expect: {stored: {/spec: *needy}}
      - {<<: *takes-away, expect: *repeat}

  - name: A Service that the editor made a load balancer takes no class afterwards
    settings: *settings
    stored: {apiVersion: v1, kind: Service, spec: {type: ClusterIP, ports: [{port: 80}]}}
    steps:
      - edit: {spec: {type: LoadBalancer}}
      - &class
        by: operator
        replace: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, loadBalancerClass: fast, ports: [{port: 80}]}}
        expect: {stored: {/spec/type: LoadBalancer}, absent: [/spec/loadBalancerClass]}
      - {<<: *class, expect: *repeat}

  - name: A source that a patch leaves beside the operator's goes, once no edit holds it
    settings: {objects: [{apiVersion: v1, kind: Pod, name: demo}]}
    stored: {<<: *pod, spec: {containers: [{name: a, env: [{name: E, value: plain}]}], volumes: [{name: v, emptyDir: {}}]}}
    steps:
      - edit: {spec: {hostname: mine}}
      - by: operator
        edit:
          spec:
            containers: [{name: a, env: [{name: E, value: plain, valueFrom: &secret {secretKeyRef: {name: s, key: k}}}]}]
            volumes: [{name: v, emptyDir: {}, configMap: {name: c}}]
        expect: {stored: {/spec/containers/0/env: [{name: E, valueFrom: *secret}], /spec/volumes: [{name: v, configMap: {name: c}}]}}

  - name: A container that the editor runs as root holds back its Pod's runAsNonRoot
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: app, image: "app:1"}]}}
    steps:
      - edit: {spec: {containers: [{name: app, image: "app:1", securityContext: {runAsUser: 0}}]}}
      - &non-root-pod
        by: operator
        replace: {<<: *pod, spec: {securityContext: {runAsNonRoot: true}, containers: [{name: app, image: "app:2"}]}}
        expect:
          code: 409
          stored: {/spec/containers: [{name: app, image: "app:2", securityContext: {runAsUser: 0}}]}
          absent: [/spec/securityContext/runAsNonRoot]
      - {<<: *non-root-pod, expect: {unchanged: true, code: 409}}

  - name: A Pod that the editor runs as root holds back a container's runAsNonRoot
    settings: *settings
    stored: {<<: *pod, spec: {securityContext: {fsGroup: 1}, containers: [{name: app, image: "app:1"}]}}
    steps:
      - edit: {spec: {securityContext: {runAsUser: 0}}}
      - &non-root-container
        by: operator
        replace: {<<: *pod, spec: {securityContext: {fsGroup: 2}, containers: [{name: app, image: "app:2", securityContext: {runAsNonRoot: true}}]}}
        expect:
          code: 409
          stored: {/spec/containers: [{name: app, image: "app:2"}], /spec/securityContext: {fsGroup: 2, runAsUser: 0}}
      - {<<: *non-root-container, expect: {unchanged: true, code: 409}}

  - name: A container with a user of its own is not at odds with its Pod's
    settings: *settings
    stored: {<<: *pod, spec: {securityContext: {fsGroup: 1}, containers: [{name: app}]}}
    steps:
      - edit: {spec: {securityContext: {runAsUser: 0}}}
      - by: operator
        replace: {<<: *pod, spec: {securityContext: {fsGroup: 1}, containers: &own-user [{name: app, securityContext: {runAsNonRoot: true, runAsUser: 7}}]}}
        expect: {stored: {/spec/containers: *own-user, /spec/securityContext/runAsUser: 0}}

  - name: An added probe lies dormant while the operator has another name for its port
    settings: *settings
    stored: &http {<<: *pod, spec: {containers: [{name: app, ports: [{name: http, containerPort: 80}]}]}}
    steps:
      - edit: {spec: {containers: &probed [{name: app, ports: [{name: http, containerPort: 80}], livenessProbe: {tcpSocket: {port: http}}}]}}
      - &web
        by: operator
        replace: {<<: *pod, spec: {containers: &web-only [{name: app, ports: [{name: web, containerPort: 80}]}]}}
        expect: {stored: {/spec/containers: *web-only}, says: [livenessProbe, dormant]}
      - {<<: *web, expect: *repeat}
      - {by: operator, replace: *http, expect: {stored: {/spec/containers: *probed}}}

  - name: A probe's edited port gives way to the operator's once that name is gone, and its other edits stay
    settings: *settings
    stored:
      <<: *pod
      spec: {containers: [{name: app, ports: &two [{name: http, containerPort: 80}, {name: admin, containerPort: 81}], readinessProbe: {httpGet: {port: http}}}]}
    steps:
      - edit: {spec: {containers: [{name: app, ports: *two, readinessProbe: {httpGet: {port: admin}, periodSeconds: 3}}]}}
      - &no-admin
        by: operator
        replace: {<<: *pod, spec: {containers: [{name: app, ports: [{name: http, containerPort: 80}], readinessProbe: {httpGet: {port: http}}}]}}
        expect: {stored: {/spec/containers/0/readinessProbe: {httpGet: {port: http}, periodSeconds: 3}}, says: [dormant]}
      - {<<: *no-admin, expect: *repeat}

  - name: A port that the editor removed returns for the operator's new probe
    settings: *settings
    stored: {<<: *pod, spec: {containers: [{name: app, ports: *two}]}}
    steps:
      - edit: {spec: {containers: [{name: app, ports: [{name: http, containerPort: 80}]}]}}
      - &admin-probe
        by: operator
        replace: {<<: *pod, spec: {containers: &admin-probed [{name: app, ports: *two, livenessProbe: {httpGet: {port: admin}}}]}}
        expect: {stored: {/spec/containers: *admin-probed}, says: [dormant]}
      - {<<: *admin-probe, expect: *repeat}
