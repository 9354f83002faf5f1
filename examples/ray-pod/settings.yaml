# yaml-language-server: $schema=../../settings.schema.json
labels:
  required: [team, cost-center]
  inherit: [owner, namespace]
