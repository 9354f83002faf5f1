- type: Exchange
  request: |
    !KubernetesGetResource
    api_version: ray.io/v1
    kind: RayService
    name: embeddings
    namespace: search
    disable_cache: true
    field_masks: [metadata, status.conditions]
  response:
    type: Success
    payload: |
      {
        "apiVersion": "ray.io/v1",
        "kind": "RayService",
        "metadata": {"name": "embeddings", "namespace": "search"},
        "status": {
          "conditions": [
            {"type": "Ready", "status": "Unknown", "reason": "Init", "message": "Setup started"},
            {"type": "StorageReady", "status": "True", "reason": "Ready", "message": "Done"},
            {"type": "QuotasReady", "status": "Unknown", "reason": "Init", "message": "Not started"},
            {"type": "NetworkReady", "status": "Unknown", "reason": "Init", "message": "Not started"}
          ]
        }
      }
