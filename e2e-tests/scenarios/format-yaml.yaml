shared:
  - &settings {configMaps: [{name: demo, formats: {"*.yaml": yaml}}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &v1
    <<: *cm
    data:
      app.yaml: |
        # Release 1
        image: app:1
        log:
          level: info  # or debug
          color: off

        mode: 0600
  - &v2
    <<: *cm
    data:
      app.yaml: |
        # Release 2
        mode: 0600
        log:
            color: off
            level: 'warn'   # or error
        image: "app:2"
  - &debug
    edit:
      data:
        app.yaml: |
          # Release 1
          image: app:1
          log:
            level: debug  # or debug
            color: off

          mode: 0600
  - &merged |
    # Release 2
    mode: 0600
    log:
        color: off
        level: debug   # or error
    image: "app:2"
  - &upgrade {by: operator, replace: *v2}
  - &again {by: operator, replace: *v2, expect: {unchanged: true}}
  - &jobs
    <<: *cm
    data:
      app.yaml: |
        jobs:
        - job_name: a
          interval: 1m
        - job_name: b
          interval: 1m
        args: [--v=1, --port=80]
        hosts:
        - one
        - two
  - &aliased
    <<: *cm
    data:
      app.yaml: |
        base: &base
          retries: 1
        one:
          <<: *base
          image: app:1

scenarios:
  - name: records a field by its path, and splices it into the operator's next text
    settings: *settings
    stored: *v1
    steps:
      - <<: *debug
        expect:
          record: [{path: /app.yaml/log/level, value: debug, operatorValue: info}]
          says: [/app.yaml/log/level]
          neverSays: [debug]
      - <<: *upgrade
        expect:
          stored: {/data/app.yaml: *merged}
          record: [{path: /app.yaml/log/level, value: debug, operatorValue: warn, moved: true}]
      - *again

  - name: keeps the editor's spelling of a value
    settings: *settings
    stored: *v1
    steps:
      - edit:
          data:
            app.yaml: |
              # Release 1
              image: app:1
              log:
                level: info  # or debug
                color: "off"
                banner: |  # shown at start
                  Hello,
                    world
              mode: 0644
              version: 1.10
        expect:
          record:
            - {path: /app.yaml/log/banner, value: "Hello,\n  world\n", operatorLacks: /app.yaml/log/banner}
            - {path: /app.yaml/log/banner/~comment, value: [" # shown at start"], operatorValue: []}
            - {path: /app.yaml/log/color, value: "off", operatorValue: "!yaml off"}
            - {path: /app.yaml/mode, value: "!yaml 0644", operatorValue: "!yaml 0600"}
            - {path: /app.yaml/version, value: "!yaml 1.10", operatorLacks: /app.yaml/version}
      - <<: *upgrade
        expect:
          stored:
            /data/app.yaml: |
              # Release 2
              mode: 0644
              version: 1.10
              log:
                  color: "off"
                  banner: |  # shown at start
                    Hello,
                      world
                  level: 'warn'   # or error
              image: "app:2"
      - *again

  - name: spells a value from the record alone, once the text has lost it
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "mode: 0600\ncolor: off\n"}}
    steps:
      - edit: {data: {app.yaml: "mode: 0644\ncolor: 'off'\n"}}
      - bypass: {data: {app.yaml: "mode: 0600\ncolor: off\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "mode: 0600\ncolor: off\n"}}
        expect: {stored: {/data/app.yaml: "mode: 0644\ncolor: \"off\"\n"}}

  - name: keeps a removed field away, and the comments around it
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app.yaml: "# Release 1\nimage: app:1\nlog:\n  level: info # or debug\n  color: off\n"}}
        expect: {record: [{path: /app.yaml/mode, removed: true, operatorValue: "!yaml 0600"}]}
      - <<: *upgrade
        expect:
          stored:
            /data/app.yaml: |
              # Release 2
              log:
                  color: off
                  level: 'warn'   # or error
              image: "app:2"
      - *again

  - name: takes a change of layout alone for no edit
    settings: *settings
    stored: *v1
    steps:
      - edit:
          data: {app.yaml: "\uFEFF# Release 1\r\n{mode: 0600, 'image': \"app:1\", log: {color: off, level: info # or debug\r\n}}"}
        expect: {unpatched: true, keeps: []}
      - {<<: *upgrade, expect: {unpatched: true, silent: true}}

  - name: gives the same result for a text that was saved with CRLF, a mark and no final newline
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app.yaml: "\uFEFF# Release 1\r\nimage: app:1\r\nlog:\r\n  level:\tdebug\t# or debug \r\n  color: off\r\nmode: 0600"}}
        expect: {keeps: [/app.yaml/log/level]}
      - {<<: *upgrade, expect: {stored: {/data/app.yaml: *merged}}}

  - name: ends an override when the field is changed back, however it is spelled
    settings: *settings
    stored: *v1
    steps:
      - *debug
      - edit: {data: {app.yaml: "# Release 1\nimage: app:1\nlog:\n  level: 'info' # or debug\n  color: off\nmode: 0600\n"}}
        expect: {keeps: []}
      - {<<: *upgrade, expect: {unpatched: true}}

  - name: merges keyed lists, arguments and sets
    settings: *settings
    stored: *jobs
    steps:
      - edit:
          data:
            app.yaml: |
              jobs:
              - job_name: a
                interval: 5s
              - job_name: mine
                # Ours is slow.
                interval: 9m
              - job_name: b
                interval: 1m
              args: [--v=4, --port=80]
              hosts:
              - one
              - two
              - 'three'
        expect:
          keeps: [/app.yaml/args, /app.yaml/hosts, /app.yaml/jobs/job_name=a/interval, /app.yaml/jobs/job_name=mine/interval, /app.yaml/jobs/job_name=mine/interval/~comment, /app.yaml/jobs/job_name=mine/job_name]
      - &jobs-upgrade
        by: operator
        replace:
          <<: *cm
          data:
            app.yaml: |
              jobs:
                # The first job.
                - job_name: new
                - job_name: a
                  interval: 2m
                  timeout: 1s
                - job_name: b
              args: [--v=1, --port=81]
              hosts:
                - two
        expect:
          stored:
            /data/app.yaml: |
              jobs:
                # The first job.
                - job_name: new
                - job_name: a
                  interval: 5s
                  timeout: 1s
                - job_name: mine
                  # Ours is slow.
                  interval: 9m
                - job_name: b
              args: [--v=4, --port=81]
              hosts:
                - two
                - 'three'
      - {<<: *jobs-upgrade, expect: {unchanged: true}}

  - name: merges a text that is a list, by the field that listKeys gives
    settings: {configMaps: [{name: demo, formats: {app.yaml: yaml}, listKeys: {app.yaml: zone}}]}
    stored: {<<: *cm, data: {app.yaml: "- {zone: a, size: 1}\n- {zone: b, size: 1}\n"}}
    steps:
      - edit: {data: {app.yaml: "- {zone: a, size: 1}\n- {zone: b, size: 7}\n"}}
        expect: {keeps: [/app.yaml/zone=b/size]}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "- zone: b\n  size: 2\n- zone: c\n"}}
        expect: {stored: {/data/app.yaml: "- zone: b\n  size: 7\n- zone: c\n"}}

  - name: lets a followed field go back to the operator
    settings: {configMaps: [{name: demo, formats: {app.yaml: yaml}, follow: ["*/image"]}]}
    stored: *v1
    steps:
      - edit: {data: {app.yaml: "# Release 1\nimage: mine\nlog:\n  level: debug # or debug\n  color: off\nmode: 0600\n"}}
        expect: {keeps: [/app.yaml/log/level], says: [/app.yaml/image]}
      - {<<: *upgrade, expect: {stored: {/data/app.yaml: *merged}}}

  - name: keeps a hotfix until the operator's value changes
    settings: {configMaps: [{name: demo, formats: {app.yaml: yaml}, untilUpgrade: [app.yaml/log/level]}]}
    stored: *v1
    steps:
      - *debug
      - {by: operator, replace: *v1, expect: {unchanged: true}}
      - {<<: *upgrade, expect: {keeps: [], stored: {/data: {app.yaml: "# Release 2\nmode: 0600\nlog:\n    color: off\n    level: 'warn'   # or error\nimage: \"app:2\"\n"}}}}

  - name: writes pins so that no reader mistakes them
    settings:
      configMaps:
        - name: demo
          formats: {app.yaml: yaml}
          pins: {app.yaml/log/level: "no", app.yaml/log/color: true, app.yaml/mode: "!yaml 0644", app.yaml/tls: {hosts: ["a: b"], ratio: 1.0}}
    stored: *v1
    steps:
      - <<: *upgrade
        expect:
          stored:
            /data/app.yaml: |
              # Release 2
              mode: 0644
              log:
                  color: true
                  level: "no"   # or error
              image: "app:2"
              tls:
                  hosts:
                    - "a: b"
                  ratio: 1.0
      - *again
      - {audit: true, expect: {silent: true}}

  - name: keeps and releases a field by command
    settings: *settings
    stored: *v1
    steps:
      - *debug
      - edit: {metadata: {annotations: {operator-guard/keep: app.yaml/image}}}
        expect: {keeps: [/app.yaml/image, /app.yaml/log/level]}
      - <<: *upgrade
        expect: {stored: {/data/app.yaml: "# Release 2\nmode: 0600\nlog:\n    color: off\n    level: debug   # or error\nimage: app:1\n"}}
      - edit: {metadata: {annotations: {operator-guard/release: app.yaml/log/level}}}
        expect:
          keeps: [/app.yaml/image]
          stored: {/data/app.yaml: "# Release 2\nmode: 0600\nlog:\n    color: off\n    level: warn   # or error\nimage: app:1\n"}

  - name: denies an edit that breaks the text, and names the place but not the text
    settings: *settings
    stored: *v1
    steps:
      - edit: {data: {app.yaml: "image: app:1\nlog:\n\tlevel: secret\n"}}
        expect: {denied: 400, says: [app.yaml, line 3], neverSays: [secret]}
      - edit: {data: {app.yaml: "secret: 1\nsecret: 2\n"}}
        expect: {denied: 400, says: [line 2, repeated], neverSays: [secret]}
      - edit: {data: {app.yaml: "image:app:1\n"}}
        expect: {denied: 400}

  - name: never denies the operator a broken text, and keeps the stored one while it has edits
    settings: *settings
    stored: *v1
    steps:
      - *debug
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "log: [\n"}}
        expect: {stored: {/data/app.yaml: "# Release 1\nimage: app:1\nlog:\n  level: debug  # or debug\n  color: off\n\nmode: 0600\n"}, says: [/app.yaml]}
      - {<<: *upgrade, expect: {stored: {/data/app.yaml: *merged}}}

  - name: does not let a block scalar swallow the lines below a removed field
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "b: 1\nc: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "c: 1\n"}}
      - &swallowing
        by: operator
        replace: {<<: *cm, data: {app.yaml: "a: |\n  x\nb:\n  # Empty for now.\nc: 2\n"}}
        expect: {stored: {/data/app.yaml: "a: |\n  x\n#\n  # Empty for now.\nc: 2\n"}}
      - {<<: *swallowing, expect: {unchanged: true}}

  - name: merges a text with aliases and merge keys as lines
    settings: *settings
    stored: *aliased
    steps:
      - edit: {data: {app.yaml: "base: &base\n  retries: 5\none:\n  <<: *base\n  image: app:1\n"}}
        expect: {keeps: [/app.yaml], says: [line 2]}
      - &aliased-upgrade
        by: operator
        replace: {<<: *cm, data: {app.yaml: "base: &base\n  retries: 1\none:\n  <<: *base\n  image: app:2\n"}}
        expect: {stored: {/data/app.yaml: "base: &base\n  retries: 5\none:\n  <<: *base\n  image: app:2\n"}}
      - {<<: *aliased-upgrade, expect: {unchanged: true}}
      - edit: {data: {app.yaml: "base: &base\n  retries: 5\none:\n  <<: *gone\n"}}
        expect: {denied: 400, says: [line 4]}

  - name: merges each of several documents
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "a: 1\n---\nb: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "a: 2\n---\nb: 1\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "a: 1\n---\nb: 2\n"}}
        expect: {stored: {/data/app.yaml: "a: 2\n---\nb: 2\n"}}

  - name: stores no merge of lines that does not parse
    settings: *settings
    stored: *aliased
    steps:
      - edit: {data: {app.yaml: &with-alias "base: &base\n  retries: 1\none:\n  <<: *base\n  image: app:1\ntwo: *base\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "base: &common\n  retries: 1\none:\n  <<: *common\n  image: app:1\n"}}
        expect: {stored: {/data/app.yaml: *with-alias}, says: ["unmerged"]}

  - name: keeps an edited field when the operator's text gains an alias, and loses it again
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "level: info\nsize: 1\na: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "level: debug\nsize: 1\na: 1\n"}}
      - &gains-alias
        by: operator
        replace: {<<: *cm, data: {app.yaml: "level: info\nsize: 1\na: &a 2\nb: *a\n"}}
        expect: {stored: {/data/app.yaml: "level: debug\nsize: 1\na: &a 2\nb: *a\n"}}
      - {<<: *gains-alias, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "level: info\nsize: 2\n"}}
        expect: {stored: {/data/app.yaml: "level: debug\nsize: 2\n"}}

  - name: merges an override that was recorded whole, once its key has a format
    settings: {configMaps: [{name: demo, formats: {app.yaml: whole}}]}
    stored: *v1
    steps:
      - {<<: *debug, expect: {keeps: [/app.yaml]}}
      - <<: *upgrade
        settings: *settings
        expect: {stored: {/data/app.yaml: *merged}, keeps: [/app.yaml/log/level]}
      - *again

  - name: keeps the edits in a key whose format becomes whole
    settings: *settings
    stored: *v1
    steps:
      - *debug
      - <<: *upgrade
        settings: {configMaps: [{name: demo, formats: {app.yaml: whole}}]}
        expect: {stored: {/data/app.yaml: "# Release 1\nimage: app:1\nlog:\n  level: debug  # or debug\n  color: off\n\nmode: 0600\n"}}

  - name: lets the longest glob choose the format
    settings: {configMaps: [{name: demo, formats: {"*.yaml": yaml, app.yaml: whole}}]}
    stored: {<<: *cm, data: {app.yaml: "a: 1\nb: 1\n", other.yaml: "a: 1\nb: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "a: 2\nb: 1\n", other.yaml: "a: 2\nb: 1\n"}}
        expect: {keeps: [/app.yaml, /other.yaml/a]}

  - name: keeps added keys in the editor's order, and a key that is a number as one
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "ports:\n  80: web\n"}}
    steps:
      - edit: {data: {app.yaml: "ports:\n  80: web\n  9000: z\n  443: tls\nzeta:\n  z: 1\n  a: 2\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "ports:\n  80: www\n"}}
        expect: {stored: {/data/app.yaml: "ports:\n  80: www\n  9000: z\n  443: tls\nzeta:\n  z: 1\n  a: 2\n"}}

  - name: keeps what an editor writes into a text that held only comments
    settings: *settings
    stored: {<<: *cm, data: {app.yaml: "# Nothing yet.\n"}}
    steps:
      - edit: {data: {app.yaml: "# Nothing yet.\nmine: 1\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "# Nothing yet.\n"}}
        expect: {unchanged: true}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "theirs: 1\n"}}
        expect: {stored: {/data/app.yaml: "mine: 1\ntheirs: 1\n"}}

  - name: keeps an added mapping that the editor fills and empties again
    settings: *settings
    stored: &plain {<<: *cm, data: {app.yaml: "a: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "a: 1\nmine: {}\n"}}
      - edit: {data: {app.yaml: "a: 1\nmine: {b: 1}\n"}}
      - edit: {data: {app.yaml: "a: 1\nmine: {}\n"}}
      - {by: operator, replace: *plain, expect: {stored: {/data/app.yaml: "a: 1\nmine: {}\n"}}}

  - name: keeps an added list that the editor empties
    settings: *settings
    stored: *plain
    steps:
      - edit: {data: {app.yaml: "a: 1\nmine: [{b: 1}, {b: 2}]\n"}}
      - edit: {data: {app.yaml: "a: 1\nmine: []\n"}}
      - {by: operator, replace: *plain, expect: {stored: {/data/app.yaml: "a: 1\nmine: []\n"}}}

  - name: keeps an addition in its own document when the operator moves the documents
    settings: &named {configMaps: [{name: demo}]}
    stored: &stages {<<: *cm, data: {app.yaml: "env: dev\nreplicas: 1\nlog: info\n---\nenv: prod\nreplicas: 3\nlog: info\n"}}
    steps:
      - &debug-dev
        edit: {data: {app.yaml: "env: dev\nreplicas: 1\nlog: info\ndebug: true\n---\nenv: prod\nreplicas: 3\nlog: info\n"}}
      - &swapped
        by: operator
        replace: {<<: *cm, data: {app.yaml: "env: prod\nreplicas: 3\nlog: info\n---\nenv: dev\nreplicas: 1\nlog: info\n"}}
        expect: {stored: {/data/app.yaml: "env: prod\nreplicas: 3\nlog: info\n---\nenv: dev\nreplicas: 1\nlog: info\ndebug: true\n"}}
      - {<<: *swapped, expect: {unchanged: true}}

  - name: gives no other document the addition to one that the operator drops
    settings: *named
    stored: *stages
    steps:
      - *debug-dev
      - &only-prod
        by: operator
        replace: {<<: *cm, data: {app.yaml: "env: prod\nreplicas: 3\nlog: info\n"}}
        expect: {stored: {/data/app.yaml: "env: prod\nreplicas: 3\nlog: info\n"}, says: [/app.yaml]}
      - {<<: *only-prod, expect: {unchanged: true}}

  - name: pairs documents by their kind and name
    settings: *named
    stored:
      <<: *cm
      data: {app.yaml: "kind: A\nmetadata: {name: x}\nsize: 1\n---\nkind: B\nmetadata: {name: x}\nsize: 1\n"}
    steps:
      - edit: {data: {app.yaml: "kind: A\nmetadata: {name: x}\nsize: 1\n---\nkind: B\nmetadata: {name: x}\nsize: 7\n"}}
      - by: operator
        replace:
          <<: *cm
          data: {app.yaml: "---\nkind: B\nmetadata: {name: z}\nsize: 1\n---\nkind: B\nmetadata: {name: x}\nsize: 1\nnew: 1\n"}
        expect:
          stored: {/data/app.yaml: "---\nkind: B\nmetadata: {name: z}\nsize: 1\n---\nkind: B\nmetadata: {name: x}\nsize: 7\nnew: 1\n"}

  - name: keeps an edit while a text gains a second document and loses it again
    settings: *named
    stored: &one-document {<<: *cm, data: {app.yaml: "name: a\nsize: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "name: a\nsize: 7 # why\n"}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "name: b\nsize: 1\n---\nname: a\nsize: 1\n"}}
        expect: {stored: {/data/app.yaml: "name: b\nsize: 1\n---\nname: a\nsize: 7 # why\n"}}
      - {by: operator, replace: *one-document, expect: {stored: {/data/app.yaml: "name: a\nsize: 7 # why\n"}}}

  - name: keeps a document that the editor adds to a text of one
    settings: *named
    stored: *one-document
    steps:
      - edit: {data: {app.yaml: "name: a\nsize: 1\n---\n# Ours.\nname: mine\n"}}
      - &larger
        by: operator
        replace: {<<: *cm, data: {app.yaml: "name: a\nsize: 2\n"}}
        expect: {stored: {/data/app.yaml: "name: a\nsize: 2\n---\n# Ours.\nname: mine\n"}}
      - {<<: *larger, expect: {unchanged: true}}

  - name: keeps a commented edit on the item that listKeys names
    settings: {configMaps: [{name: demo, listKeys: {app.yaml/links: zone}}]}
    stored: {<<: *cm, data: {app.yaml: "links:\n- zone: a\n  timeout: 30\n- zone: b\n  timeout: 30\n"}}
    steps:
      - edit: {data: {app.yaml: "links:\n- zone: a\n  timeout: 90 # slow link\n- zone: b\n  timeout: 30\n"}}
      - &links
        by: operator
        replace: {<<: *cm, data: {app.yaml: "links:\n- zone: c\n  timeout: 30\n- zone: b\n  timeout: 30\n- zone: a\n  timeout: 30\n"}}
        expect:
          stored: {/data/app.yaml: "links:\n- zone: c\n  timeout: 30\n- zone: b\n  timeout: 30\n- zone: a\n  timeout: 90 # slow link\n"}
      - {<<: *links, expect: {unchanged: true}}

  - name: ends a commented hotfix at the upgrade, and its comment with it
    settings: {configMaps: [{name: demo, untilUpgrade: ["*/image"]}]}
    stored: &first-image {<<: *cm, data: {app.yaml: "image: app:1\nport: 80\n"}}
    steps:
      - edit: {data: {app.yaml: "image: app:fix # why\nport: 80\n"}}
      - {by: operator, replace: *first-image, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "image: app:2\nport: 80\n"}}
        expect: {keeps: [], stored: {/data/app.yaml: "image: app:2\nport: 80\n"}}

  - name: keeps a setting that the editor comments out, as a comment
    settings: *named
    stored: {<<: *cm, data: {app.yaml: "log:\n  level: info\n  file: a\nport: 80\n"}}
    steps:
      - edit: {data: {app.yaml: "log:\n  level: info\n  # file: a\nport: 80\n"}}
      - &next-port
        by: operator
        replace: {<<: *cm, data: {app.yaml: "log:\n  level: info\n  file: a\nport: 81\n"}}
        expect: {stored: {/data/app.yaml: "log:\n  level: info\n  # file: a\nport: 81\n"}}
      - {<<: *next-port, expect: {unchanged: true}}

  - name: keeps a setting that the editor uncomments, without its comment
    settings: *named
    stored: {<<: *cm, data: {app.yaml: "log: {}\n  # level: debug\nport: 80\n"}}
    steps:
      - edit: {data: {app.yaml: "log:\n  level: debug\nport: 80\n"}}
      - &still-commented
        by: operator
        replace: {<<: *cm, data: {app.yaml: "log: {}\n  # level: debug\nport: 81\n"}}
        expect: {stored: {/data/app.yaml: "log:\n  level: debug\nport: 81\n"}}
      - {<<: *still-commented, expect: {unchanged: true}}

  - name: keeps the editor's comments in their order among the operator's
    settings: *named
    stored: {<<: *cm, data: {app.yaml: "# Licence.\na: 1\n# One.\n# Two.\nb: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "# Licence.\n# Ours.\na: 1\n# First.\n#\n# One.\n# Two!\nb: 1\n"}}
      - &among
        by: operator
        replace: {<<: *cm, data: {app.yaml: "# Licence.\na: 2\n# One.\n# Two.\nb: 1\n"}}
        expect: {stored: {/data/app.yaml: "# Licence.\n# Ours.\na: 2\n# First.\n#\n# One.\n# Two!\nb: 1\n"}}
      - {<<: *among, expect: {unchanged: true}}

  - name: keeps a word that the editor changes in each example, when the operator adds an example that has it
    settings: *named
    stored: {<<: *cm, data: {app.yaml: "# - id: a\n#   old: 1\n#   end: 1\n# - id: b\n#   old: 1\n#   end: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "# - id: a\n#   new: 1\n#   end: 1\n# - id: b\n#   new: 1\n#   end: 1\n"}}
      - by: operator
        replace:
          <<: *cm
          data:
            app.yaml: "# - id: a\n#   old: 1\n#   end: 1\n# - id: b\n#   old: 1\n#   end: 1\n# - id: c\n#   new: 1\n#   end: 1\n"
        expect:
          stored:
            /data/app.yaml: "# - id: a\n#   new: 1\n#   end: 1\n# - id: b\n#   new: 1\n#   end: 1\n# - id: c\n#   new: 1\n#   end: 1\n"

  - name: keeps the comments with a block that the editor moves to another level
    settings: *named
    stored: &nested {<<: *cm, data: {app.yaml: "pool:\n  size: 1\n  # Names.\n  names:\n    # Usual.\n    a: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "pool:\n  size: 1\n# Names.\nnames:\n  # Usual.\n  a: 1\n"}}
      - {by: operator, replace: *nested, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "pool:\n  size: 2\n  # Names.\n  names:\n    # Usual.\n    a: 1\n"}}
        expect: {stored: {/data/app.yaml: "pool:\n  size: 2\n# Names.\nnames:\n  # Usual.\n  a: 1\n"}}
      - edit: {metadata: {annotations: {operator-guard/release: app.yaml}}}
        expect: {keeps: []}

  - name: fills a key that is shipped as an empty mapping, or empty
    settings: *named
    stored: &unfilled {<<: *cm, data: {a.yaml: "{}", b.yaml: "{}\n", c.yml: ""}}
    steps:
      - edit: {data: {a.yaml: &filled "log:\n  level: debug\n", b.yaml: *filled, c.yml: *filled}}
      - {by: operator, replace: *unfilled, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *cm, data: {a.yaml: &shipped "log:\n  file: a\n", b.yaml: *shipped, c.yml: *shipped}}
        expect: {stored: {/data: {a.yaml: &both "log:\n  level: debug\n  file: a\n", b.yaml: *both, c.yml: *both}}}

  - name: keeps the fields away that the editor removed by writing an empty mapping
    settings: *named
    stored: *first-image
    steps:
      - edit: {data: {app.yaml: "{}\n"}}
      - {by: operator, replace: *first-image, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "image: app:1\nport: 80\nnew: 1\n"}}
        expect: {stored: {/data/app.yaml: "new: 1\n"}}
      - {by: operator, replace: *first-image, expect: {stored: {/data/app.yaml: "{}\n"}}}

  - name: keeps a comment away that the editor removed, and lets the operator's next one in
    settings: *named
    stored: &remarked {<<: *cm, data: {app.yaml: "a: 1 # Old.\nb: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "a: 1\nb: 1\n"}}
        expect: {record: [{path: /app.yaml/a/~comment, value: [], operatorValue: [" # Old."]}]}
      - {by: operator, replace: *remarked, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "a: 1 # New.\nb: 2\n"}}
        expect: {stored: {/data/app.yaml: "a: 1 # New.\nb: 2\n"}}

  - name: removes a comment again that came back while the policy was down
    settings: *named
    stored: *remarked
    steps:
      - edit: {data: {app.yaml: "a: 1\nb: 1 # Ours.\n"}}
      - bypass: {data: {app.yaml: "a: 1 # Old.\nb: 1\n"}}
      - {by: operator, replace: *remarked, expect: {stored: {/data/app.yaml: "a: 1\nb: 1 # Ours.\n"}}}

  - name: imports the removal of a comment, and the addition of one
    settings: *named
    stored: *remarked
    steps:
      - edit:
          metadata:
            annotations:
              operator-guard/import: >-
                {"version": 4, "overrides": [{"path": "/app.yaml/a/~comment", "value": [], "operatorValue": [" # Old."]},
                {"path": "/app.yaml/b/~comment", "value": ["# One.", "# Two."], "operatorValue": []}]}
        expect: {stored: {/data/app.yaml: &imported "a: 1\n# One.\n# Two.\nb: 1\n"}}
      - {by: operator, replace: *remarked, expect: {stored: {/data/app.yaml: *imported}}}

  - name: adds no comment twice when the operator sends back what it read
    settings: *named
    stored: {<<: *cm, data: {app.yaml: "a: 1\nl:\n- x\n- w\n"}}
    steps:
      - edit: {data: {app.yaml: "# Ours.\na: 1 # Why.\nl:\n- x\n#\n# Slow.\n#\n- w\n# End.\n"}}
      - by: operator
        edit: {data: {app.yaml: &echoed "# Ours.\na: 2 # Why.\nl:\n- x\n#\n# Slow.\n#\n- w\n# End.\n"}}
        expect: {stored: {/data/app.yaml: *echoed}}
      - by: operator
        replace: {<<: *cm, data: {app.yaml: "a: 2\nl:\n- v\n- x\n- w\n"}}
        expect: {stored: {/data/app.yaml: "# Ours.\na: 2 # Why.\nl:\n- v\n- x\n#\n# Slow.\n#\n- w\n# End.\n"}}
      - edit: {metadata: {annotations: {operator-guard/release: app.yaml}}}
        expect: {keeps: [], stored: {/data/app.yaml: "a: 2\nl:\n- v\n- x\n- w\n"}}
