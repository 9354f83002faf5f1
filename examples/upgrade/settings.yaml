# yaml-language-server: $schema=../../settings.schema.json
configMaps:
  - name: inferenceservice-config
    follow: ["*/image", "*/*Image"]
