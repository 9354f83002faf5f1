shared:
  - &pods {labels: {required: [{key: team, pattern: "^[a-z]+$"}], scope: pods}}
  - &team {labels: {team: a}}
  - &wrong {labels: {team: WRONG}}
  - &spec {containers: [{name: main}]}
  - &passes {silent: true, unpatched: true}
  - &at-own {denied: 400, says: [lacks the required label "team" in metadata.labels.]}
  - &step {name: main, container: {image: app}}

scenarios:
  - name: judges an InferenceService's Pods by its labels, and each component's over them
    settings: *pods
    steps:
      - create: &service {apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, spec: {predictor: {model: {storageUri: s3://a}}}}
        expect: *at-own
      - {create: {<<: *service, metadata: *team}, expect: *passes}
      - {create: {<<: *service, spec: {predictor: {<<: *team, workerSpec: {}}}}, expect: *passes}
      - {create: {<<: *service, spec: {predictor: *team, transformer: *spec}}, expect: *at-own}
      - {create: {<<: *service, metadata: *team, spec: {explainer: *wrong}}, expect: {denied: 400, says: ["in spec.explainer.labels:"]}}
      - bypass: {spec: {predictor: {labels: null, model: {storageUri: s3://a}}}}
      - {edit: {spec: {predictor: {minReplicas: 0, autoScaling: {metrics: []}}}}, expect: {says: [lacks]}}
      - {edit: {spec: {predictor: {model: {storageUri: s3://b}}}}, expect: {says: [lacks]}}
      - {edit: {spec: {transformer: *spec}}, expect: *at-own}

  - name: judges an LLMInferenceService's Pods by the labels of each part, and not by its own
    settings: *pods
    steps:
      - create: &llm {apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceService, metadata: *team, spec: {model: {uri: hf://a}}}
        expect: {denied: 400, says: [in spec.labels.]}
      - {create: {<<: *llm, spec: {<<: *team, template: *spec, worker: *spec}}, expect: *passes}
      - create: {<<: *llm, spec: {<<: *team, prefill: {worker: *spec}, router: {scheduler: {}}}}
        expect: {denied: 400, says: [spec.prefill.labels, spec.router.scheduler.labels], neverSays: [worker]}

  - name: lets an LLMInferenceService's Pods inherit its own labels
    settings: {labels: {required: [team], inherit: [owner]}}
    steps:
      - {create: *llm, expect: *passes}

  - name: stamps an InferenceService, whose controller then passes the label on
    settings: {labels: {required: [team], inherit: [namespace]}}
    cluster: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: apps, <<: *team}}]}
    steps:
      - {create: *service, expect: {silent: true, stored: {/metadata/labels/team: a}}}

  - name: judges Knative's Pods by the template, and a Revision's by its own labels
    settings: *pods
    steps:
      - create: &knative {apiVersion: serving.knative.dev/v1, kind: Service, metadata: *team, spec: {template: {spec: *spec}}}
        expect: {denied: 400, says: [in spec.template.metadata.labels.]}
      - {create: {<<: *knative, kind: Configuration, spec: {template: {metadata: *team, spec: *spec}}}, expect: *passes}
      - {create: {<<: *knative, kind: Revision, spec: *spec}, expect: *passes}
      - {create: {<<: *knative, kind: Revision, metadata: {}, spec: *spec}, expect: *at-own}
      - {create: *knative, settings: {labels: {inherit: [owner]}}, expect: *passes}

  - name: expects a submitter in each run of a RayCronJob
    settings: *pods
    steps:
      - create: &cron {apiVersion: ray.io/v1, kind: RayCronJob, metadata: *team, spec: {jobTemplate: {rayClusterSpec: {headGroupSpec: {template: {metadata: *team}}}}}}
        expect: {denied: 400, says: [in spec.jobTemplate.submitterPodTemplate.metadata.labels., even without a template]}
      - {create: {<<: *cron, spec: {jobTemplate: {submissionMode: HTTPMode}}}, expect: *passes}
      - {create: *cron, settings: {labels: {inherit: [owner]}}, expect: *passes}

  - name: finds each place from which Spark takes a label
    settings: *pods
    steps:
      - {create: &spark {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {driver: *team, executor: {}}}, expect: *at-own}
      - {create: {<<: *spark, metadata: *team}, expect: *passes}
      - {create: {<<: *spark, spec: {driver: {template: {metadata: *team}}, executor: {}, sparkConf: {spark.kubernetes.executor.label.team: a}}}, expect: *passes}
      - {create: {<<: *spark, spec: {driver: {}, executor: {}, sparkConf: {spark.kubernetes.executor.label.team: a}}}, expect: *at-own}
      - {create: {<<: *spark, metadata: *team, spec: {driver: {template: {metadata: *wrong}}}}, expect: *passes}
      - {create: {<<: *spark, kind: ScheduledSparkApplication, spec: {template: {driver: {}}}}, expect: *at-own}

  - name: judges a Workflow's Pods by podMetadata and their templates, never by its own labels
    settings: *pods
    steps:
      - create: &workflow {apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: *team, spec: {templates: [*step, *step]}}
        expect: &at-pod-metadata {denied: 400, says: [label "team" in spec.podMetadata.labels.]}
      - {create: {<<: *workflow, spec: {podMetadata: *team, templates: [*step]}}, expect: *passes}
      - {create: {<<: *workflow, spec: {templates: [{<<: *step, metadata: *team}, {name: wait, suspend: {}}]}}, expect: *passes}
      - {create: {<<: *workflow, spec: {templates: [{steps: [[{inline: *step}]]}]}}, expect: *at-pod-metadata}
      - {create: {<<: *workflow, spec: {templates: [{dag: {tasks: [{templateRef: {name: x}}]}}]}}, expect: *at-pod-metadata}
      - {create: {<<: *workflow, spec: {workflowTemplateRef: {name: x}}}, expect: *at-pod-metadata}
      - create: {<<: *workflow, spec: {podMetadata: *team, templates: [*step, {<<: *step, metadata: *wrong}]}}
        expect: {denied: 400, says: ["in spec.templates[1].metadata.labels:"]}
      - {create: {<<: *workflow, spec: {podMetadata: {labels: {team: "{{workflow.parameters.team}}"}}, templates: [*step]}}, expect: *passes}
      - create: &nightly {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, spec: {workflowMetadata: *team, workflowSpec: {templates: [*step]}}}
        expect: {denied: 400, says: [in spec.workflowSpec.podMetadata.labels.]}
      - {create: *nightly, settings: {labels: {inherit: [owner]}}, expect: *passes}
      - {create: *workflow, expect: *passes}

  - name: lets an unlabelled Workflow report progress and be stopped
    settings: *pods
    stored: *workflow
    steps:
      - {edit: {status: {phase: Running}, spec: {shutdown: Stop}}, expect: {says: [lacks]}}

  - name: judges Tekton's Pods by the run's labels, and lets an unlabelled run be cancelled
    settings: *pods
    stored: &task-run {apiVersion: tekton.dev/v1, kind: TaskRun, spec: {taskRef: {name: build}}}
    steps:
      - {edit: {spec: {status: TaskRunCancelled}}, expect: {says: [lacks]}}
      - {create: *task-run, expect: *at-own}
      - {create: {<<: *task-run, metadata: *team}, expect: *passes}
      - {create: &run {apiVersion: tekton.dev/v1, kind: PipelineRun, spec: {pipelineRef: {name: ci}}}, expect: *at-own}
      - {create: {<<: *run, metadata: *team}, expect: *passes}
      - {create: {<<: *run, spec: {pipelineSpec: {tasks: [{taskSpec: {metadata: *team}}]}}}, expect: *passes}
      - {create: {<<: *run, spec: {pipelineSpec: {finally: [{taskRef: {name: tidy}}]}}}, expect: *at-own}
      - create: {<<: *run, metadata: *team, spec: {taskRunSpecs: [{metadata: *wrong}]}}
        expect: {denied: 400, says: ["in spec.taskRunSpecs[0].metadata.labels:"]}

  - name: warns that a label which a Notebook gets later does not reach its Pod
    settings: *pods
    stored: {apiVersion: kubeflow.org/v1, kind: Notebook, spec: {template: {spec: *spec}}}
    steps:
      - {audit: true, expect: {denied: 400, says: [delete that StatefulSet]}}
      - {edit: {metadata: *team}, expect: {says: [too late for its Pods, delete that StatefulSet]}}
      - {edit: {metadata: {annotations: {kubeflow-resource-stopped: now}}}, expect: *passes}
      - bypass: {metadata: {labels: null}}
      - {story: The Pod inherits what was never copied., edit: {metadata: *team}, settings: {labels: {inherit: [owner]}}, expect: *passes}
      - {edit: {metadata: {labels: {team: b}}}, expect: {says: [too late for its Pods]}}

  - name: judges KServe's canaries, graphs and tokenizer
    settings: *pods
    steps:
      - create: {<<: *service, spec: {predictor: *team, canary: [{predictor: {name: plain}}, {predictor: *wrong}]}}
        expect: {denied: 400, says: ["in spec.canary[1].predictor.labels:"], neverSays: [lacks]}
      - {create: {apiVersion: serving.kserve.io/v1alpha1, kind: InferenceGraph, spec: {nodes: {}}}, expect: *at-own}
      - create: &tokenizing {<<: *llm, spec: {<<: *team, router: {scheduler: {<<: *team, tokenizer: {}}}}}
        expect: {denied: 400, says: ["in the Pods of spec.router.scheduler.tokenizer. Those Pods can only inherit it"]}
      - {create: *tokenizing, settings: {labels: {inherit: [owner]}}, expect: *passes}

  - name: finds each place from which Flink takes a label
    settings: *pods
    steps:
      - create: &flink {apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: *team, spec: {jobManager: {podTemplate: {metadata: *team}}}}
        expect: {denied: 400, says: [in spec.podTemplate.metadata.labels.]}
      - {create: {<<: *flink, spec: {podTemplate: {metadata: *team}, taskManager: {podTemplate: {spec: *spec}}}}, expect: *passes}
      - create: {<<: *flink, spec: {podTemplate: {metadata: *team}, flinkConfiguration: {kubernetes.taskmanager.labels: "tier:a, team:WRONG"}}}
        expect: {denied: 400, says: ['"WRONG" for the label "team" in spec.flinkConfiguration.kubernetes.taskmanager.labels:']}
