# The `formats` setting, and each format but `yaml`.
shared:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: demo}}
  - &lines {configMaps: [{name: demo, formats: {conf: lines}}]}
  - &named {configMaps: [{name: demo}]}
  - &shipped {<<: *map, data: {conf: "errors\ncache 30\nloop\n"}}
  - &edit {edit: {data: {conf: "errors\ncache 120\nloop\n"}}, expect: {keeps: [/conf]}}
  - &upgrade
    by: operator
    replace: {<<: *map, data: {conf: "errors\nready\ncache 30\nreload\n"}}
    expect: {stored: {/data/conf: "errors\nready\ncache 120\nreload\n"}, neverSays: [conflict]}
  - &repeat {<<: *upgrade, expect: {unchanged: true}}

scenarios:
  - name: Changes to neighbouring lines do not conflict
    settings: *lines
    stored: *shipped
    steps:
      - edit: {data: {conf: "errors\ncache 120\nloop\n"}}
        expect:
          says: [now keeps /conf, line 2]
          neverSays: [cache, whole]
          record: [{path: /conf, value: "errors\ncache 120\nloop\n", operatorValue: "errors\ncache 30\nloop\n", by: alice}]
      - *upgrade
      - *repeat
      - audit: true

  - name: Where both insert at one place both runs stay, and the same run stays once
    settings: *lines
    stored: *shipped
    steps:
      - edit: {data: {conf: "errors\nlog\nmine\ncache 30\nloop\nlast\n"}}
      - by: operator
        replace: {<<: *map, data: {conf: "last\nerrors\ntheirs\ncache 30\nloop\n"}}
        expect: {stored: {/data/conf: "errors\nlog\nmine\ntheirs\ncache 30\nloop\nlast\n"}, neverSays: [conflict]}

  - name: A directive that both add to one block is stored once, as a conflict
    settings: *named
    stored: {<<: *map, data: {nginx.conf: "server {\n  listen 80;\n  gzip off;\n}\n"}}
    steps:
      - edit: {data: {nginx.conf: "server {\n  listen 80;\n  gzip off;\n  client_max_body_size 50m;\n}\n"}}
      - &ships-directive
        by: operator
        replace: {<<: *map, data: {nginx.conf: "server {\n  client_max_body_size 8m;\n  listen 80;\n  gzip on;\n}\n"}}
        expect:
          stored: {/data/nginx.conf: "server {\n  listen 80;\n  gzip on;\n  client_max_body_size 50m;\n}\n"}
          says: [conflict, line 4]
      - {<<: *ships-directive, expect: {unchanged: true}}

  - name: A removed element does not return with another value
    settings: *named
    stored: {<<: *map, data: {app.xml: "<app>\n  <debug>on</debug>\n  <port>80</port>\n</app>\n"}}
    steps:
      - edit: {data: {app.xml: "<app>\n  <port>80</port>\n</app>\n"}}
      - by: operator
        replace: {<<: *map, data: {app.xml: "<app>\n  <debug>all</debug>\n  <port>81</port>\n</app>\n"}}
        expect: {stored: {/data/app.xml: "<app>\n  <port>81</port>\n</app>\n"}, says: [conflict]}

  - name: A script gets no empty if where the operator wraps a line that the editor removed
    settings: *named
    stored: {<<: *map, data: {run.sh: "prepare\nwipe /data\nserve\n"}}
    steps:
      - edit: {data: {run.sh: &unwiped "prepare\nserve\n"}}
      - &wraps
        by: operator
        replace: {<<: *map, data: {run.sh: "prepare\nif test -d /data; then\n  wipe /data\nfi\nserve\n"}}
        expect: {stored: {/data/run.sh: *unwiped}, says: [conflict]}
      - {<<: *wraps, expect: {unchanged: true}}

  - name: JSON with comments takes a last member from each side
    settings: *named
    stored: {<<: *map, data: {settings.json: "{\n  // Seconds\n  \"wait\": 1\n}\n"}}
    steps:
      - edit: {data: {settings.json: "{\n  // Seconds\n  \"wait\": 1,\n  \"mine\": true // why\n}\n"}}
      - by: operator
        replace: {<<: *map, data: {settings.json: "{\n  // Seconds\n  \"wait\": 2,\n  \"theirs\": true\n}\n"}}
        expect:
          stored: {/data/settings.json: "{\n  // Seconds\n  \"wait\": 2,\n  \"mine\": true, // why\n  \"theirs\": true\n}\n"}
          neverSays: [conflict]

  - name: A key that the editor explains in a comment stays in its paragraph
    settings: *named
    stored: {<<: *map, data: {_example: "# First\n#\na: 1\n\n# Last\n#\nz: 1\n"}}
    steps:
      - edit: {data: {_example: "# First\n#\na: 1\n\n# Mine\n#\nm: 1\n\n# Last\n#\nz: 1\n"}}
      - &explains
        by: operator
        replace: {<<: *map, data: {_example: "# First\n#\na: 1\n\n# Last\n#\nz: 2\n"}}
        expect: {stored: {/data/_example: "# First\n#\na: 1\n\n# Mine\n#\nm: 1\n\n# Last\n#\nz: 2\n"}}
      - {<<: *explains, expect: {unchanged: true}}

  - name: The comment above a key whose value is a text stays out of that text
    settings: *named
    stored: {<<: *map, data: {app.yaml: "v: 1\n# Old\na: |\n  b:\n    c: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "v: 1\n# New\na: |\n  b:\n    c: 1\n"}}
      - by: operator
        replace: {<<: *map, data: {app.yaml: "v: 2\n# Old\na: |\n  b:\n    c: 1\n"}}
        expect: {stored: {/data/app.yaml: "v: 2\n# New\na: |\n  b:\n    c: 1\n"}}

  - name: The comment of a key that the editor removed stays away with it
    settings: *named
    stored: {<<: *map, data: {app.yaml: "v: 1\n# About a\na: 1\nz: 1\n"}}
    steps:
      - edit: {data: {app.yaml: "v: 1\nz: 1\n"}}
      - by: operator
        replace: {<<: *map, data: {app.yaml: "v: 2\n# About a\na: 1\nz: 1\n"}}
        expect: {stored: {/data/app.yaml: "v: 2\nz: 1\n"}}

  - name: A role is not granted to somebody whom the editor never named
    settings: *lines
    stored: {<<: *map, data: {conf: "g, alice, role:readonly\n"}}
    steps:
      - edit: {data: {conf: &admin "g, alice, role:admin\n"}}
      - by: operator
        replace: {<<: *map, data: {conf: "g, everyone, role:readonly\n"}}
        expect: {stored: {/data/conf: *admin}, says: [conflict, line 1]}

  - name: An operator that appends the line that it misses meets the same text each time
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - &appends
        by: operator
        edit: {data: {conf: "errors\ncache 120\nloop\ncache 30\n"}}
        expect: {stored: {/data/conf: "errors\ncache 120\nloop\n"}, neverSays: [conflict]}
      - {<<: *appends, expect: {unchanged: true}}
      - *upgrade

  - name: A script stays whole at a conflict, and takes what was held back once that is gone
    settings: *lines
    stored: {<<: *map, data: {conf: "#!/bin/sh\nA=1\nB=1\n"}}
    steps:
      - edit: {data: {conf: &script "#!/bin/sh\nA=2\nB=1\n"}}
      - &held
        by: operator
        replace: {<<: *map, data: {conf: "#!/bin/sh\nA=3\nB=2\n"}}
        expect: {stored: {/data/conf: *script}, says: [conflict, line 2]}
      - {<<: *held, expect: {unchanged: true}}
      - by: operator
        replace: {<<: *map, data: {conf: "#!/bin/sh\nA=1\nB=2\n"}}
        expect: {stored: {/data/conf: "#!/bin/sh\nA=2\nB=2\n"}}

  - name: An upstream address survives the change to forward, and to a block
    settings: *lines
    stored: {<<: *map, data: {conf: ". {\n  proxy . /etc/resolv.conf\n}\n"}}
    steps:
      - edit: {data: {conf: ". {\n  proxy . 172.16.0.1\n}\n"}}
      - by: operator
        replace: {<<: *map, data: {conf: ". {\n  forward . /etc/resolv.conf\n}\n"}}
        expect: {stored: {/data/conf: ". {\n  forward . 172.16.0.1\n}\n"}}
      - by: operator
        replace: {<<: *map, data: {conf: ". {\n  forward . /etc/resolv.conf {\n    max_concurrent 9\n  }\n}\n"}}
        expect: {stored: {/data/conf: ". {\n  forward . 172.16.0.1 {\n    max_concurrent 9\n  }\n}\n"}}

  - name: A limit stays in the one of two like sections that it was set in
    settings: *lines
    stored: {<<: *map, data: {conf: "[OUT]\n  Match a\n  Retry 1\n\n[OUT]\n  Match b\n  Retry 1\n"}}
    steps:
      - edit: {data: {conf: "[OUT]\n  Match a\n  Retry 1\n\n[OUT]\n  Match b\n  Retry 5\n"}}
      - by: operator
        replace: {<<: *map, data: {conf: "[OUT]\n  Match a\n  Retry 2\n\n[OUT]\n  Match b\n  Retry 1\n\n[OUT]\n  Match c\n  Retry 1\n"}}
        expect:
          stored: {/data/conf: "[OUT]\n  Match a\n  Retry 2\n\n[OUT]\n  Match b\n  Retry 5\n\n[OUT]\n  Match c\n  Retry 1\n"}

  - name: Where both change a word the editor's stays, and that is warned, recorded and audited
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - &conflict
        by: operator
        replace: {<<: *map, data: {conf: "errors\nready\ncache 60\nloop\n"}}
        expect:
          stored: {/data/conf: "errors\nready\ncache 120\nloop\n", /metadata/annotations/operator-guard~1overrides/overrides/0/conflict: true}
          says: [conflict, line 3]
          neverSays: [cache]
      - {<<: *conflict, expect: {unchanged: true}}
      - audit: true
        expect: {denied: 400, says: [has a conflict in /conf]}
      - story: The editor settles it.
        edit: {data: {conf: "errors\nready\ncache 90\nloop\n"}}
        expect: {absent: [/metadata/annotations/operator-guard~1overrides/overrides/0/conflict]}

  - name: A result whose brackets would not balance is not stored
    settings: *lines
    stored: {<<: *map, data: {conf: "a {\nx\n}\nb\nc\n"}}
    steps:
      - edit: {data: {conf: "x\nb\nc\n"}}
      - &unbalanced
        by: operator
        replace: {<<: *map, data: {conf: "a {\nx\nb\nc\nd\n}\n"}}
        expect: {stored: {/data/conf: "x\nb\nc\n"}, says: [would be malformed]}
      - {<<: *unbalanced, expect: {unchanged: true}}

  - name: An operator that sends the editor's lines back ends no edit
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - by: operator
        edit: {metadata: {labels: {seen: "yes"}}}
        expect: {keeps: [/conf]}
      - story: It also changes that line and its neighbours.
        by: operator
        edit: {data: {conf: "errors\nready\ncache 120 cluster.local\nreload\n"}}
        expect: {stored: {/data/conf: "errors\nready\ncache 120 cluster.local\nreload\n"}, keeps: [/conf]}
      - *upgrade

  - name: An edit outlives a release that ships it
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - &ships {by: operator, replace: {<<: *map, data: {conf: "errors\nready\ncache 120\nloop\n"}}}
      - {<<: *ships, expect: {unchanged: true}}
      - *upgrade

  - name: Line ends and a missing final newline are no edit
    settings: *lines
    stored: *shipped
    steps:
      - edit: {data: {conf: "\uFEFFerrors\r\ncache 30\r\nloop"}}
        expect: {keeps: [], silent: true}
      - edit: {data: {conf: "errors\r\ncache 120\r\nloop"}}
        expect: {says: [line 2], neverSays: [lines]}
      - *upgrade
      - *repeat

  - name: A second edit joins the first, and changing both back ends the override
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - *upgrade
      - edit: {data: {conf: "ready\ncache 120\nreload\n"}}
      - {<<: *upgrade, expect: {stored: {/data/conf: "ready\ncache 120\nreload\n"}}}
      - edit: {data: {conf: "errors\nready\ncache 30\nreload\n"}}
        expect: {keeps: []}

  - name: A kept text stays whole until a write that cannot be an echo gives the operator's
    settings: *lines
    stored: {<<: *map, data: {conf: "errors\ncache 120\nloop\n"}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: conf}}}
        expect: {keeps: [/conf]}
      - story: This write has the record, so it may have started from the stored text.
        by: operator
        edit: {data: {conf: "errors\ncache 120\nloop\nlog\n"}}
        expect: {record: [{path: /conf, value: "errors\ncache 120\nloop\n"}], stored: {/data/conf: "errors\ncache 120\nloop\n"}}
      - by: operator
        replace: *shipped
        expect: {stored: {/data/conf: "errors\ncache 120\nloop\n"}}
      - *upgrade

  - name: Commands take the key as a whole
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - *upgrade
      - edit: {metadata: {annotations: {operator-guard/release: conf/cache}}}
        expect: {denied: 400}
      - edit: {metadata: {annotations: {operator-guard/release: conf}}}
        expect: {keeps: [], stored: {/data/conf: "errors\nready\ncache 30\nreload\n"}}

  - name: A pin takes the key as a whole
    settings: {configMaps: [{name: demo, formats: {conf: lines}, pins: {conf: "cache 5\n"}}]}
    stored: *shipped
    steps:
      - {<<: *upgrade, expect: {stored: {/data/conf: "cache 5\n"}}}
      - edit: {data: {conf: "cache 5\nlog\n"}}
        expect: {denied: 400}

  - name: Upgrades that a freeze held back are merged once it is lifted
    settings: *lines
    stored: *shipped
    steps:
      - *edit
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - {<<: *upgrade, expect: {stored: {/data/conf: "errors\ncache 120\nloop\n"}}}
      - edit: {metadata: {annotations: {opendatahub.io/managed: null}}}
      - *upgrade

  - name: A text that was kept whole is merged from the moment that its format allows it
    settings: {configMaps: [{name: demo, formats: {conf: whole}}]}
    stored: *shipped
    steps:
      - {<<: *edit, expect: {says: [now keeps /conf.]}}
      - {by: operator, replace: *shipped, expect: {unchanged: true}}
      - {<<: *upgrade, settings: *lines}

  - name: A version 1 record of a whole text is merged
    settings: *lines
    stored:
      <<: *map
      metadata:
        name: demo
        annotations:
          operator-guard/overrides: >-
            {"version":1,"overrides":[{"path":"/conf","value":"errors\ncache 120\nloop\n","operatorValue":"errors\ncache 30\nloop\n"}]}
      data: {conf: "errors\ncache 120\nloop\n"}
    steps: [*upgrade, *repeat]

  - name: A JSON list is merged, and only one whose format is stated cannot be broken
    settings: {configMaps: [{name: demo, formats: {clusters.json: json}}]}
    stored: {<<: *map, data: {clusters.json: &list '[{"name":"a","size":1}]', other.json: *list}}
    steps:
      - edit: {data: {clusters.json: &mine '[{"name":"a","size":2}]', other.json: *mine}}
        expect: {keeps: [/clusters.json/name=a/size, /other.json/name=a/size]}
      - by: operator
        replace: {<<: *map, data: {clusters.json: &theirs '[{"name":"a","size":1},{"name":"b"}]', other.json: *theirs}}
        expect: {stored: {/data/clusters.json: &both '[{"name":"a","size":2},{"name":"b"}]', /data/other.json: *both}}
      - edit: {data: {other.json: '[{"name":'}}
      - edit: {data: {clusters.json: '[{"name":'}}
        expect: {denied: 400}

  - name: whole turns merging off, even for a JSON object
    settings: {configMaps: [{name: demo, formats: {conf: whole}}]}
    stored: {<<: *map, data: {conf: {a: 1, b: 1}}}
    steps:
      - edit: {data: {conf: {a: 2}}}
        expect: {keeps: [/conf]}
      - by: operator
        replace: {<<: *map, data: {conf: {a: 1, b: 3}}}
        expect: {stored: {/data/conf: {a: 2, b: 1}}}

  - name: The longest glob that matches wins, wherever it is listed
    settings: {configMaps: [{name: demo, formats: {"*.conf": lines, "signed-*.conf": whole, "*": whole}}]}
    stored: {<<: *map, data: {app.conf: &old "a 1\nb 1\n", signed-app.conf: *old, other: *old}}
    steps:
      - edit: {data: {app.conf: &edited "a 2\nb 1\n", signed-app.conf: *edited, other: *edited}}
      - by: operator
        replace: {<<: *map, data: {app.conf: &new "a 1\nb 3\n", signed-app.conf: *new, other: *new}}
        expect: {stored: {/data/app.conf: "a 2\nb 3\n", /data/signed-app.conf: *edited, /data/other: *edited}}
