//! The table of kinds. Each part names the controller's source that it was read from.

use super::{
    Kind,
    Layer::{self, In, Listed, Own, OwnLabels, Prefixed, Stamped},
    Part::{self, Container, Name, SecretKey, Spec, StorageUri, Variable, Volume},
    Path, Pod,
    Stamp::{self, OwnName, Text, Undecided},
};
use crate::settings::ReferenceKind::{ConfigMap, PriorityClass, Secret, ServiceAccount};

/// KubeRay's API group.
pub const RAY: &str = "ray.io";

pub const DESCRIBING_GROUPS: [&str; 5] = [
    "apiextensions.k8s.io",
    "kyverno.io",
    "policies.kubewarden.io",
    "constraints.gatekeeper.sh",
    "mutations.gatekeeper.sh",
];

pub static KINDS: [Kind; 20] = [
    Kind { has_fixed_template: true, ..kind("batch", "Job", &[]) },
    ray("RayCluster"),
    ray("RayService"),
    Kind { has_submitter: true, ..ray("RayJob") },
    // KubeRay, raycronjob_controller.go: each RayJob is a copy of `jobTemplate`, without labels.
    Kind { root: "jobTemplate", has_submitter: true, ..ray("RayCronJob") },
    // Kubeflow, notebook_controller.go: an update of the StatefulSet leaves its template's labels.
    Kind { copies_labels_once: true, ..kind("kubeflow.org", "Notebook", NOTEBOOK) },
    Kind { scaling: KSERVE_SCALING, ..kserve("serving.kserve.io", "InferenceService", KSERVE) },
    // KServe, pkg/controller/v1alpha1/inferencegraph: the spec spells its router's fields as a Pod does.
    Kind { scaling: KSERVE_SCALING, ..kserve("serving.kserve.io", "InferenceGraph", SPEC_AS_POD) },
    kserve("serving.kserve.io", "LLMInferenceService", KSERVE_LLM),
    kserve("leaderworkerset.x-k8s.io", "LeaderWorkerSet", &[]),
    kserve("serving.knative.dev", "Service", KNATIVE_TEMPLATE),
    kserve("serving.knative.dev", "Configuration", KNATIVE_TEMPLATE),
    kserve("serving.knative.dev", "Revision", SPEC_AS_POD),
    spark("SparkApplication"),
    // A schedule copies its own labels to each SparkApplication.
    Kind { root: "template", ..spark("ScheduledSparkApplication") },
    argo("Workflow"),
    // Argo, workflow/common/convert.go
    Kind {
        root: "workflowSpec",
        metadata_of_runs: Some("workflowMetadata"),
        ..argo("CronWorkflow")
    },
    tekton("TaskRun", TASK_RUN),
    tekton("PipelineRun", PIPELINE_RUN),
    Kind { integration: Some("flink"), ..kind("flink.apache.org", "FlinkDeployment", FLINK) },
];

type Parts = &'static [(Path, Part)];

const fn kind(group: &'static str, kind: &'static str, pods: &'static [Pod]) -> Kind {
    Kind {
        group,
        kind,
        integration: None,
        root: "",
        pods,
        beside_templates: &[],
        has_submitter: false,
        metadata_of_runs: None,
        copies_labels_once: false,
        has_fixed_template: false,
        variable: None,
        claim_on_demand: None,
        scaling: &[],
    }
}

/// A Pod that gets the object's own labels, and no others.
const fn pod(at: &'static [Path], parts: &'static [Parts]) -> Pod {
    Pod {
        at,
        having: &[],
        labels: &[Own],
        add_labels_to: Some(Own),
        parts,
        may_inherit_account: false,
    }
}

