apiVersion: v2
name: operator-guard
description: Installs the operator-guard policy in a cluster that runs Kubewarden
type: application
version: 0.4.0
appVersion: 0.4.0
# matchConditions are on by default from 1.28.
kubeVersion: ">=1.28.0-0"
keywords: [kubewarden, operators, configmap, labels]
