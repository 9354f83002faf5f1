# A repeat is answered from the digests in the record. Each of these would go wrong if they were trusted too far.
shared:
  - &named {configMaps: [{name: demo}]}
  - &shipped {apiVersion: v1, kind: ConfigMap, data: {config: "limit: 1\nimage: a\nlevel: 1\n"}}
  - &edit {edit: {data: {config: &edited "limit: 2\nimage: a\nlevel: 1\n"}}}
  - &repeat {by: operator, replace: *shipped}
  - &gives-the-edit {<<: *repeat, expect: {stored: {/data/config: *edited}, says: [kept its edits at /config/limit.]}}

scenarios:
  - name: a repeat changes nothing, whichever of two writers sends it
    settings: *named
    stored: *shipped
    steps:
      - *edit
      - {<<: *repeat, expect: {unchanged: true, says: [kept its edits at /config/limit.]}}
      - {by: operator, edit: {}, expect: {unchanged: true, silent: true}}
      - {<<: *repeat, expect: {unchanged: true}}

  - name: a repeat undoes a write that bypassed the policy
    settings: *named
    stored: *shipped
    steps:
      - *edit
      - bypass: {data: {config: "limit: 2\nimage: a\nlevel: 7\n"}}
      - *gives-the-edit

  - name: a repeat undoes a change under follow, and an edit that follow has come to cover
    settings: {configMaps: [{name: demo, follow: [config/image]}]}
    stored: *shipped
    steps:
      - edit: {data: {config: "limit: 2\nimage: mine\nlevel: 1\n"}}
      - *gives-the-edit
      - edit: {data: {config: "limit: 2\nimage: a\nlevel: 2\n"}}
      - {<<: *gives-the-edit, settings: {configMaps: [{name: demo, follow: [config/level]}]}}

  - name: a repeat takes away the value of a pin that is gone
    settings: {configMaps: [{name: demo, pins: {config/level: 5}}]}
    stored: *shipped
    steps:
      - *edit
      - {<<: *repeat, expect: {stored: {/data/config: "limit: 2\nimage: a\nlevel: 5\n"}}}
      - {<<: *gives-the-edit, settings: *named}

  - name: a repeat replaces a released value that had to wait for it
    settings: *named
    stored: {<<: *shipped, data: {config: "limit: 1\nimage: a\nlevel: 7\n"}}
    steps:
      - edit: {metadata: {annotations: {operator-guard/keep: config/level}}, data: {config: "limit: 2\nimage: a\nlevel: 7\n"}}
      - edit: {metadata: {annotations: {operator-guard/release: config/level}}}
      - *gives-the-edit

  - name: a rollback after a freeze is no repeat
    settings: *named
    stored: *shipped
    steps:
      - *edit
      - edit: {metadata: {annotations: {opendatahub.io/managed: "false"}}}
      - {by: operator, replace: {<<: *shipped, data: {config: "limit: 5\nimage: a\nlevel: 1\n"}}}
      - edit: {metadata: {annotations: {opendatahub.io/managed: null}}}
      - *gives-the-edit
      - edit: {metadata: {annotations: {operator-guard/release: "*"}}}
        expect: {stored: {/data/config: "limit: 1\nimage: a\nlevel: 1\n"}}
