shared:
  - &settings {configMaps: [{name: demo}]}
  - &cm {apiVersion: v1, kind: ConfigMap}
  - &two {<<: *cm, data: {k: {args: [--workers, "2"]}}}

scenarios:
  - name: keeps an added flag together with its value, though another flag comes to have that value
    settings: *settings
    stored: *two
    steps:
      - edit: {data: {k: {args: [--workers, "2", --retries, "3"]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {args: [--workers, "3"]}}}
        expect: {stored: {/data/k/args: [--workers, "3", --retries, "3"]}}
      - edit: {metadata: {annotations: {operator-guard/release: k/args}}}
        expect: {stored: {/data/k/args: [--workers, "3"]}}

  - name: keeps changed and removed flags by name, however the operator spells them
    settings: *settings
    stored: {<<: *cm, data: {k: {args: [--v, "2", --limit, "2", --tag=1]}}}
    steps:
      - {edit: {data: {k: {args: [--v, "4", --tag=1]}}}, expect: {keeps: [/k/args], neverSays: [whole]}}
      - by: operator
        replace: {<<: *cm, data: {k: {args: [--limit=9, --v=3, --tag=2, --offset, "-2"]}}}
        expect: {stored: {/data/k/args: [--v, "4", --tag=2, --offset, "-2"]}}
      - by: operator
        edit: {data: {k: {args: &respelled [--v=4, --tag=2, --offset=-2]}}}
        expect: {stored: {/data/k/args: *respelled}}

  - name: knows a repeated flag by its values too
    settings: *settings
    stored: {<<: *cm, data: {k: {args: [--peer=a, --peer=b]}}}
    steps:
      - edit: {data: {k: {args: [--peer=a, --peer=mine]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {args: [--peer=a, --peer=b, --peer=c]}}}
        expect: {stored: {/data/k/args: [--peer=a, --peer=mine, --peer=c]}}

  - name: takes the words before the first flag for one item
    settings: *settings
    stored: {<<: *cm, data: {k: {args: [serve, http, --tag=1]}}}
    steps:
      - edit: {data: {k: {args: [serve, grpc, --tag=1]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {args: [run, http, --tag=2]}}}
        expect: {stored: {/data/k/args: [serve, grpc, --tag=2]}}

  - name: holds the values of adopted flags, takes new ones, and lets no path name one
    settings: *settings
    stored: *two
    steps:
      - {edit: {metadata: {annotations: {operator-guard/keep: k/args/--workers}}}, expect: {denied: 400, says: ["Did you mean /k/args?"]}}
      - edit: {metadata: {annotations: {operator-guard/keep: k/args}}}
      - by: operator
        replace: {<<: *cm, data: {k: {args: [--workers, "3", --new, "2"]}}}
        expect: {stored: {/data/k/args: [--workers, "2", --new, "2"]}}

  - name: keeps a removal from a reordered list after an operator has respelled it
    settings: *settings
    stored: &shipped {<<: *cm, data: {k: {args: [--p=0, --q=0]}}}
    steps:
      - edit: {data: {k: {args: [--q, "1", --p, "0"]}}}
      - {by: operator, edit: {data: {k: {args: [--q=1, --p=0]}}}}
      - edit: {data: {k: {args: [--q, "1"]}}}
      - {by: operator, replace: *shipped, expect: {stored: {/data/k/args: [--q, "1"]}}}

  - name: adds a flag once whose value is no string
    settings: *settings
    stored: &peers {<<: *cm, data: {k: {args: [--peer=a, --peer=b]}}}
    steps:
      - edit: {data: {k: {args: [--peer=a, --peer=b, --v]}}}
      - edit: {data: {k: {args: &odd [--peer=a, --peer=b, --v, --peer, {host: c}]}}}
      - {by: operator, replace: *peers, expect: {stored: {/data/k/args: *odd}}}

  - name: keeps out the operator's value of a changed flag when the editor then repeats that flag
    settings: *settings
    stored: &one {<<: *cm, data: {k: {args: [--peer=a, --v]}}}
    steps:
      - edit: {data: {k: {args: [--peer=x, --v]}}}
      - edit: {data: {k: {args: [--peer=x, --peer=y, --v]}}}
      - {by: operator, replace: *one, expect: {stored: {/data/k/args: [--peer=x, --peer=y, --v]}}}

  - name: adds a second value of a flag beside the operator's
    settings: *settings
    stored: *one
    steps:
      - edit: {data: {k: {args: [--peer=a, --peer=x, --v]}}}
      - {by: operator, replace: *one, expect: {stored: {/data/k/args: [--peer=a, --peer=x, --v]}}}

  - name: lets another value of a removed flag arrive once the operator repeats that flag
    settings: *settings
    stored: *one
    steps:
      - edit: {data: {k: {args: [--v]}}}
      - {by: operator, replace: *peers, expect: {stored: {/data/k/args: [--peer=b]}}}
      - {by: operator, edit: {}, expect: {unchanged: true}}

  - name: comes to rest where a removed flag has no value and its namesake has one
    settings: *settings
    stored: &namesakes {<<: *cm, data: {k: {args: [--v, --v, "2"]}}}
    steps:
      - edit: {data: {k: {args: [--v, "2"]}}}
      - {by: operator, replace: *namesakes, expect: {unchanged: true}}

  - name: takes the operands that each side adds at another place of a list without flags
    settings: *settings
    stored: {<<: *cm, data: {k: {args: [brokers, triggers]}}}
    steps:
      - edit: {data: {k: {args: [brokers, triggers, mine]}}}
      - &operands
        by: operator
        replace: {<<: *cm, data: {k: {args: [channels, brokers, triggers]}}}
        expect: {stored: {/data/k/args: [channels, brokers, triggers, mine]}, neverSays: [dormant, new value]}
      - {<<: *operands, expect: {unchanged: true}}

  - name: does not join the subcommands that each side adds at one place
    settings: *settings
    stored: {<<: *cm, data: {k: {command: [app]}}}
    steps:
      - edit: {data: {k: {command: [app, debug]}}}
      - by: operator
        replace: {<<: *cm, data: {k: {command: [app, serve]}}}
        expect: {stored: {/data/k/command: [app, debug]}, says: [a new value from the operator]}
