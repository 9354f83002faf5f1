# What holds with nothing but a name in the settings, whoever writes and wherever the edit lies.
shared:
  - &settings
    configMaps: [{name: demo}]
    objects:
      - {apiVersion: apps/v1, kind: Deployment, name: demo}
      - {apiVersion: v1, kind: Service, name: demo}
      - {apiVersion: v1, kind: Secret, name: demo}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &deployment {apiVersion: apps/v1, kind: Deployment}
  - &v1 {<<: *cm, data: {app: {limit: 1, tag: 1}}}
  - &raise {edit: {data: {app: {limit: 4}}}}
  - &upgraded {stored: {/data/app: {limit: 4, tag: 2}}, keeps: [/app/limit]}
  - &by-kubectl [{manager: kubectl-client-side-apply, operation: Update, fieldsV1: {"f:data": {"f:app": {}}}}]
  - &release {edit: {metadata: {annotations: {operator-guard/release: "*"}}}}

scenarios:
  - name: A person's apply of the next release is an upgrade, where kubectl has shipped the object
    settings: *settings
    stored: {<<: *v1, metadata: {managedFields: *by-kubectl}}
    steps:
      - {<<: *raise, manager: kubectl-edit}
      - manager: kubectl-client-side-apply
        edit: {data: {app: {limit: 1, tag: 2}}}
        expect: {<<: *upgraded, says: [operator-guard-edit]}

  - name: The same apply is an edit, where an operator has shipped the object
    settings: *settings
    stored: {<<: *v1, metadata: {managedFields: [{manager: manager, operation: Update, fieldsV1: {"f:data": {"f:app": {}}}}]}}
    steps:
      - {<<: *raise, manager: kubectl-client-side-apply}
      - {by: operator, replace: {<<: *cm, data: {app: {limit: 1, tag: 2}}}, expect: *upgraded}

  - name: An installer upgrades under a person's name
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - {manager: terraform-provider-helm_v2.17.0_x5, edit: {data: {app: {limit: 1, tag: 2}}}, expect: *upgraded}
      - {manager: argocd-controller, edit: {data: {app: {limit: 1, tag: 3}}}, expect: {stored: {/data/app: {limit: 4, tag: 3}}}}
      - {manager: kustomize-controller, edit: {data: {app: {limit: 1, tag: 2}}}, expect: *upgraded}
      - {manager: pulumi-kubernetes-1a2b, edit: {data: {app: {limit: 1, tag: 4}}}, expect: {stored: {/data/app: {limit: 4, tag: 4}}}}
      - {manager: kapp, edit: {data: {app: {limit: 1, tag: 5}}}, expect: {stored: {/data/app: {limit: 4, tag: 5}}}}
      - {manager: talos, edit: {data: {app: {limit: 1, tag: 6}}}, expect: {stored: {/data/app: {limit: 4, tag: 6}}}}
      - {manager: vcluster, edit: {data: {app: {limit: 1, tag: 7}}}, expect: {stored: {/data/app: {limit: 4, tag: 7}}}}

  - name: A console edits under a service account's name
    settings: *settings
    stored: *v1
    steps:
      - {<<: *raise, by: "system:serviceaccount:headlamp:admin", manager: headlamp}
      - {by: operator, replace: {<<: *cm, data: {app: {limit: 1, tag: 2}}}, expect: *upgraded}

  - name: An apply that takes the operator's last-applied manifest for its own deletes nothing
    settings: *settings
    stored:
      <<: *cm
      metadata:
        annotations: {kubectl.kubernetes.io/last-applied-configuration: &manifest '{"data":{"a":"1","b":"2"}}'}
        managedFields: [{manager: manifestival, operation: Update, fieldsV1: {"f:data": {"f:a": {}, "f:b": {}}, "f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}}}]
      data: {a: "1", b: "2"}
    steps:
      - manager: kubectl-client-side-apply
        edit:
          metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"mine":"x"}}'}}
          data: {a: null, b: null, mine: x}
        expect: {keeps: [/mine], stored: {/data/a: "1", /data/b: "2"}}

  - name: A Service's annotation and a ConfigMap's label are kept
    settings: *settings
    stored: &public {apiVersion: v1, kind: Service, metadata: {annotations: {scheme: internet-facing}}, spec: {ports: [{port: 80}]}}
    steps:
      - edit: {metadata: {annotations: {scheme: internal}}}
      - {by: operator, replace: *public, expect: {stored: {/metadata/annotations/scheme: internal}}}
      - {by: operator, create: *v1}
      - {edit: {metadata: {labels: {team: a}}}, expect: {keeps: [/~metadata/labels/team]}}
      - {by: operator, replace: *v1, expect: {stored: {/metadata/labels/team: a}}}

  - name: An annotation that a controller takes off asks only once
    settings: *settings
    stored: *v1
    steps:
      - edit: {metadata: {annotations: {restart: "true"}}}
      - {by: operator, edit: {metadata: {annotations: {restart: null}}}, expect: {keeps: [], absent: [/metadata/annotations/restart]}}

  - name: A scale that the policy did not see is adopted before it is overwritten
    settings: *settings
    stored:
      <<: *deployment
      metadata: {managedFields: [{manager: kubectl, operation: Update, subresource: scale, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}
      spec: {replicas: 5, minReadySeconds: 1}
    steps:
      - by: operator
        edit: {spec: {replicas: 1, minReadySeconds: 2}}
        expect: {stored: {/spec: {replicas: 5, minReadySeconds: 2}}, keeps: [/spec/replicas]}
      - {audit: true, expect: {denied: 400}}

  - name: A hand-set image ends with the next release, and a mirror takes each new version
    settings: *settings
    stored: &images {<<: *deployment, spec: {template: {spec: {containers: [{name: a, image: "quay.example/a:1"}, {name: b, image: "quay.example/b:1"}]}}}}
    steps:
      - edit: {spec: {template: {spec: {containers: &mine [{name: a, image: "quay.example/a:fix"}, {name: b, image: "mirror.example/b:1"}]}}}}
      - {by: operator, replace: *images, expect: {stored: {/spec/template/spec/containers: *mine}}}
      - by: operator
        replace: {<<: *deployment, spec: {template: {spec: {containers: [{name: a, image: "quay.example/a:2"}, {name: b, image: "quay.example/b:2"}]}}}}
        expect: {stored: {/spec/template/spec/containers: [{name: a, image: "quay.example/a:2"}, {name: b, image: "mirror.example/b:2"}]}}

  - name: All of a rollback ends with the operator's next template
    settings: *settings
    stored: &second {<<: *deployment, spec: {template: {spec: {containers: [{name: a, image: "a:2", args: [--new]}]}}}}
    steps:
      - edit:
          metadata: {managedFields: [{manager: kubectl, operation: Update, time: "2026-01-02T03:04:05Z", fieldsV1: {"f:spec": {"f:template": {}}}}]}
          spec: {template: {spec: {containers: &first [{name: a, image: "a:1", args: [--old]}]}}}
      - {by: operator, replace: *second, expect: {stored: {/spec/template/spec/containers: *first}}}
      - by: operator
        replace: {<<: *deployment, spec: {template: {spec: {containers: &third [{name: a, image: "a:3", args: [--new]}]}}}}
        expect: {stored: {/spec/template/spec/containers: *third}, keeps: []}

  - name: An extended certificate does not stay beside a new key
    settings: *settings
    stored: {apiVersion: v1, kind: Secret, data: {tls.crt: b2xk, tls.key: b2xk}}
    steps:
      - edit: {data: {tls.crt: b2xkK2NoYWlu}}
      - by: operator
        edit: {data: {tls.crt: bmV3, tls.key: bmV3}}
        expect: {stored: {/data/tls.crt: bmV3, /data/tls.key: bmV3}, keeps: [], says: [tls.crt]}

  - name: A removed password stays out of the record
    settings: *settings
    stored: &with-password {<<: *cm, data: {app: {dbPassword: hunter2, limit: 1}}}
    steps:
      - {edit: {data: {app: {dbPassword: null}}}, expect: &withheld {record: [{path: /app/dbPassword, removed: true, operatorValue: "!withheld"}]}}
      - {by: operator, replace: *with-password, expect: {<<: *withheld, absent: [/data/app/dbPassword]}}

  - name: An edit that has moved into the manifest ends, and the next commit arrives
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - manager: argocd-controller
        edit: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"app":"{\"limit\":4,\"tag\":1}"}}'}}}
        expect: {keeps: []}
      - {manager: argocd-controller, edit: {data: {app: {limit: 8}}}, expect: {stored: {/data/app/limit: 8}}}

  - name: Forgetting an edit leaves its value
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - {edit: {metadata: {annotations: {operator-guard/forget: app/limit}}}, expect: {keeps: [], stored: {/data/app/limit: 4}}}
      - {by: operator, replace: *v1, expect: {stored: {/data/app/limit: 1}}}

  - name: The end of a freeze spoils the hash that an operator trusts, and removes what Helm dropped meanwhile
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {nvidia.com/last-applied-hash: one}}, data: {a: one, old: one}}
    steps:
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - manager: helm
        edit: {metadata: {annotations: {nvidia.com/last-applied-hash: two}}, data: {a: two, old: null}}
        expect: {stored: {/data/a: one, /data/old: one}}
      - edit: {metadata: {annotations: {opendatahub.io/managed: null}}}
        expect: {stored: {/metadata/annotations/nvidia.com~1last-applied-hash: released}, absent: [/data/old]}

  - name: The end of a freeze spoils Tekton's hash too, and no hash that the table of operators lacks
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {operator.tekton.dev/last-applied-hash: one, karpenter.sh/nodepool-hash: one}}, data: {a: one}}
    steps:
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - {by: operator, edit: {metadata: {annotations: {operator.tekton.dev/last-applied-hash: two}}, data: {a: two}}}
      - edit: {metadata: {annotations: {opendatahub.io/managed: null}}}
        expect: {stored: {/metadata/annotations/operator.tekton.dev~1last-applied-hash: released, /metadata/annotations/karpenter.sh~1nodepool-hash: one}}

  - name: An operator that takes one edit back casts no doubt on another
    settings: *settings
    stored: &two-keys {<<: *cm, data: {a: one, b: one}}
    steps:
      - edit: {data: {a: mine}}
      - {by: operator, edit: {data: {a: one}}}
      - edit: {data: {b: mine}}
      - {by: operator, edit: {data: {b: one}}}
      - {<<: *release, expect: {stored: {/data/a: one, /data/b: one}}}

  - name: A write that only fights an edit, and stamps the time or drops the revision, is stored as no change
    settings: *settings
    stored: {<<: *deployment, metadata: {annotations: {deployment.kubernetes.io/revision: "2", updated: "2026-01-02T03:04:05Z"}}, spec: {minReadySeconds: 1}}
    steps:
      - edit: {spec: {minReadySeconds: 5}}
      - by: operator
        edit: {metadata: {annotations: {deployment.kubernetes.io/revision: null, updated: "2026-01-02T03:04:06Z"}}, spec: {minReadySeconds: 1}}
        expect: {unchanged: true}

  - name: An editor of Argo CD's object is told what to set
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {argocd.argoproj.io/tracking-id: "app:/ConfigMap:apps/demo"}}}
    steps:
      - {<<: *raise, expect: {says: [IncludeMutationWebhook=true]}}

  - name: A changed annotation outlasts an operator that drops it at each reconcile
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {scheme: public}}}
    steps:
      - edit: {metadata: {annotations: {scheme: private}}}
      - &drops {by: operator, edit: {metadata: {annotations: {scheme: null}}}, expect: {stored: {/metadata/annotations/scheme: private}}}
      - *drops

  - name: A count that is the default can be kept by its name
    settings: *settings
    stored: {<<: *deployment, spec: {replicas: 1}}
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: spec/replicas}}}, expect: {keeps: [/spec/replicas]}}
      - {by: operator, replace: {<<: *deployment, spec: {replicas: 3}}, expect: {stored: {/spec/replicas: 1}}}

  - name: A changed variable lies dormant while the operator has dropped it
    settings: *settings
    stored: &with-mode {<<: *deployment, spec: {template: {spec: {containers: [{name: a, env: [{name: MODE, value: plain}]}]}}}}
    steps:
      - edit: {spec: {template: {spec: {containers: &debug [{name: a, env: [{name: MODE, value: debug}]}]}}}}
      - &no-mode
        by: operator
        replace: {<<: *deployment, spec: {template: {spec: {containers: [{name: a}]}}}}
        expect: {absent: [/spec/template/spec/containers/0/env], says: [lies dormant]}
      - {<<: *no-mode, expect: {unchanged: true}}
      - {by: operator, replace: *with-mode, expect: {stored: {/spec/template/spec/containers: *debug}}}

  - name: A release gives the flag that the operator ships now, also where that was once the editor's
    settings: *settings
    stored: {<<: *cm, data: {app: {args: [--v=2]}}}
    steps:
      - edit: {data: {app: {args: [--v=6, --debug]}}}
      - &six {by: operator, replace: {<<: *cm, data: {app: {args: [--v=6]}}}}
      - edit: {data: {app: {args: [--v=5, --debug]}}}
      - *six
      - {<<: *release, expect: {stored: {/data/app/args: [--v=6]}}}

  - name: A write that only fights a comment and stamps the time is stored as no change
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {updated: "2026-01-02T03:04:05Z"}}, data: {app.yaml: "a: 1\nb: 2\n"}}
    steps:
      - edit: {data: {app.yaml: "a: 1 # why\nb: 2\n"}}
      - by: operator
        edit: {metadata: {annotations: {updated: "2026-01-02T03:04:06Z"}}, data: {app.yaml: "a: 1\nb: 2\n"}}
        expect: {unchanged: true}

  - name: A write that only fights a pin and stamps the time is stored as no change
    settings: {configMaps: [{name: demo, pins: {level: debug}}]}
    stored: {<<: *cm, metadata: {annotations: {updated: "2026-01-02T03:04:05Z"}}, data: {level: debug}}
    steps:
      - by: operator
        edit: {metadata: {annotations: {updated: "2026-01-02T03:04:06Z"}}, data: {level: info}}
        expect: {unchanged: true}

  - name: A write that only fights a freeze and stamps the time is stored as no change
    settings: *settings
    stored: {<<: *v1, metadata: {annotations: {opendatahub.io/managed: "false", updated: "2026-01-02T03:04:05Z"}}}
    steps:
      - by: operator
        edit: {metadata: {annotations: {updated: "2026-01-02T03:04:06Z"}}, data: {app: {tag: 2}}}
        expect: {unchanged: true}

  - name: An addition that the operator has come to ship returns after its release
    settings: *settings
    stored: {<<: *cm, data: {app: {routes: [{name: api}]}}}
    steps:
      - edit: {data: {app: {routes: [{name: admin}]}}}
      - &both-routes {by: operator, replace: {<<: *cm, data: {app: {routes: [{name: api}, {name: admin}]}}}}
      - edit: {metadata: {annotations: {operator-guard/release: app/routes/name=admin}}}
      - {<<: *both-routes, expect: {stored: {/data/app/routes: [{name: admin}]}}}

  - name: Withheld lines of one name each get their own value back
    settings: *settings
    stored: {<<: *cm, data: {app.ini: "[a]\ntoken = one\n[b]\ntoken = two\n[c]\nsize = 1\n"}}
    steps:
      - edit: {data: {app.ini: "[a]\ntoken = mine\n[b]\n[c]\nsize = 1\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.ini: "[a]\ntoken = one\n[b]\ntoken = two\n[c]\nsize = 2\n"}}
        expect: {stored: {/data/app.ini: "[a]\ntoken = mine\n[b]\n[c]\nsize = 2\n"}, neverSays: [conflict]}

  - name: The defaults of an added container are no edits, also once the operator ships it
    settings: *settings
    stored: {<<: *deployment, spec: {template: {spec: {containers: [{name: a}]}}}}
    steps:
      - edit: {spec: {template: {spec: {containers: [{name: a}, {name: b, workingDir: /b, terminationMessagePolicy: File}]}}}}
      - by: operator
        replace: {<<: *deployment, spec: {template: {spec: {containers: [{name: a}, {name: b, terminationMessagePolicy: File}]}}}}
        expect: {keeps: [/spec/template/spec/containers/name=b/workingDir]}

  - name: The release of an edit that a hash-trusting operator has come to ship does not bring the old value back first
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {nvidia.com/last-applied-hash: one}}, data: {a: {hosts: [one]}}}
    steps:
      - edit: {data: {a: {hosts: [one, two]}}}
      - {by: operator, replace: {<<: *cm, metadata: {annotations: {nvidia.com/last-applied-hash: two}}, data: {a: {hosts: [one, two]}}}}
      - <<: *release
        expect: {stored: {/data/a/hosts: [one, two], /metadata/annotations/nvidia.com~1last-applied-hash: released}}

  - name: The older name of a Pod's account is an edit where it stands alone
    settings: *settings
    stored: &alias {<<: *deployment, spec: {template: {spec: {serviceAccount: shipped}}}}
    steps:
      - edit: {spec: {template: {spec: {serviceAccount: mine}}}}
      - {by: operator, replace: *alias, expect: {stored: {/spec/template/spec/serviceAccount: mine}}}

  - name: JSON that the operator has broken stays as it is, and a release does not delete its key
    settings: *settings
    stored: *v1
    steps:
      - *raise
      - {manager: helm, edit: {data: {app: '{"limit": 1 "tag": 2}'}}, expect: {stored: {/data/app/limit: 4}}}
      - {manager: helm, edit: {data: {app: '{"limit": 1 "tag": 2}'}}, expect: {unchanged: true}}
      - {<<: *release, expect: {stored: {/data/app: {limit: 1, tag: 1}}}}

  - name: A field that the editor adds to JSON stays after the one that it follows
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "schema: '{\"a\": 1, \"c\": 1}'\n"}}
    steps:
      - edit: {data: {app.yaml: "schema: '{\"a\": 1, \"b\": 1, \"c\": 1}'\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "schema: '{\"a\": 1, \"c\": 2}'\n"}}
        expect: {stored: {/data/app.yaml: "schema: \"{\\\"a\\\": 1, \\\"b\\\": 1, \\\"c\\\": 2}\"\n"}}

  - name: The operator's new comment arrives above a key that the editor has removed with her part of the comments
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "a: 1\n# Copy these.\n#\n# On or off.\nold: 1\nz: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "a: 1\n# Copy these.\n#\nz: 1\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "a: 1\n# Copy these out.\n#\n# On or off.\nold: 1\nz: 1\n"}}
        expect: {stored: {/data/app.yaml: "a: 1\n# Copy these out.\n#\nz: 1\n"}}

  - name: The braces around a whole file are the same ones, though every line in them has changed
    settings: *settings
    stored: {<<: *cm, data: {app.jsonc: "{\n  // old\n  \"x\": 1,\n  \"y\": 1\n}\n"}}
    steps:
      - edit: {data: {app.jsonc: "{\n  // old\n  \"x\": 2,\n  \"y\": 1\n}\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.jsonc: "{\n  // new\n  \"x\": 1,\n  \"y\": 2\n}\n"}}
        expect: {stored: {/data/app.jsonc: "{\n  // new\n  \"x\": 2,\n  \"y\": 2\n}\n"}}

  - name: The end of a freeze removes a key that Knative's operator has dropped meanwhile, and never names again
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"one","old":"one"}}'}}, data: {a: one, old: one}}
    steps:
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - by: operator
        manager: manifestival
        edit: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"one"}}'}}, data: {old: null}}
        expect: {stored: {/data/old: one}}
      - {edit: {metadata: {annotations: {opendatahub.io/managed: null}}}, expect: {absent: [/data/old]}}

  - name: An upgrade that carries an added key along leaves it certain, where its manifest lacks the key
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"one"}}'}}, data: {a: one}}
    steps:
      - edit: {data: {mine: added}}
      - by: operator
        manager: manifestival
        edit: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"two"}}'}}, data: {a: two}}
        expect: {record: [{path: /mine, value: added, operatorLacks: /mine}]}
      - {<<: *release, expect: {absent: [/data/mine]}}

  - name: An empty value beside a variable's source is no second source
    settings: *settings
    stored: {<<: *deployment, spec: {template: {spec: {containers: [{name: app, env: [{name: NS, valueFrom: &namespace {fieldRef: {fieldPath: metadata.namespace}}}, {name: LIMIT, value: "1"}]}]}}}}
    steps:
      - edit: {spec: {template: {spec: {containers: [{name: app, env: [{name: NS, valueFrom: *namespace}, {name: LIMIT, value: "4"}]}]}}}}
      - by: operator
        replace: {<<: *deployment, spec: {template: {spec: {containers: [{name: app, env: [{name: NS, value: "", valueFrom: *namespace}, {name: LIMIT, value: "1"}]}]}}}}
        expect: {stored: {/spec/template/spec/containers/0/env: [{name: NS, value: "", valueFrom: *namespace}, {name: LIMIT, value: "4"}]}}

  - name: An edit that a manifest has come to ship ends, and the next commit arrives
    settings: *settings
    stored: {<<: *cm, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"one"}}'}}, data: {a: one}}
    steps:
      - edit: {data: {a: mine}}
      - by: operator
        manager: argocd-controller
        edit: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"mine"}}'}}}
        expect: {keeps: [], says: ["no longer keeps /a: the manifest now has the same value"]}
      - by: operator
        manager: argocd-controller
        edit: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"two"}}'}}, data: {a: two}}
        expect: {stored: {/data/a: two}}