// KubeRay, controllers/ray/common/pod.go. A job or a service has its cluster's spec in a field.
const fn ray(name: &'static str) -> Kind {
    Kind { beside_templates: RAY_CLUSTER, ..kind(RAY, name, &[]) }
}
/// What KubeRay sets on a head or a worker, beneath the template's labels.
pub const RAY_NODE_STAMPS: &[(&str, Stamp)] = &[
    ("app.kubernetes.io/name", Text("kuberay")),
    ("app.kubernetes.io/created-by", Text("kuberay-operator")),
    ("ray.io/is-ray-node", Text("yes")),
    ("ray.io/cluster", Undecided),
    ("ray.io/group", Undecided),
    ("ray.io/identifier", Undecided),
    ("ray.io/node-type", Undecided),
];
/// What it sets on a submitter, over the template's labels (rayjob_controller.go).
pub const RAY_SUBMITTER_STAMPS: &[(&str, Stamp)] = &[
    ("app.kubernetes.io/created-by", Text("kuberay-operator")),
    ("ray.io/originated-from-crd", Text("RayJob")),
    ("ray.io/originated-from-cr-name", Undecided),
];
const RAY_CLUSTER: Parts = &[
    ("authOptions/secretName", Name(Secret)),
    ("*/authOptions/secretName", Name(Secret)),
    ("gcsFaultToleranceOptions/*", Variable),
    ("*/gcsFaultToleranceOptions/*", Variable),
];

const NOTEBOOK: &[Pod] = &[pod(&["template"], &[&[("./spec", Spec)]])];

// KServe, pkg/controller/v1beta1/inferenceservice/components. A component is a pod spec, with more
// containers in fields such as `model`. Beneath these labels lie the ServingRuntime's.
const fn kserve(group: &'static str, name: &'static str, pods: &'static [Pod]) -> Kind {
    Kind { integration: Some("kserve"), ..kind(group, name, pods) }
}
const KSERVE: &[Pod] = &[
    Pod {
        labels: &[Own, In(".")],
        ..pod(&["predictor", "transformer", "explainer"], &[KSERVE_COMPONENT])
    },
    Pod { labels: &[Own, In("predictor")], ..pod(&["predictor/workerSpec"], &[KSERVE_COMPONENT]) },
    // A canary is the predictor, with its own fields laid over it.
    Pod {
        labels: &[Own, In("predictor"), In(".")],
        ..pod(
            &["canary/*/predictor"],
            &[KSERVE_COMPONENT, &[("predictor/serviceAccountName", Name(ServiceAccount))]],
        )
    },
];
const KSERVE_COMPONENT: Parts = &[
    (".", Spec),
    ("./*", Container),
    ("./*/storageUri", StorageUri),
    ("./storageUris/*/uri", StorageUri),
];
const KSERVE_SCALING: &[&str] = &[
    "minReplicas",
    "maxReplicas",
    "scaleTarget",
    "scaleMetric",
    "scaleMetricType",
    "autoScaling",
    "canaryTrafficPercent",
];

// KServe, pkg/controller/v1alpha2/llmisvc. `template` and `worker` are pod specs, and the service's
// own labels reach no Pod. Beneath all this lie the configurations that `baseRefs` names.
const KSERVE_LLM: &[Pod] = &[
    llm_pod(&["", "prefill"], &[LLM_STAMPS, In(".")], &[&[("./template", Spec)], LLM_MODEL]),
    llm_pod(&["worker"], &[LLM_STAMPS, In("")], &[&[(".", Spec)], LLM_MODEL]),
    llm_pod(&["prefill/worker"], &[LLM_STAMPS, In("prefill")], &[&[(".", Spec)], LLM_MODEL]),
    llm_pod(&["router/scheduler"], &[LLM_STAMPS, In(".")], &[&[("./template", Spec)]]),
    Pod {
        labels: &[LLM_STAMPS],
        add_labels_to: None,
        may_inherit_account: true,
        ..pod(&["router/scheduler/tokenizer"], &[&[("./template", Spec)]])
    },
];
const LLM_STAMPS: Layer = Stamped(&[
    ("app.kubernetes.io/name", OwnName),
    ("app.kubernetes.io/part-of", Text("llminferenceservice")),
    ("app.kubernetes.io/component", Undecided),
]);
const LLM_MODEL: Parts = &[("model/uri", StorageUri), ("model/lora/adapters/*/uri", StorageUri)];
const fn llm_pod(at: &'static [Path], labels: &'static [Layer; 2], parts: &'static [Parts]) -> Pod {
    let [_, nearest] = *labels;
    Pod { labels, add_labels_to: Some(nearest), may_inherit_account: true, ..pod(at, parts) }
}

