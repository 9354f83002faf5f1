shared:
  - &settings {configMaps: [{name: demo, follow: ["*/image"]}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &v1 {<<: *cm, data: {logger: {image: "agent:1", limit: 1Gi, cpu: 1}}}
  - &v2 {<<: *cm, data: {logger: {image: "agent:2", limit: 1Gi, cpu: 2}, router: {image: "router:2", cpu: 1}}}
  - &raise {edit: {data: {logger: {limit: 4Gi}}}}
  - &merged {stored: {/data/logger: {image: "agent:2", limit: 4Gi, cpu: 2}}, keeps: [/logger/limit]}
  - &script system:serviceaccount:ci:deployer
  - &freeze {metadata: {annotations: {opendatahub.io/managed: "false"}}}
  - &lift {metadata: {annotations: {opendatahub.io/managed: null}}}

scenarios:
  - name: delivers the images of an upgrade that a person applies, also in new keys
    settings: *settings
    stored: *v1
    steps:
      - replace: *v2
        manager: kubectl-client-side-apply
        expect:
          stored: {/data/logger/image: "agent:2", /data/router: {image: "router:2", cpu: 1}}
          keeps: [/logger/cpu, /router]

  - name: takes the add-on managers for operators, and system:admin for a person
    settings: *settings
    stored: *v1
    steps:
      - {<<: *raise, by: "system:admin", expect: {keeps: [/logger/limit]}}
      - {by: "system:k3s-supervisor", replace: *v2, expect: *merged}
      - {by: "system:rke2-controller", replace: *v2, expect: *merged}
      - {by: "system:addon-manager", replace: *v2, expect: *merged}
      - {by: "system:kube-controller-manager", replace: *v2, expect: *merged}
      - {by: "eks:addon-manager", replace: *v2, expect: *merged}
      - {by: aksService, replace: *v2, expect: *merged}

  - name: lets the reserved field managers decide before editors and operators
    settings: {configMaps: [{name: demo, editors: {users: [alice]}, operators: {users: ["system:*"], fieldManagers: ["*"]}}]}
    stored: *v1
    steps:
      - {<<: *raise, by: *script, manager: operator-guard-edit, expect: {keeps: [/logger/limit]}}
      - {replace: *v2, manager: operator-guard-upgrade, expect: *merged}
      - {edit: {data: {logger: {cpu: 9}}}, manager: anything, expect: {keeps: [/logger/cpu, /logger/limit]}}

  - name: lets a script freeze, patch and lift with kubectl
    settings: *settings
    stored: *v1
    steps:
      - {by: *script, manager: kubectl-annotate, edit: *freeze}
      - {<<: *raise, by: *script, manager: kubectl-patch, expect: {stored: {/data/logger/limit: 4Gi}}}
      - {by: *script, manager: kubectl-edit, edit: {data: {note: mine}}, expect: {stored: {/data/note: mine}}}
      - {by: *script, manager: kubectl-annotate, edit: *lift, expect: {absent: [/metadata/annotations/opendatahub.io~1managed]}}
      - {by: operator, replace: *v2, expect: {stored: {/data/logger/limit: 4Gi, /data/logger/image: "agent:2", /data/note: mine}}}

  - name: holds a freeze against kubectl where operators names that field manager
    settings: {configMaps: [{name: demo, operators: {fieldManagers: [kubectl-patch]}}]}
    stored: {<<: [*v1, *freeze]}
    steps:
      - {<<: *raise, by: *script, manager: kubectl-patch, expect: {unchanged: true, says: [is frozen], neverSays: [took this]}}

  - name: warns a script in a Pod that changes data with kubectl, and names the cure
    settings: *settings
    stored: *v1
    steps:
      - {<<: *raise, by: *script, request: &in-pod {userInfo: {extra: {authentication.kubernetes.io/pod-name: [hook]}}}, manager: kubectl-patch, expect: &missorted {keeps: [], says: [for an operator's write, --field-manager=operator-guard-edit]}}
      - {by: *script, request: *in-pod, manager: kubectl-edit, edit: {data: {note: a}}, expect: *missorted}
      - {by: *script, request: *in-pod, manager: kubectl-set, edit: {data: {note: b}}, expect: *missorted}
      - {by: *script, request: *in-pod, manager: kubectl-patch, edit: {metadata: {finalizers: [a]}}, expect: {silent: true}}
      - story: A person who holds a service account's token edits like any other.
        by: *script
        manager: kubectl-edit
        edit: {data: {note: c}}
        expect: {keeps: [/note]}

  - name: takes installers for operators whoever runs them, and whatever operators lists
    settings: {configMaps: [{name: demo, operators: {users: [robot]}}]}
    stored: *v1
    steps:
      - *raise
      - {replace: *v2, manager: helm, expect: {<<: *merged, neverSays: [took this]}}
      - {replace: *v1, manager: istio-operator, expect: {stored: {/data/logger: {image: "agent:1", limit: 4Gi, cpu: 1}}, keeps: [/logger/limit]}}
      - {replace: *v2, manager: eksctl, expect: *merged}

  - name: knows kubeadm by managedFields, since it sends no field manager
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - replace:
          <<: *v2
          metadata: {managedFields: [{manager: kubeadm, operation: Update, time: "2026-01-02T00:00:00Z", fieldsV1: {"f:data": {"f:logger": {}}}}]}
        expect: *merged

  - name: warns a listed editor who upgrades with Helm, and the cure rolls nothing back
    settings: {configMaps: [{name: demo, editors: {users: [alice]}}]}
    stored: *v1
    steps:
      - {replace: *v2, manager: helm, expect: {says: [because editors lists the writer, operator-guard/release]}}
      - edit: {metadata: {annotations: {operator-guard/release: "*"}}}
        expect: {keeps: [], stored: {/data/logger/image: "agent:2", /data/router/image: "router:2"}}

  - name: flags an edit of an earlier release that may have been Helm's upgrade
    settings: *settings
    stored:
      <<: *cm
      data: {logger: {image: "agent:1", limit: 4Gi, cpu: 2}}
      metadata:
        annotations:
          operator-guard/overrides: >-
            {"version": 2, "overrides": [{"path": "/logger/cpu", "value": 2, "operatorValue": 1, "inferred": "assumed", "by": "alice"},
            {"path": "/logger/limit", "value": "4Gi", "operatorValue": "1Gi", "by": "alice"}]}
    steps:
      - {by: operator, manager: helm, replace: *v1, expect: {keeps: [/logger/cpu, /logger/limit], stored: {/data/logger/cpu: 2}}}
      - edit: {data: {logger: {limit: 8Gi}}}
      - manager: helm
        replace: {<<: *cm, data: {logger: {image: "agent:3", limit: 1Gi, cpu: 3}}}
        expect: {stored: {/data/logger: {image: "agent:3", limit: 8Gi, cpu: 2}}, says: [under the edit at /logger/cpu. To take it]}
