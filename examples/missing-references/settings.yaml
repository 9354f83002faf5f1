# yaml-language-server: $schema=../../settings.schema.json
prerequisites:
  - match: {namespaces: [pipelines]}
    references: [serviceAccounts, secrets]
    hint: Relate the object store to the dispatcher first.
