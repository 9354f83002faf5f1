# yaml-language-server: $schema=../../settings.schema.json
labels:
  required: [team]
  scope: pods