// Knative Serving, pkg/reconciler/{configuration,revision}/resources: a Revision is a copy of the
// template, and its labels become its Pods'. Those of the Service do not.
const TEMPLATE_LABELS: Layer = In("./metadata");
const KNATIVE_TEMPLATE: &[Pod] = &[Pod {
    labels: &[TEMPLATE_LABELS],
    add_labels_to: Some(TEMPLATE_LABELS),
    ..pod(&["template"], &[&[("./spec", Spec)]])
}];
const SPEC_AS_POD: &[Pod] = &[pod(&[""], &[&[(".", Spec)]])];

// Spark Operator, internal/controller/sparkapplication/submission.go, whose later options win.
const fn spark(name: &'static str) -> Kind {
    Kind {
        integration: Some("spark"),
        claim_on_demand: Some("OnDemand"),
        scaling: &["instances"],
        ..kind("sparkoperator.k8s.io", name, SPARK)
    }
}
const SPARK: &[Pod] = &[
    Pod {
        labels: &spark_labels("spark.kubernetes.driver."),
        add_labels_to: Some(OwnLabels),
        ..pod(&["driver"], &[SPARK_DRIVER_ACCOUNT, SPARK_POD])
    },
    // Spark runs an executor that has no service account of its own as the driver's.
    Pod {
        labels: &spark_labels("spark.kubernetes.executor."),
        add_labels_to: Some(OwnLabels),
        ..pod(&["executor"], &[SPARK_EXECUTOR_ACCOUNT, SPARK_DRIVER_ACCOUNT, SPARK_POD])
    },
];
const fn spark_labels(option: &'static str) -> [Layer; 4] {
    [In("./template/metadata"), Prefixed("sparkConf", option), OwnLabels, In(".")]
}
const SPARK_DRIVER_ACCOUNT: Parts = &[
    ("driver/serviceAccount", Name(ServiceAccount)),
    ("sparkConf/spark.kubernetes.authenticate.driver.serviceAccountName", Name(ServiceAccount)),
];
const SPARK_EXECUTOR_ACCOUNT: Parts = &[
    ("./serviceAccount", Name(ServiceAccount)),
    ("sparkConf/spark.kubernetes.authenticate.executor.serviceAccountName", Name(ServiceAccount)),
];
const SPARK_POD: Parts = &[
    (".", Spec),
    (".", Container),
    ("./template/spec", Spec),
    ("./sidecars/*", Container),
    ("./configMaps/*/name", Name(ConfigMap)),
    ("./secrets/*/name", Name(Secret)),
    ("./envSecretKeyRefs/*", SecretKey),
    ("volumes/*", Volume),
    ("imagePullSecrets/*", Name(Secret)),
    ("sparkConfigMap", Name(ConfigMap)),
    ("hadoopConfigMap", Name(ConfigMap)),
];

// Argo Workflows, workflow/controller/workflowpod.go. A Workflow's own labels reach no Pod.
const fn argo(name: &'static str) -> Kind {
    Kind { integration: Some("argo"), variable: Some("{{"), ..kind("argoproj.io", name, ARGO) }
}
const ARGO_LABELS: Layer = In("podMetadata");
const ARGO: &[Pod] = &[
    Pod {
        having: &["container", "script", "containerSet", "resource", "data"],
        labels: &[ARGO_LABELS, In("templateDefaults/metadata"), TEMPLATE_LABELS],
        add_labels_to: Some(ARGO_LABELS),
        ..pod(
            &["templates/*", "templates/*/steps/*/*/inline", "templates/*/dag/tasks/*/inline"],
            &[ARGO_TEMPLATE, ARGO_WORKFLOW],
        )
    },
    // One agent Pod runs all of these.
    Pod { having: &["http", "plugin"], ..argo_pod(&["templates/*"]) },
    // The templates of these are in other objects.
    Pod {
        may_inherit_account: true,
        ..argo_pod(&[
            "workflowTemplateRef",
            "templates/*/steps/*/*/templateRef",
            "templates/*/dag/tasks/*/templateRef",
        ])
    },
];
const fn argo_pod(at: &'static [Path]) -> Pod {
    Pod { labels: &[ARGO_LABELS], add_labels_to: Some(ARGO_LABELS), ..pod(at, &[ARGO_WORKFLOW]) }
}
const ARGO_TEMPLATE: Parts = &[
    (".", Spec),
    ("./container", Container),
    ("./script", Container),
    ("./containerSet/containers/*", Container),
    ("./sidecars/*", Container),
    ("templateDefaults", Spec),
];
const ARGO_WORKFLOW: Parts = &[
    ("serviceAccountName", Name(ServiceAccount)),
    ("podPriorityClassName", Name(PriorityClass)),
    ("imagePullSecrets/*/name", Name(Secret)),
    ("volumes/*", Volume),
];

