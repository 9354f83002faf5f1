# Scenarios for docs/recipes.md. Here, `settings` is the heading under which that page gives them.
shared:
  - &system {apiVersion: v1, kind: ConfigMap}
  - &coredns {<<: *system, metadata: {name: coredns, namespace: kube-system}}
  - &corefile-1 ".:53 {\n  errors\n  forward . /etc/resolv.conf\n  cache 30\n}\n"
  - &corefile-edited ".:53 {\n  errors\n  forward . 10.0.0.2\n  cache 30\n}\n"
  - &corefile-2 ".:53 {\n  errors\n  ready\n  forward . /etc/resolv.conf {\n    max_concurrent 1000\n  }\n  cache 30\n}\n"
  - &corefile-merged ".:53 {\n  errors\n  ready\n  forward . 10.0.0.2 {\n    max_concurrent 1000\n  }\n  cache 30\n}\n"
  - &edit-corefile {edit: {data: {Corefile: *corefile-edited}}, expect: {keeps: [/Corefile]}}
  - &upgrade-corefile
    replace: {<<: *coredns, data: {Corefile: *corefile-2}}
    expect: {stored: {/data/Corefile: *corefile-merged}, keeps: [/Corefile]}

scenarios:
  - name: kubeadm upgrades the image of a CoreDNS whose limit was raised
    settings: CoreDNS under kubeadm
    stored: &workload
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec: {template: {spec: {containers: [{name: main, image: "main:1", resources: {limits: {memory: 170Mi}}}]}}}
    steps:
      - &raise-limit
        edit: {spec: {template: {spec: {containers: [{name: main, image: mine, resources: {limits: {memory: 1Gi}}}]}}}}
        expect: {keeps: [/spec/template/spec/containers/name=main/resources/limits/memory]}
      - &kubeadm-upgrade
        by: kubernetes-admin
        manager: kubeadm
        replace: &next-workload
          <<: *workload
          spec: {template: {spec: {containers: [{name: main, image: "main:2", resources: {limits: {memory: 170Mi}}}]}}}
        expect: {stored: {/spec/template/spec/containers: [{name: main, image: "main:2", resources: {limits: {memory: 1Gi}}}]}}

  - name: kubeadm does the same for kube-proxy
    settings: CoreDNS under kubeadm
    stored: {<<: *workload, kind: DaemonSet, metadata: &proxy {name: kube-proxy, namespace: kube-system}}
    steps:
      - *raise-limit
      - {<<: *kubeadm-upgrade, replace: {<<: *next-workload, kind: DaemonSet, metadata: *proxy}}

  - name: k3s upgrades the Corefile, and NodeHosts stays its own
    settings: CoreDNS under k3s
    stored: {<<: *coredns, data: {Corefile: *corefile-1, NodeHosts: "10.0.1.1 a\n"}}
    steps:
      - by: system:admin
        edit: {data: {Corefile: *corefile-edited, NodeHosts: "10.0.1.9 a\n"}}
        expect: {keeps: [/Corefile]}
      - by: system:k3s-supervisor
        edit: {data: {Corefile: *corefile-2, NodeHosts: "10.0.1.2 b\n"}}
        expect: {stored: {/data/Corefile: *corefile-merged, /data/NodeHosts: "10.0.1.2 b\n"}}

  - name: The add-on managers of EKS, GKE and AKS upgrade the Corefile
    settings: CoreDNS under EKS
    stored: {<<: *coredns, data: {Corefile: *corefile-1}}
    steps:
      - *edit-corefile
      - {<<: *upgrade-corefile, by: "eks:addon-manager", manager: eks}
      - {<<: *upgrade-corefile, by: "system:addon-manager"}
      - {<<: *upgrade-corefile, by: aksService}

  - name: istioctl and Helm move istiod, and an access log stays
    settings: Istio
    stored: &istio
      <<: *system
      metadata: {name: istio, namespace: istio-system}
      data: {mesh: "defaultConfig:\n  discoveryAddress: old:15012\ntrustDomain: cluster.local\n"}
    steps:
      - edit: {data: {mesh: "defaultConfig:\n  discoveryAddress: mine:15012\ntrustDomain: cluster.local\naccessLogFile: /dev/stdout\n"}}
        expect: {keeps: [/mesh/accessLogFile]}
      - &istio-upgrade
        manager: istio-operator
        replace: {<<: *istio, data: {mesh: "defaultConfig:\n  discoveryAddress: new:15012\ntrustDomain: cluster.local\n"}}
        expect:
          stored: {/data/mesh: "defaultConfig:\n  discoveryAddress: new:15012\ntrustDomain: cluster.local\naccessLogFile: /dev/stdout\n"}
      - {<<: *istio-upgrade, manager: helm}

  - name: The Argo CD operator adds an exclusion beside the editor's, and keeps exec.enabled and Dex to itself
    settings: Argo CD
    stored: &argo
      <<: *system
      metadata: {name: argocd-cm, namespace: argocd}
      data: {exec.enabled: "false", admin.enabled: "true", resource.exclusions: "- kinds: [Lease]\n"}
    steps:
      - edit: {data: {dex.config: "connectors: []", exec.enabled: "true", admin.enabled: "false", resource.exclusions: "- kinds: [Lease]\n- kinds: [Backup]\n"}}
        expect: {keeps: [/admin.enabled, /resource.exclusions]}
      - by: operator
        replace:
          <<: *argo
          data: {exec.enabled: "false", admin.enabled: "true", resource.exclusions: "- kinds: [Endpoints]\n- kinds: [Lease]\n"}
        expect:
          absent: [/data/dex.config]
          stored:
            /data/exec.enabled: "false"
            /data/admin.enabled: "false"
            /data/resource.exclusions: "- kinds: [Endpoints]\n- kinds: [Lease]\n- kinds: [Backup]\n"

  - name: A grant that the operator revokes goes, and the editor's stays
    settings: Argo CD
    stored: &rbac
      <<: *system
      metadata: {name: argocd-rbac-cm, namespace: argocd}
      data: {policy.csv: "g, platform, role:admin\ng, contractors, role:admin\n"}
    steps:
      - edit: {data: {policy.csv: "g, platform, role:admin\ng, contractors, role:admin\ng, developers, role:readonly\n"}}
      - manager: helm
        replace: {<<: *rbac, data: {policy.csv: "g, platform, role:admin\n"}}
        expect: {stored: {/data/policy.csv: "g, platform, role:admin\ng, developers, role:readonly\n"}}

  - name: Helm changes a job beside the editor's interval
    settings: Prometheus under Helm
    stored: &prometheus
      <<: *system
      metadata: {name: prometheus-server, namespace: monitoring}
      data: {prometheus.yml: "rule_files: [/a]\nscrape_configs:\n- job_name: pods\n  scrape_interval: 1m\n"}
    steps:
      - edit: {data: {prometheus.yml: "rule_files: [/mine]\nscrape_configs:\n- job_name: pods\n  scrape_interval: 15s\n"}}
        expect: {keeps: [/prometheus.yml/scrape_configs/job_name=pods/scrape_interval]}
      - manager: helm
        replace:
          <<: *prometheus
          data: {prometheus.yml: "rule_files: [/b]\nscrape_configs:\n- job_name: nodes\n- job_name: pods\n  scrape_interval: 1m\n"}
        expect:
          stored: {/data/prometheus.yml: "rule_files: [/b]\nscrape_configs:\n- job_name: nodes\n- job_name: pods\n  scrape_interval: 15s\n"}
