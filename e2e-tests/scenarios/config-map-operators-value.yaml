shared:
  - &settings {configMaps: [{name: demo}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &off {<<: *cm, data: {k: {tls: false, tag: 1}}}
  - &on {<<: *cm, data: {k: {tls: true, tag: 2}}}
  - &turn-on {edit: {data: {k: {tls: true}}}}
  - &turn-off {edit: {data: {k: {tls: false}}}}
  - &hotfixes {configMaps: [{name: demo, untilUpgrade: ["*/tag"]}]}
  - &hotfix {edit: {data: {k: {tag: 9}}}}

scenarios:
  - name: takes a change back for a new edit once an upgrade has shipped the editor's value
    settings: *settings
    stored: *off
    steps:
      - *turn-on
      - {by: operator, replace: *on}
      - {<<: *turn-off, expect: {says: [now keeps /k/tls], neverSays: [operator's value again]}}
      - {by: operator, replace: *on, expect: {stored: {/data/k/tls: false}}}
      - story: The operator's write has lacked the edit, so its value is certain again.
        <<: *turn-on
        expect: {keeps: [], says: [operator's value again]}

  - name: doubts as much where the upgrade updates the stored object, and releases no old default
    settings: *settings
    stored: *off
    steps:
      - *turn-on
      - {by: operator, edit: {data: {k: {tag: 2}}}}
      - edit: {metadata: {annotations: {operator-guard/release: k/tls}}}
        expect: {stored: {/data/k/tls: true}, says: [from its next write]}

  - name: keeps the removal of a field that the editor added and an upgrade then shipped
    settings: *settings
    stored: {<<: *cm, data: {k: {tag: 1}}}
    steps:
      - *turn-on
      - {by: operator, replace: *on}
      - {edit: {data: {k: {tls: null}}}, expect: {says: [keeps the removal at /k/tls]}}
      - {by: operator, replace: *on, expect: {absent: [/data/k/tls]}}

  - name: has no doubt after an upgrade that lacked the edit, or a write that changed no data
    settings: *settings
    stored: *off
    steps:
      - *turn-on
      - {by: operator, replace: {<<: *cm, data: {k: {tls: false, tag: 2}}}}
      - {by: operator, edit: {metadata: {labels: {a: b}}}}
      - {<<: *turn-off, expect: {keeps: []}}

  - name: lets an applier and an echoing writer take turns without changing the record
    settings: *settings
    stored: *off
    steps:
      - *turn-on
      - {by: operator, edit: {data: {bundle: pem}}}
      - &applies {by: operator, edit: {data: {k: {tls: false}}}, expect: {unchanged: true}}
      - {by: operator, edit: {}, expect: {unchanged: true}}
      - *applies

  - name: keeps the flag that an operator sends back, and lets one follow that the editor sets to the operator's
    settings: *settings
    stored: &flags {<<: *cm, data: {k: {args: [--a=1, --b=1]}}}
    steps:
      - edit: {data: {k: {args: [--a=2, --b=2]}}}
      - {by: operator, edit: {data: {k: {args: [--a=2, --b=3]}}}}
      - {edit: {data: {k: {args: [--a=2, --b=3]}}}, expect: {neverSays: [operator's value again]}}
      - {by: operator, replace: *flags, expect: {stored: {/data/k/args: [--a=2, --b=1]}}}

  - name: learns nothing from the stored value under a freeze
    settings: *settings
    stored: *off
    steps:
      - edit: {data: {k: {tag: 9}}, metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - bypass: {data: {k: {tag: 5}}}
      - {by: operator, replace: *on}
      - {by: operator, replace: *on, expect: {unchanged: true}}
      - {by: operator, edit: {}, expect: {unchanged: true}}

  - name: keeps a hotfix until the operator's own value there changes
    settings: *hotfixes
    stored: *off
    steps:
      - {<<: *hotfix, expect: {says: [keeps /k/tag until the operator's own value there changes]}}
      - {by: operator, replace: {<<: *cm, data: {k: {tls: true, tag: 1}}}, expect: {stored: {/data/k: {tls: true, tag: 9}}}}
      - {by: operator, edit: {data: {k: {tls: false}}}, expect: {keeps: [/k/tag]}}
      - {by: operator, replace: *on, expect: {stored: {/data/k/tag: 2}, keeps: [], says: [no longer keeps /k/tag, hotfix]}}

  - name: ends a hotfix at the release after the one that shipped it
    settings: *hotfixes
    stored: *off
    steps:
      - edit: {data: {k: {tag: 2}}}
      - {by: operator, replace: *on}
      - {by: operator, replace: {<<: *cm, data: {k: {tag: 3}}}, expect: {stored: {/data/k/tag: 3}, keeps: []}}

  - name: keeps a second hotfix through an echo, and ends it only at the next release
    settings: *hotfixes
    stored: *off
    steps:
      - edit: {data: {k: {tag: 2}}}
      - {by: operator, replace: *on}
      - *hotfix
      - {by: operator, edit: {data: {k: {tls: false}}}}
      - {by: operator, edit: {data: {k: {tls: false}}}, expect: {unchanged: true}}
      - {by: operator, replace: *on, expect: {stored: {/data/k/tag: 9}, keeps: [/k/tag], says: [new value]}}
      - {by: operator, replace: *on, expect: {unchanged: true}}
      - {by: operator, replace: {<<: *cm, data: {k: {tag: 3}}}, expect: {stored: {/data/k/tag: 3}, keeps: []}}

  - name: does not take a bypassed value for an upgrade after an echo
    settings: *hotfixes
    stored: *off
    steps:
      - *hotfix
      - {by: operator, edit: {data: {k: {tls: true}}}}
      - bypass: {data: {k: {tag: 5}}}
      - {by: operator, edit: {data: {k: {tls: false}}}, expect: {stored: {/data/k/tag: 9}, keeps: [/k/tag]}}
      - {by: operator, replace: *off, expect: {stored: {/data/k/tag: 9}, keeps: [/k/tag]}}

  - name: lets follow win over untilUpgrade, and keep skip both unless it names the hotfix
    settings: {configMaps: [{name: demo, follow: [k/tag], untilUpgrade: [k/tag, k/tls]}]}
    stored: {<<: *cm, data: {k: {tls: false, tag: 1, cpu: 1}}}
    steps:
      - {<<: *hotfix, expect: {keeps: [], says: [does not keep /k/tag]}}
      - {edit: {metadata: {annotations: {operator-guard/keep: "*"}}}, expect: {keeps: [/k/cpu]}}
      - {edit: {metadata: {annotations: {operator-guard/keep: k/tls}}}, expect: {keeps: [/k/cpu, /k/tls]}}

  - name: ends a hotfix under a freeze, and leaves the data until that is lifted
    settings: *hotfixes
    stored: *off
    steps:
      - *hotfix
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - {by: operator, replace: *on, expect: {keeps: [], stored: {/data/k/tag: 9}, says: [no longer keeps /k/tag]}}
