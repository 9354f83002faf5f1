# The policy's settings for all histories, and the chart's values for those on a cluster.
configMaps:
  - name: guarded-*
    follow: ["*/followed"]
    untilUpgrade: ["*/hotfix"]
    listKeys: {"*/clusters": clusterID}
objects:
  - {apiVersion: apps/v1, kind: Deployment, name: guarded-*}
  - {apiVersion: apps/v1, kind: DaemonSet, name: guarded-*}
  - {apiVersion: apps/v1, kind: StatefulSet, name: guarded-*}
  - {apiVersion: v1, kind: Service, name: guarded-*}
  - {apiVersion: v1, kind: Secret, name: guarded-*, namespaces: [model]}
  - {apiVersion: example.com/v1, kind: Widget, name: guarded-*}
  - {apiVersion: apps/v1, kind: Deployment, name: coredns, namespaces: [kube-system]}
