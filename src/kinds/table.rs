//! The table of kinds. Each part names the controller's source that it was read from.

use super::{
    Kind,
    Layer::{self, Map, Own, Prefixed},
    Part::{self, Container, Name, SecretKey, Spec, StorageUri, Variable, Volume},
    Path, Pod,
};
use crate::settings::ReferenceKind::{ConfigMap, PriorityClass, Secret, ServiceAccount};

pub const RAY: &str = "ray.io";

pub const DESCRIBING_GROUPS: [&str; 5] = [
    "apiextensions.k8s.io",
    "kyverno.io",
    "policies.kubewarden.io",
    "constraints.gatekeeper.sh",
    "mutations.gatekeeper.sh",
];

pub static KINDS: [Kind; 17] = [
    Kind { has_fixed_template: true, ..kind("batch", "Job", &[]) },
    ray("RayCluster"),
    ray("RayService"),
    Kind { has_submitter: true, ..ray("RayJob") },
    // KubeRay, raycronjob_controller.go: each RayJob is a copy of `jobTemplate`, without labels.
    Kind { root: "jobTemplate", has_submitter: true, ..ray("RayCronJob") },
    // Kubeflow, notebook_controller.go: an update of the StatefulSet leaves its template's labels.
    Kind { copies_labels_once: true, ..kind("kubeflow.org", "Notebook", NOTEBOOK) },
    Kind { scaling: KSERVE_SCALING, ..kind("serving.kserve.io", "InferenceService", KSERVE) },
    kind("serving.kserve.io", "LLMInferenceService", KSERVE_LLM),
    kind("serving.knative.dev", "Service", KNATIVE_TEMPLATE),
    kind("serving.knative.dev", "Configuration", KNATIVE_TEMPLATE),
    kind("serving.knative.dev", "Revision", KNATIVE_REVISION),
    spark("SparkApplication"),
    // A schedule copies its own labels to each SparkApplication.
    Kind { root: "template", ..spark("ScheduledSparkApplication") },
    argo("Workflow"),
    // Argo, workflow/common/convert.go
    Kind {
        root: "workflowSpec",
        labels_of_runs: Some("workflowMetadata/labels"),
        ..argo("CronWorkflow")
    },
    Kind { variable: Some("$("), ..kind("tekton.dev", "TaskRun", TASK_RUN) },
    Kind { variable: Some("$("), ..kind("tekton.dev", "PipelineRun", PIPELINE_RUN) },
];

type Parts = &'static [(Path, Part)];

const fn kind(group: &'static str, kind: &'static str, pods: &'static [Pod]) -> Kind {
    Kind {
        group,
        kind,
        root: "",
        pods,
        beside_templates: &[],
        has_submitter: false,
        labels_of_runs: None,
        copies_labels_once: false,
        has_fixed_template: false,
        variable: None,
        claim_on_demand: None,
        scaling: &[],
    }
}

/// A Pod that gets the object's own labels, and no others.
const fn pod(at: &'static [Path], parts: &'static [Parts]) -> Pod {
    Pod { at, having: &[], labels: &[Own], add_labels_to: Own, parts, may_inherit_account: false }
}

// KubeRay, controllers/ray/common/pod.go. A job or a service has its cluster's spec in a field.
const fn ray(name: &'static str) -> Kind {
    Kind { beside_templates: RAY_CLUSTER, ..kind(RAY, name, &[]) }
}
const RAY_CLUSTER: Parts = &[
    ("authOptions/secretName", Name(Secret)),
    ("*/authOptions/secretName", Name(Secret)),
    ("gcsFaultToleranceOptions/*", Variable),
    ("*/gcsFaultToleranceOptions/*", Variable),
];

const NOTEBOOK: &[Pod] = &[pod(&["template"], &[&[("./spec", Spec)]])];

