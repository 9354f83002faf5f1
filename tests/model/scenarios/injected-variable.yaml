name: A release brings back a variable that another controller had added
kind: StatefulSet
writer: unforced-apply
steps:
  - patch: {/spec/template/spec/containers/name=main/env/name=INJECTED: {name: INJECTED, value: "true"}}
  - edit: {/spec/template/spec/containers/name=main/env: null}
  - freeze
  - lift
  - patch: {/spec/template/metadata/annotations/example.com~1checksum: a}
  - release: ""
  - upgrade: {}
  - expect: {/spec/template/spec/containers/name=main/env/name=INJECTED/value: "true"}
