# Kubernetes' own kinds that a rule's `kinds` can name, beside those in ownerKinds and labelledKinds.
v1: [ConfigMap, LimitRange, Namespace, PersistentVolume, PersistentVolumeClaim, ResourceQuota, Secret, Service, ServiceAccount]
autoscaling/v2: [HorizontalPodAutoscaler]
networking.k8s.io/v1: [Ingress, IngressClass, NetworkPolicy]
policy/v1: [PodDisruptionBudget]
rbac.authorization.k8s.io/v1: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
scheduling.k8s.io/v1: [PriorityClass]
storage.k8s.io/v1: [StorageClass]
