# yaml-language-server: $schema=../../settings.schema.json
prerequisites:
  - match: {kinds: [Deployment], namespaces: [registry], names: ["model-registry-*"]}
    permissions:
      - {group: route.openshift.io, resource: routes, verbs: [get, list, watch], clusterWide: true}