// KServe, pkg/controller/v1beta1/inferenceservice/components. A component is a pod spec, with more
// containers in fields such as `model`. Beneath these labels lie the ServingRuntime's.
const KSERVE: &[Pod] = &[
    Pod {
        labels: &[Own, Map("./labels")],
        ..pod(&["predictor", "transformer", "explainer"], KSERVE_COMPONENT)
    },
    Pod {
        labels: &[Own, Map("predictor/labels")],
        ..pod(&["predictor/workerSpec"], KSERVE_COMPONENT)
    },
];
const KSERVE_COMPONENT: &[Parts] = &[&[
    (".", Spec),
    ("./*", Container),
    ("./*/storageUri", StorageUri),
    ("./storageUris/*/uri", StorageUri),
]];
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
    llm_pod(&["", "prefill"], &[Map("./labels")], &[&[("./template", Spec)], LLM_MODEL]),
    llm_pod(&["worker"], &[Map("labels")], &[&[(".", Spec)], LLM_MODEL]),
    llm_pod(&["prefill/worker"], &[Map("prefill/labels")], &[&[(".", Spec)], LLM_MODEL]),
    llm_pod(&["router/scheduler"], &[Map("./labels")], &[&[("./template", Spec)]]),
];
const LLM_MODEL: Parts = &[("model/uri", StorageUri), ("model/lora/adapters/*/uri", StorageUri)];
const fn llm_pod(at: &'static [Path], labels: &'static [Layer; 1], parts: &'static [Parts]) -> Pod {
    let [add_labels_to] = *labels;
    Pod { labels, add_labels_to, may_inherit_account: true, ..pod(at, parts) }
}

// Knative Serving, pkg/reconciler/{configuration,revision}/resources: a Revision is a copy of the
// template, and its labels become its Pods'. Those of the Service do not.
const TEMPLATE_LABELS: Layer = Map("./metadata/labels");
const KNATIVE_TEMPLATE: &[Pod] = &[Pod {
    labels: &[TEMPLATE_LABELS],
    add_labels_to: TEMPLATE_LABELS,
    ..pod(&["template"], &[&[("./spec", Spec)]])
}];
const KNATIVE_REVISION: &[Pod] = &[pod(&[""], &[&[(".", Spec)]])];

// Spark Operator, internal/controller/sparkapplication/submission.go, whose later options win.
const fn spark(name: &'static str) -> Kind {
    Kind {
        claim_on_demand: Some("OnDemand"),
        scaling: &["instances"],
        ..kind("sparkoperator.k8s.io", name, SPARK)
    }
}
const SPARK: &[Pod] = &[
    Pod {
        labels: &spark_labels("spark.kubernetes.driver.label."),
        ..pod(&["driver"], &[SPARK_DRIVER_ACCOUNT, SPARK_POD])
    },
    // Spark runs an executor that has no service account of its own as the driver's.
    Pod {
        labels: &spark_labels("spark.kubernetes.executor.label."),
        ..pod(&["executor"], &[SPARK_EXECUTOR_ACCOUNT, SPARK_DRIVER_ACCOUNT, SPARK_POD])
    },
];
const fn spark_labels(option: &'static str) -> [Layer; 4] {
    [Map("./template/metadata/labels"), Prefixed("sparkConf", option), Own, Map("./labels")]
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
    Kind { variable: Some("{{"), ..kind("argoproj.io", name, ARGO) }
}
const ARGO_LABELS: Layer = Map("podMetadata/labels");
const ARGO: &[Pod] = &[
    Pod {
        having: &["container", "script", "containerSet", "resource", "data"],
        labels: &[ARGO_LABELS, Map("templateDefaults/metadata/labels"), TEMPLATE_LABELS],
        add_labels_to: ARGO_LABELS,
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
    Pod { labels: &[ARGO_LABELS], add_labels_to: ARGO_LABELS, ..pod(at, &[ARGO_WORKFLOW]) }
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
const TASK_RUN: &[Pod] = &[pod(&[""], &[TEKTON_RUN, TEKTON_TASK])];
const PIPELINE_RUN: &[Pod] = &[
    Pod {
        labels: &[Map("./taskSpec/metadata/labels"), Own],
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
