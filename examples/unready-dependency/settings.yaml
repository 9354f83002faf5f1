# yaml-language-server: $schema=../../settings.schema.json
prerequisites:
  - match: {namespaces: [search]}
    resources:
      - {apiVersion: ray.io/v1, kind: RayService, name: embeddings, condition: Ready}
