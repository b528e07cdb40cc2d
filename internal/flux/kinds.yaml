# Every kind of the groups that Kubernetes, Flux and Flux Operator define, by scope. Kinds that have been removed stay.
# A test holds Kubernetes' groups to client-go. The others are from the CRDs in each controller's config/crd/bases.

"":
  namespaced: [Binding, ConfigMap, Endpoints, Event, LimitRange, PersistentVolumeClaim, Pod, PodTemplate, ReplicationController,
    ResourceQuota, Secret, Service, ServiceAccount]
  cluster: [ComponentStatus, Namespace, Node, PersistentVolume]
admissionregistration.k8s.io:
  cluster: [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding, MutatingWebhookConfiguration, ValidatingAdmissionPolicy,
    ValidatingAdmissionPolicyBinding, ValidatingWebhookConfiguration]
apiextensions.k8s.io: {cluster: [CustomResourceDefinition]}
apiregistration.k8s.io: {cluster: [APIService]}
apps: {namespaced: [ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet]}
authentication.k8s.io: {cluster: [SelfSubjectReview, TokenReview]}
authorization.k8s.io:
  namespaced: [LocalSubjectAccessReview]
  cluster: [SelfSubjectAccessReview, SelfSubjectRulesReview, SubjectAccessReview]
autoscaling: {namespaced: [HorizontalPodAutoscaler]}
batch: {namespaced: [CronJob, Job]}
certificates.k8s.io: {namespaced: [PodCertificateRequest], cluster: [CertificateSigningRequest, ClusterTrustBundle]}
coordination.k8s.io: {namespaced: [Lease, LeaseCandidate]}
discovery.k8s.io: {namespaced: [EndpointSlice]}
events.k8s.io: {namespaced: [Event]}
extensions: {namespaced: [DaemonSet, Deployment, Ingress, NetworkPolicy, ReplicaSet], cluster: [PodSecurityPolicy]}
flowcontrol.apiserver.k8s.io: {cluster: [FlowSchema, PriorityLevelConfiguration]}
internal.apiserver.k8s.io: {cluster: [StorageVersion]}
networking.k8s.io: {namespaced: [Ingress, NetworkPolicy], cluster: [IPAddress, IngressClass, ServiceCIDR]}
node.k8s.io: {cluster: [RuntimeClass]}
policy: {namespaced: [Eviction, PodDisruptionBudget], cluster: [PodSecurityPolicy]}
rbac.authorization.k8s.io: {namespaced: [Role, RoleBinding], cluster: [ClusterRole, ClusterRoleBinding]}
resource.k8s.io:
  namespaced: [ResourceClaim, ResourceClaimTemplate]
  cluster: [DeviceClass, DeviceTaintRule, ResourcePoolStatusRequest, ResourceSlice]
scheduling.k8s.io: {namespaced: [PodGroup, Workload], cluster: [PriorityClass]}
storage.k8s.io:
  namespaced: [CSIStorageCapacity]
  cluster: [CSIDriver, CSINode, StorageClass, VolumeAttachment, VolumeAttributesClass]
storagemigration.k8s.io: {cluster: [StorageVersionMigration]}

helm.toolkit.fluxcd.io: {project: Flux, namespaced: [HelmRelease]}
image.toolkit.fluxcd.io: {project: Flux, namespaced: [ImagePolicy, ImageRepository, ImageUpdateAutomation]}
kustomize.toolkit.fluxcd.io: {project: Flux, namespaced: [Kustomization]}
notification.toolkit.fluxcd.io: {project: Flux, namespaced: [Alert, Provider, Receiver]}
source.extensions.fluxcd.io: {project: Flux, namespaced: [ArtifactGenerator]}
source.toolkit.fluxcd.io:
  project: Flux
  namespaced: [Bucket, ExternalArtifact, GitRepository, HelmChart, HelmRepository, OCIRepository]

fluxcd.controlplane.io: {project: Flux Operator, namespaced: [FluxInstance, FluxReport, ResourceSet, ResourceSetInputProvider]}
