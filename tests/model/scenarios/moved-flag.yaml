name: A flag that the editor added and then moved keeps its place when the operator ships it too
kind: Deployment
writer: unforced-apply
steps:
  - edit: {/spec/template/spec/containers/name=main/args: [--first, --second, --v=2, --web=:9090]}
  - freeze
  - upgrade: {/spec/template/spec/containers/name=main/args: [--first, --second, --v=2, --web=:9090]}
  - edit: {/spec/template/spec/containers/name=main/args: [--web=:9090, --first, --second, --v=2]}
  - lift
  - upgrade: {}
  - expect: {/spec/template/spec/containers/name=main/args: [--web=:9090, --first, --second, --v=2]}
