# A container's command and arguments, through releases that rearrange them.
shared:
  - &settings {objects: [{apiVersion: example.com/v1, kind: Widget, name: demo}]}
  - &widget {apiVersion: example.com/v1, kind: Widget}
  - &repeat {unchanged: true}
  - &moved new value from the operator under the edit

scenarios:
  - name: makes no flag the program when the release moves to args
    settings: *settings
    stored: &command {<<: *widget, spec: {command: [/server, --insecure]}}
    steps:
      - edit: {spec: {command: &with-address [/server, --insecure, --address=host]}}
      - &to-args
        by: operator
        replace: {<<: *widget, spec: {args: [/server, --insecure]}}
        expect: {stored: {/spec: {args: [/server, --insecure]}}, says: [the edit at /spec/command, lies dormant]}
      - {<<: *to-args, expect: *repeat}
      - {by: operator, replace: *command, expect: {stored: {/spec: {command: *with-address}}, neverSays: [dormant]}}

  - name: gives no flag to a shell that wraps the command
    settings: *settings
    stored: &agent {<<: *widget, spec: {command: [agent, --cache, a]}}
    steps:
      - edit: {spec: {command: &deep [agent, --depth=1, --cache, a]}}
      - &wraps
        by: operator
        replace: {<<: *widget, spec: {command: &shell [sh, -c, agent --cache a]}}
        expect: {stored: {/spec/command: *shell}, says: [lies dormant]}
      - {<<: *wraps, expect: *repeat}
      - {by: operator, replace: *agent, expect: {stored: {/spec/command: *deep}}}

  - name: keeps a flag with its program behind a wrapper that passes the flags on
    settings: *settings
    stored: *agent
    steps:
      - edit: {spec: {command: *deep}}
      - by: operator
        replace: {<<: *widget, spec: {command: [tini, --, agent, --cache, a]}}
        expect: {stored: {/spec/command: [tini, --, agent, --depth=1, --cache, a]}}

  - name: gives a flag with = no further value
    settings: *settings
    stored: {<<: *widget, spec: {args: [--v=2, /etc/v1]}}
    steps:
      - edit: {spec: {args: [--v=5, /etc/v1]}}
      - {by: operator, replace: {<<: *widget, spec: {args: [--v=2, /etc/v2]}}, expect: {stored: {/spec/args: [--v=5, /etc/v2]}, neverSays: [*moved]}}
      - &changes {by: operator, replace: {<<: *widget, spec: {args: [--v=3, /etc/v2]}}, expect: {stored: {/spec/args: [--v=5, /etc/v2]}, says: [*moved]}}
      - {<<: *changes, expect: {unchanged: true, neverSays: [*moved]}}

  - name: takes a word that stood after something else for no value of an added flag
    settings: *settings
    stored: {<<: *widget, spec: {args: [--image=v1, run]}}
    steps:
      - edit: {spec: {args: [--image=v1, --debug, run]}}
      - {by: operator, replace: {<<: *widget, spec: {args: [--image=v2, serve]}}, expect: {stored: {/spec/args: [--image=v2, --debug, serve]}}}

  - name: takes it for no value of the operator's new flag either
    settings: *settings
    stored: {<<: *widget, spec: {args: [--v=2, run]}}
    steps:
      - edit: {spec: {args: [--v=5, run]}}
      - &gains {by: operator, replace: {<<: *widget, spec: {args: [--v=2, --new, run]}}, expect: {stored: {/spec/args: [--v=5, --new, run]}}}
      - {<<: *gains, expect: *repeat}

  - name: still knows an edited operand once no flag parts it from the program
    settings: *settings
    stored: {<<: *widget, spec: {command: [/server, --root=/srv, /etc/v1]}}
    steps:
      - edit: {spec: {command: [/server, --root=/srv, /etc/v2]}}
      - &bare {by: operator, replace: {<<: *widget, spec: {command: [/server, /etc/v1]}}, expect: {stored: {/spec/command: [/server, /etc/v2]}}}
      - {<<: *bare, expect: *repeat}
      - edit: {spec: {command: [/server, /etc/v3]}}
      - {<<: *bare, expect: {stored: {/spec/command: [/server, /etc/v3]}}}

  - name: flags an edited flag that the operator drops
    settings: *settings
    stored: {<<: *widget, spec: {args: [--v=2, --tag=1]}}
    steps:
      - edit: {spec: {args: [--v=5, --tag=1]}}
      - &drops {by: operator, replace: {<<: *widget, spec: {args: [--tag=2]}}, expect: {stored: {/spec/args: [--v=5, --tag=2]}, says: [*moved]}}
      - {<<: *drops, expect: *repeat}

  - name: has a conflict where an edited flag moves from command to args
    settings: *settings
    stored: {<<: *widget, spec: {command: [/server, --insecure, --v=2]}}
    steps:
      - edit: {spec: {command: [/server, --v=2]}}
      - &moves
        by: operator
        replace: {<<: *widget, spec: {command: [/server], args: [--insecure, --v=2]}}
        expect: {says: [has a conflict in /spec/command], stored: {/metadata/annotations/operator-guard~1overrides/overrides/0/conflict: true}}
      - {<<: *moves, expect: *repeat}

  - name: keeps the editor's operand where both replace it
    settings: *settings
    stored: {<<: *widget, spec: {args: [--v=2, /etc/v1]}}
    steps:
      - edit: {spec: {args: [--v=2, /etc/mine]}}
      - {by: operator, replace: {<<: *widget, spec: {args: [--v=3, /etc/v2]}}, expect: {stored: {/spec/args: [--v=3, /etc/mine]}, says: [*moved]}}
