# What each name in `integrations` adds to ownerKinds: every custom kind between what a person
# applies and its Pods, in each version that an owner reference can name.
argo:
  - {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow}
  - {apiVersion: argoproj.io/v1alpha1, kind: Workflow}
flink:
  - {apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment}
kserve:
  - {apiVersion: serving.kserve.io/v1alpha1, kind: InferenceGraph}
  - {apiVersion: serving.kserve.io/v1beta1, kind: InferenceService}
  - {apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceService}
  - {apiVersion: serving.kserve.io/v1alpha1, kind: LLMInferenceService}
  - {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet}
  - {apiVersion: serving.knative.dev/v1, kind: Service}
  - {apiVersion: serving.knative.dev/v1, kind: Configuration}
  - {apiVersion: serving.knative.dev/v1, kind: Revision}
spark:
  - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication}
  - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
tekton:
  - {apiVersion: tekton.dev/v1, kind: PipelineRun}
  - {apiVersion: tekton.dev/v1, kind: TaskRun}
  - {apiVersion: tekton.dev/v1beta1, kind: PipelineRun}
  - {apiVersion: tekton.dev/v1beta1, kind: TaskRun}
