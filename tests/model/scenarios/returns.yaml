# Histories in which one side takes away what the other has changed, and it comes back.
- name: A release brings back a large key that the editor removed
  kind: ConfigMap
  writer: "put"
  style: {"comments":0,"padding":450}
  steps:
    - {"upgrade":{"/data/batcher.json":{"latency":5,"size":32}}}
    - {"edit":{"/data/batcher.json":null}}
    - {"release":"/data/batcher.json"}
    - {"upgrade":{}}
    - {"upgrade":{}}
    - "repeat"

- name: A removal inside the editor's own container ends when the operator drops that container
  kind: Deployment
  writer: "hash"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/template/spec/containers/name=proxy":{"image":"proxy:1","name":"proxy","workingDir":"/a"}}}
    - {"upgrade":{"/spec/template/spec/containers/name=proxy":{"image":"proxy:1","name":"proxy"},"/spec/template/spec/containers/name=proxy/stdin":true}}
    - {"edit":{"/spec/template/spec/containers/name=proxy":{"image":"proxy:1","name":"proxy","workingDir":"/a"}}}
    - {"upgrade":{"/spec/minReadySeconds":null,"/spec/template/spec/containers/name=proxy":null}}
    - {"upgrade":{"/spec/template/spec/containers/name=proxy":{"image":"proxy:1","name":"proxy","workingDir":"/a"},"/spec/template/spec/containers/name=proxy/stdin":true}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"

- name: A mount that the editor adds after both sides removed another is her own
  kind: StatefulSet
  writer: "stamps-time"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/volumes/name=cert":{"name":"cert","secret":{"secretName":"own"}}}}
    - {"upgrade":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/tolerations/key=infra/value":"b","/spec/template/spec/volumes/name=cert":null}}
    - {"edit":{"/spec/template/spec/volumes/name=cert":{"name":"cert","secret":{"secretName":"own"}}}}
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1again":{"mountPath":"/again","name":"cert"}}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"

- name: An item that the editor puts back after an import has its old place
  kind: Widget
  writer: "stamps-time"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/values.yaml/routes/name=admin":{"name":"admin","weight":9}}}
    - {"recreate":"import"}
    - {"edit":{"/spec/values.yaml/routes/name=api":null}}
    - {"edit":{"/spec/values.yaml/routes/name=api":{"name":"api","weight":2}}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"

- name: A part that the editor adds again is flagged when the operator ships it again
  kind: Widget
  writer: "stamps-time"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/config/retry":{"count":3,"pause":"1s"},"/spec/config/tls/verify":false}}
    - {"upgrade":{"/spec/config/caBundle":"own","/spec/config/tls":null}}
    - {"edit":{"/spec/config/tls/verify":false}}
    - {"upgrade":{"/spec/config/tls":{"verify":true,"version":2}}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"
- name: The same holds after a release of the volume
  kind: Deployment
  writer: "stamps-time"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1again":{"mountPath":"/again","name":"cert"}}}
    - {"release":"/spec/template/spec/containers/name=main/volumeMounts"}
    - {"edit":{"/spec/strategy":{"rollingUpdate":{"maxSurge":3,"maxUnavailable":0},"type":"RollingUpdate"},"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/volumes/name=cert":null}}
    - {"release":"/spec/template/spec/volumes/name=cert"}
    - {"upgrade":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/volumes/name=cert":null}}
    - {"upgrade":{"/spec/template/spec/volumes/name=cert":{"emptyDir":{"medium":"Memory"},"name":"cert"},"/spec/template/spec/volumes/~order":"swapped"}}
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1again":{"mountPath":"/again","name":"cert"},"/spec/template/spec/volumes/~order":"swapped"}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"
- name: The same holds under a freeze
  kind: Deployment
  writer: "hash"
  style: {"comments":0,"padding":0}
  steps:
    - "freeze"
    - {"upgrade":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/volumes/name=cert":null}}
    - {"upgrade":{"/spec/template/spec/volumes/name=cert":{"configMap":{"name":"cert"},"name":"cert"}}}
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/volumes/name=cert":{"emptyDir":{"medium":"Memory"},"name":"cert"}}}
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1again":{"mountPath":"/again","name":"cert"}}}
    - "lift"
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"
- name: A restored item keeps its place, so that the next order of the operator arrives
  kind: Deployment
  writer: "replaces-annotations"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/template/spec/containers/name=main/env/name=PROXY":{"name":"PROXY","value":"proxy"}}}
    - {"recreate":"restore"}
    - {"upgrade":{"/spec/template/spec/containers/name=main/env/name=MODE":{"name":"MODE","value":"debug"},"/spec/template/spec/containers/name=main/env/name=PROXY":{"name":"PROXY","valueFrom":{"configMapKeyRef":{"key":"address","name":"proxy"}}}}}
    - {"upgrade":{"/spec/template/spec/containers/name=main/env/~order":"swapped"}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"
- name: A volume that the editor puts back after an import has its old place
  kind: StatefulSet
  writer: "hash"
  style: {"comments":0,"padding":0}
  steps:
    - {"edit":{"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1cert":null,"/spec/template/spec/containers/name=main/volumeMounts/mountPath=~1data":{"mountPath":"/data","name":"data"},"/spec/template/spec/volumes/name=cert":null,"/spec/template/spec/volumes/name=data":{"configMap":{"name":"data"},"name":"data"}}}
    - {"recreate":"import"}
    - {"edit":{"/spec/template/spec/volumes/name=cert":{"emptyDir":{"medium":"Memory"},"name":"cert"}}}
    - {"upgrade":{}}
    - {"release":""}
    - {"upgrade":{}}
    - "repeat"
