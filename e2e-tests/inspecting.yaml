# Histories whose records the programs in contrib/ read. What a last step expects must also hold when
# its object is created afresh under the pins that pins.jq makes.
scenarios:
  - name: A ConfigMap with an edit of each kind
    settings: {configMaps: [{name: demo, formats: {conf: lines, app.yaml: yaml}}]}
    stored:
      apiVersion: v1
      kind: ConfigMap
      data:
        conf: "cache 30\n"
        app.yaml: "mode: 0600\n"
        config: {steady: 1, moved: 1, gone: 1, tags: [a], jobs: [{name: a, every: 1}, {name: b, every: 1}]}
    steps:
      - edit:
          data:
            conf: "cache 120\n"
            app.yaml: "mode: 0644\n"
            added: {a: 1}
            config:
              steady: 2
              moved: 2
              gone: null
              cn=admins: {role: 2}
              "odd\t#\"name": "x: y\u0085\u2028 z"
              tags: [a, b]
              jobs: [{name: a, every: 2}, {name: b, every: 2}, {name: mine, every: 2}]
      - by: operator
        replace:
          apiVersion: v1
          kind: ConfigMap
          data:
            conf: "cache 60\n"
            app.yaml: "mode: 0600\n"
            config: {steady: 1, moved: 3, gone: 1, tags: [a], jobs: [{name: a, every: 1}]}
        expect:
          stored:
            /data/conf: "cache 120\n"
            /data/app.yaml: "mode: 0644\n"
            /data/config/steady: 2
            /data/config/cn=admins/role: 2
            /data/config/moved: 2
            "/data/config/odd\t#\"name": "x: y\u0085\u2028 z"
            /data/config/jobs/name=a/every: 2

  - name: A Deployment with a changed and an added variable
    settings: {objects: [{apiVersion: apps/v1, kind: Deployment, name: demo}]}
    stored: &deployment
      apiVersion: apps/v1
      kind: Deployment
      spec: {minReadySeconds: 1, template: {spec: {containers: [{name: app, env: [{name: A, value: "1"}]}]}}}
    steps:
      - by: bob
        edit:
          spec:
            minReadySeconds: 5
            template: {spec: {containers: [{name: app, env: [{name: A, value: "2"}, {name: B, value: "2"}]}]}}
      - by: operator
        replace: *deployment
        expect:
          stored:
            /spec/minReadySeconds: 5
            /spec/template/spec/containers/name=app/env: [{name: A, value: "2"}, {name: B, value: "2"}]