// Tekton, pkg/pod/pod.go and pkg/reconciler/pipelinerun/pipelinerun.go. Beneath these labels lie
// those of the Task or Pipeline that a run refers to.
const fn tekton(name: &'static str, pods: &'static [Pod]) -> Kind {
    Kind { integration: Some("tekton"), variable: Some("$("), ..kind("tekton.dev", name, pods) }
}
const TASK_RUN: &[Pod] = &[pod(&[""], &[TEKTON_RUN, TEKTON_TASK])];
const PIPELINE_RUN: &[Pod] = &[
    Pod {
        labels: &[In("./taskSpec/metadata"), Own],
        ..pod(&["pipelineSpec/tasks/*", "pipelineSpec/finally/*"], &[TEKTON_RUN, TEKTON_TASK])
    },
    pod(&["pipelineRef"], &[TEKTON_RUN]),
    Pod {
        labels: &[Own, TEMPLATE_LABELS],
        ..pod(&["taskRunSpecs/*"], &[TEKTON_OVERRIDES, TEKTON_RUN])
    },
];
const TEKTON_RUN: Parts = &[
    ("serviceAccountName", Name(ServiceAccount)),
    ("podTemplate", Spec),
    ("podTemplate", Container),
    ("taskRunTemplate/serviceAccountName", Name(ServiceAccount)),
    ("taskRunTemplate/podTemplate", Spec),
    ("taskRunTemplate/podTemplate", Container),
    ("workspaces/*", Volume),
];
const TEKTON_TASK: Parts = &[
    ("./taskSpec/stepTemplate", Container),
    ("./taskSpec/steps/*", Container),
    ("./taskSpec/sidecars/*", Container),
    ("./taskSpec/volumes/*", Volume),
];
/// The names that start with `task` are those of v1beta1.
const TEKTON_OVERRIDES: Parts = &[
    ("./serviceAccountName", Name(ServiceAccount)),
    ("./taskServiceAccountName", Name(ServiceAccount)),
    ("./podTemplate", Spec),
    ("./taskPodTemplate", Spec),
];

// Flink's operator lays each role's template over the common one, and Flink its options over both.
const FLINK_TEMPLATE: Layer = In("podTemplate/metadata");
const FLINK: &[Pod] = &[
    Pod {
        labels: &[
            FLINK_TEMPLATE,
            In("jobManager/podTemplate/metadata"),
            Listed("flinkConfiguration/kubernetes.jobmanager."),
            Stamped(&[("app", OwnName), ("component", Text("jobmanager")), ("type", Undecided)]),
        ],
        add_labels_to: Some(FLINK_TEMPLATE),
        ..pod(
            &[""],
            &[&[
                ("flinkConfiguration/kubernetes.jobmanager.service-account", Name(ServiceAccount)),
                ("serviceAccount", Name(ServiceAccount)),
                ("flinkConfiguration/kubernetes.service-account", Name(ServiceAccount)),
                ("jobManager/podTemplate/spec", Spec),
                ("podTemplate/spec", Spec),
            ]],
        )
    },
    Pod {
        labels: &[
            FLINK_TEMPLATE,
            In("taskManager/podTemplate/metadata"),
            Listed("flinkConfiguration/kubernetes.taskmanager."),
            Stamped(&[("app", OwnName), ("component", Text("taskmanager")), ("type", Undecided)]),
        ],
        add_labels_to: Some(FLINK_TEMPLATE),
        ..pod(
            &[""],
            &[&[
                ("flinkConfiguration/kubernetes.taskmanager.service-account", Name(ServiceAccount)),
                ("serviceAccount", Name(ServiceAccount)),
                ("flinkConfiguration/kubernetes.service-account", Name(ServiceAccount)),
                ("taskManager/podTemplate/spec", Spec),
                ("podTemplate/spec", Spec),
            ]],
        )
    },
];
