shared:
  - &named {configMaps: [{name: demo}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &chart {apiVersion: helm.cattle.io/v1, kind: HelmChart}
  - &chart-guard {<<: *chart, name: demo}
  - &pod {apiVersion: v1, kind: Pod}

scenarios:
  - name: YAML, a JSON list and a text are merged with no setting but a name
    settings: *named
    stored: {<<: *cm, data: {yaml: "limit: 1\nimage: a\n", list: '[{"name":"a","limit":1,"image":"a"}]', text: "limit 1;\nimage a;\n"}}
    steps:
      - edit: {data: {yaml: "limit: 2\nimage: a\n", list: '[{"name":"a","limit":2,"image":"a"}]', text: "limit 2;\nimage a;\n"}}
        expect: {keeps: [/list/name=a/limit, /text, /yaml/limit]}
      - by: operator
        replace: {<<: *cm, data: {yaml: "limit: 1\nimage: b\n", list: '[{"name":"a","limit":1,"image":"b"}]', text: "limit 1;\nimage b;\n"}}
        expect: {stored: {/data: {yaml: "limit: 2\nimage: b\n", list: '[{"name":"a","limit":2,"image":"b"}]', text: "limit 2;\nimage b;\n"}}}

  - name: PEM and a value of one line are never mixed from two versions
    settings: *named
    stored: {<<: *cm, data: {pem: "-----BEGIN X-----\naaaa\nbbbb\n-----END X-----\n", line: a b}}
    steps:
      - edit: {data: &mine {pem: "-----BEGIN X-----\nmine\nbbbb\n-----END X-----\n", line: mine b}}
      - by: operator
        replace: {<<: *cm, data: {pem: "-----BEGIN X-----\naaaa\ncccc\n-----END X-----\n", line: a b c}}
        expect: {stored: {/data: *mine}, says: ["new value from the operator under the edit at /line, /pem"]}

  - name: An edit that breaks recognised YAML is allowed and merged as lines, and a first line of comment stays first
    settings: *named
    stored: {<<: *cm, data: {broken: "a: 1\nb: 1\nc: 1\n", commented: "a: 1\nb: 1\nc: 1\n"}}
    steps:
      - edit: {data: {broken: "a: 1: 2\nb: 1\nc: 1\n", commented: "#cloud-config\na: 1\nb: 1\nc: 1\n"}}
        expect: {keeps: [/broken, /commented/~comment]}
      - by: operator
        replace: {<<: *cm, data: {broken: "a: 1\nb: 1\nc: 2\n", commented: "a: 1\nb: 1\nc: 2\n"}}
        expect: {stored: {/data: {broken: "a: 1: 2\nb: 1\nc: 2\n", commented: "#cloud-config\na: 1\nb: 1\nc: 2\n"}}}

  - name: YAML in a custom resource's string takes upgrades, unless its format is whole
    settings: {objects: [{<<: *chart-guard, formats: {spec/signed: whole}}]}
    stored: {<<: *chart, spec: {valuesContent: &first "limit: 1\nimage: a\n", signed: *first}}
    steps:
      - edit: {spec: {valuesContent: &edited "limit: 2\nimage: a\n", signed: *edited}}
      - by: operator
        replace: {<<: *chart, spec: {valuesContent: &next "limit: 1\nimage: b\n", signed: *next}}
        expect:
          stored: {/spec: {valuesContent: "limit: 2\nimage: b\n", signed: *edited}}
          says: [under the edit at /spec/signed.]

  - name: A script in args takes upgrades
    settings: {objects: [{<<: *pod, name: demo}]}
    stored: {<<: *pod, spec: {containers: [{name: main, args: [-c, "sleep 1\ncd /srv\nexec app-1\n"]}]}}
    steps:
      - edit: {spec: {containers: [{name: main, args: [-c, "sleep 9\ncd /srv\nexec app-1\n"]}]}}
      - by: operator
        replace: {<<: *pod, spec: {containers: [{name: main, args: [-c, "sleep 1\ncd /srv\nexec app-2\n"]}]}}
        expect: {stored: {/spec/containers/0/args: [-c, "sleep 9\ncd /srv\nexec app-2\n"]}}

  - name: An off that the operator sends back as false ends no hotfix, and is not the operator's value
    settings: {configMaps: [{name: demo, untilUpgrade: [config/tls]}]}
    stored: {<<: *cm, data: {config: "tls: true\nport: 1\n"}}
    steps:
      - edit: {data: {config: "tls: off\nport: 1\n"}}
      - by: operator
        edit: {data: {config: "port: 1\ntls: false\n"}}
        expect: {keeps: [/config/tls], neverSays: [no longer keeps], stored: {/data/config: "tls: off\nport: 1\n"}}
      - by: operator
        replace: {<<: *cm, data: {config: "tls: true\nport: 1\n"}}
        expect: {stored: {/data/config: "tls: off\nport: 1\n"}}

  - name: An operator's text that is no YAML, though the settings say so, is merged as lines
    settings: {configMaps: [{name: demo, formats: {"*": yaml}}]}
    stored: {<<: *cm, data: {tab: "a:\n\tb: 1\n\tc: 1\n", space: "a:\u00a01\nb:\u00a01\n"}}
    steps:
      - edit: {data: {tab: "a:\n\tb: 2\n\tc: 1\n", space: "a:\u00a02\nb:\u00a01\n"}}
        expect: {says: ["/space (line 1)", "/tab (line 2)"]}
      - by: operator
        replace: {<<: *cm, data: {tab: "a:\n\tb: 1\n\tc: 3\n", space: "a:\u00a01\nb:\u00a03\n"}}
        expect: {stored: {/data: {tab: "a:\n\tb: 2\n\tc: 3\n", space: "a:\u00a02\nb:\u00a03\n"}}}

  - name: A property list, JSON with comments, HOCON and Python are lines, though a YAML parser takes them
    settings: *named
    stored:
      <<: *cm
      data:
        plist: "{\n  Workers = 1;\n  Alarms = NO;\n}\n"
        jsonc: "{\n  // The pool.\n  \"workers\": 1,\n  \"alarms\": false\n}\n"
        commas: "{\n  \"workers\": 1,\n  \"alarms\": false,\n}\n"
        app.conf: "pool: {\n  workers = 1\n  alarms = off\n}\n"
        hook: "def pool():\n    workers = 1\n    alarms = False\n"
    steps:
      - edit:
          data:
            plist: "{\n  Workers = 9;\n  Alarms = NO;\n}\n"
            jsonc: "{\n  // The pool.\n  \"workers\": 9,\n  \"alarms\": false\n}\n"
            commas: "{\n  \"workers\": 9,\n  \"alarms\": false,\n}\n"
            app.conf: "pool: {\n  workers = 9\n  alarms = off\n}\n"
            hook: "def pool():\n    workers = 9\n    alarms = False\n"
        expect: {keeps: [/app.conf, /commas, /hook, /jsonc, /plist]}
      - &alarms
        by: operator
        replace:
          <<: *cm
          data:
            plist: "{\n  Workers = 1;\n  Alarms = YES;\n}\n"
            jsonc: "{\n  // The pool.\n  \"workers\": 1,\n  \"alarms\": true\n}\n"
            commas: "{\n  \"workers\": 1,\n  \"alarms\": true,\n}\n"
            app.conf: "pool: {\n  workers = 1\n  alarms = on\n}\n"
            hook: "def pool():\n    workers = 1\n    alarms = True\n"
        expect:
          stored:
            /data:
              plist: "{\n  Workers = 9;\n  Alarms = YES;\n}\n"
              jsonc: "{\n  // The pool.\n  \"workers\": 9,\n  \"alarms\": true\n}\n"
              commas: "{\n  \"workers\": 9,\n  \"alarms\": true,\n}\n"
              app.conf: "pool: {\n  workers = 9\n  alarms = on\n}\n"
              hook: "def pool():\n    workers = 9\n    alarms = True\n"
      - {<<: *alarms, expect: {unchanged: true}}

  - name: A key's name settles its format, unless it ends in conf, as kube-proxy's YAML does
    settings: *named
    stored: {<<: *cm, data: {a.properties: &pairs "a: 1\nb: 1\n", config.conf: *pairs, a.yaml: "a b: 1\n"}}
    steps:
      - edit: {data: {a.properties: &other-pairs "a: 2\nb: 1\n", config.conf: *other-pairs, a.yaml: "a b: 2\n"}}
        expect: {keeps: [/a.properties, /a.yaml/a b, /config.conf/a]}
