---
# The releases that `make tables` reads. docs/releases.md says how to add one.
#
# tag: the ref to read. libraries: the ref of the repositories split off from Kubernetes, where that is not the tag
# with v0 for v1; one of them can have its own, under its name. unreleased: the ref is from before the release.
# notes: what changed in a part, used only while upstream does not give that part. Names stand under their new value.
kubelet:
  "1.17": {tag: v1.17.2}
  "1.18": {tag: v1.18.0}
  "1.19":
    tag: v1.19.2
    notes:
      flags:
        source: the release notes, and the kubelets on either side
        string: containerd-namespace logging-format
        bool: kernel-memcg-notification
        removed: bootstrap-checkpoint-path experimental-dockershim experimental-dockershim-root-directory
  "1.20": {tag: v1.20.0}
  "1.21": {tag: v1.21.2}
  "1.22": {tag: v1.22.3}
  "1.23": {tag: v1.23.14}
  "1.24": {tag: v1.24.15}
  "1.25": {tag: v1.25.15}
  "1.26":
    tag: v1.26.11
    notes:
      flags:
        source: the release notes, and the kubelets on either side
        mapStringString: topology-manager-policy-options
        removed: >-
          add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
          skip-headers skip-log-headers stderrthreshold
  "1.27":
    tag: v1.27.7
    notes:
      flags:
        source: the release notes, and the kubelets on either side
        removed: container-runtime master-service-namespace
  "1.28":
    tag: v1.28.9
    notes:
      flags:
        source: the release notes, and the kubelets on either side
        string: config-dir
  "1.29": {tag: v1.29.14}
  "1.30": {tag: v1.30.10}
  "1.31": {tag: v1.31.12}
  "1.32": {tag: v1.32.10}
  "1.33": {tag: v1.33.3}
  "1.34": {tag: v1.34.2}
  "1.35":
    tag: v1.35.2
    notes:
      flags:
        source: the release notes
        removed: pod-infra-container-image
  "1.36":
    tag: v1.36.3
    notes:
      flags:
        source: no change is known
      gates:
        source: >-
          the history of each gate in a third party's copy of 1.37's pkg/features/kube_features.go, and the gates of
          apiserver, client-go and component-base. An unsure gate is gone in 1.37, and may have gone in 1.36.
        alpha off: >-
          CRIListStreaming DRAListTypeAttributes DRANodeAllocatableResources DRAResourcePoolStatus
          DRAWorkloadResourceClaims ImageVolumeWithDigest ManifestBasedAdmissionControlConfig NativeHistograms
          PersistentVolumeClaimUnusedSinceTime PodLevelResourceManagers PodsAPI ShardedListAndWatch
          TopologyAwareWorkloadScheduling WorkloadWithJob
        beta off: DRADeviceTaintRules MaxUnavailableStatefulSet
        beta on: >-
          AtomicFIFO CRDObservedGenerationTracking ClientsAllowCARotation ClientsAllowTLSCacheGC ComponentFlagz
          ComponentStatusz ConstrainedImpersonation DRAConsumableCapacity DRADeviceBindingConditions DRADeviceTaints
          DRAExtendedResource DRAPartitionableDevices DRAResourceClaimGranularStatusAuthorization
          DeclarativeValidationBeta ExtendWebSocketsToKubelet InPlacePodLevelResourcesVerticalScaling
          InPlacePodVerticalScalingInitContainers MutablePodResourcesForSuspendedJobs
          MutableSchedulingDirectivesForSuspendedJobs NodeDeclaredFeatures PLEGOnDemandRelist
          RelaxedServiceNameValidation ReloadKubeletClientCAFile ResourceHealthStatus ResourceHealthStatusMessage
          RestartAllContainersOnContainerExits StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob
          StaleControllerConsistencyReplicaSet StaleControllerConsistencyStatefulSet StrictIPCIDRValidation
          UnknownVersionInteroperabilityProxy UnlockWhileProcessingFIFO WatchCacheInitializationPostStartHook
        ga on: AllowServiceExternalIPs CustomCPUCFSQuotaPeriod DRAPrioritizedList MutatingAdmissionPolicy
        ga on locked: >-
          CSIServiceAccountTokenSecrets DRAAdminAccess DeclarativeValidation ExternalServiceAccountTokenSigner
          ImageVolume InOrderInformers KubeletFineGrainedAuthz KubeletPSI KubeletPodResourcesDynamicResources
          KubeletPodResourcesGet MutableCSINodeAllocatableCount NodeLogQuery ProcMountType SELinuxChangePolicy
          SELinuxMountReadWriteOncePod UserNamespacesSupport VolumeAttributesClass
        deprecated on: DisableCPUQuotaWithExclusiveCPUs ServiceCIDRStatusFieldWiping
        deprecated off: DeclarativeValidationTakeover
        deprecated on locked: DisableNodeKubeProxyVersion
        deprecated off locked: GitRepoVolumeDriver SeparateCacheWatchRPC
        unsure on locked: >-
          AnyVolumeDataSource AuthorizeNodeWithSelectors CSIMigrationPortworx HonorPVReclaimPolicy
          JobBackoffLimitPerIndex JobPodReplacementPolicy JobSuccessPolicy LogarithmicScaleDown MemoryManager
          OrderedNamespaceDeletion PodLifecycleSleepAction PodLifecycleSleepActionAllowZero RelaxedDNSSearchValidation
          SchedulerQueueingHints ServiceTrafficDistribution SidecarContainers TopologyAwareHints
        unsure on: PreventStaticPodAPIReferences
        unsure off: GangScheduling InPlacePodVerticalScalingAllocatedStatus InTreePluginPortworxUnregister
        removed: StructuredAuthorizationConfiguration WatchFromStorageWithoutResourceVersion
      needs:
        source: no change is known
  "1.37":
    tag: v1.37.0
    libraries: v0.37.0-beta.0
    kubelet: 63b3249724f7d89a8aa48f9acb3811f193c9aa68
    unreleased: true
    notes:
      flags:
        source: a copy of the release notes, and the 18 flags that 1.36's globalflags_linux.go deprecates
        removed: >-
          application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace
          enable-load-reader event-storage-age-limit event-storage-event-limit global-housekeeping-interval
          log-cadvisor-usage machine-id-file storage-driver-buffer-duration storage-driver-db storage-driver-host
          storage-driver-password storage-driver-secure storage-driver-table storage-driver-user
      gates:
        source: >-
          a third party's copy of pkg/features/kube_features.go, whose alpha and beta gates agree with the website's
          reference of 1.37
        alpha off: >-
          APIServerWebhookAuthenticationToken AtomicWriteVolumeUserFields CompositePodGroup
          ConsistentListFromCacheSkipTimeoutFallback DRADerivedAttributes DRADeviceCompatibilityGroups
          DRAOptionalNodeOperations DRAPartitionableDevicesType DefaultPodSysctls EmptyDirVolumeMode EvictionRequestAPI
          GRPCContainerProbeTLS H2CContainerProbe InPlacePodVerticalScalingMemoryBackedVolumes
          InPlacePodVerticalScalingSchedulerPreemption InterPodAffinityHostnameFastPath
          KubeProxyNFTablesLocalhostNodePorts KubeletAllocatedPodsEndpoint NodeLifecycleConditions
          PodGroupPreemptionPolicy SchedulerPreQueueingHints StatefulSetRecreateStrategy VolumeBindMountOptions
        beta off: >-
          DRAFractionalCapacityRange DRAWorkloadResourceClaims GenericWorkload PodAndContainerStatsFromCRI
          PodLevelResourceManagers
        beta on: >-
          AllowUnsafeMalformedObjectDeletion ConcurrentWatchObjectDecode EtcdRangeStream
          ExcludeAdmissionWebhookVirtualResources HPAGeneration HPAOptimizedSelectorStore HPAScaleToZero
          HugepageAwareEviction KubeletInUserNamespace ManifestBasedAdmissionControlConfig MaxUnavailableStatefulSet
          MemoryQoS NFTablesNetlink NativeHistograms NodeControllerLeaseCircuitBreaker
          PersistentVolumeClaimUnusedSinceTime PodLevelResourcesFixDefaulting PodLevelResourcesFixKubeletQOSClass
          PodsAPI StaleControllerConsistencyHPA StorageCapacityScoring VolumeLimitScaling WatchListCompression
          WebhookRoundTripLoadBalancing
        ga on: >-
          ClusterTrustBundle ClusterTrustBundleProjection DRADeviceTaintRules DRADeviceTaints PodCertificateRequest
          SELinuxMount StorageVersionMigrator
        ga on locked: >-
          DRAExtendedResource DRAPrioritizedList DRAResourceClaimDeviceStatus HPAConfigurableTolerance HostnameOverride
          InPlacePodVerticalScalingInitContainers NodeDeclaredFeatures PLEGOnDemandRelist
          PodReadyToStartContainersCondition RelaxedServiceNameValidation TopologyManagerPolicyOptions
          WatchCacheInitializationPostStartHook
        deprecated on: KubeProxyIPVS
        deprecated on locked: DisableCPUQuotaWithExclusiveCPUs
        deprecated off locked: DeclarativeValidationTakeover
        removed: >-
          APIServerTracing AnonymousAuthConfigurableEndpoints AnyVolumeDataSource AuthorizeNodeWithSelectors
          AuthorizeWithSelectors BtreeWatchCache CSIMigrationPortworx ConsistentListFromCache GangScheduling
          HonorPVReclaimPolicy InPlacePodVerticalScalingAllocatedStatus InTreePluginPortworxUnregister
          JobBackoffLimitPerIndex JobPodReplacementPolicy JobSuccessPolicy LogarithmicScaleDown MemoryManager
          OrderedNamespaceDeletion PodLifecycleSleepAction PodLifecycleSleepActionAllowZero
          PreventStaticPodAPIReferences RelaxedDNSSearchValidation ResilientWatchCacheInitialization RetryGenerateName
          SchedulerQueueingHints ServiceTrafficDistribution SidecarContainers StreamingCollectionEncodingToJSON
          StreamingCollectionEncodingToProtobuf StructuredAuthenticationConfiguration TopologyAwareHints
      needs:
        source: the same copy, without what is needed of a gate that is locked on
        AtomicFIFO: >-
          NodeControllerLeaseCircuitBreaker StaleControllerConsistencyDaemonSet StaleControllerConsistencyHPA
          StaleControllerConsistencyJob StaleControllerConsistencyReplicaSet StaleControllerConsistencyStatefulSet
        DRAConsumableCapacity: DRAFractionalCapacityRange
        DRAPartitionableDevices: DRADeviceCompatibilityGroups
        DRAPartitionableDevices DRAResourcePoolStatus: DRAPartitionableDevicesType
        GenericWorkload: >-
          DRAWorkloadResourceClaims PodGroupPreemptionPolicy TopologyAwareWorkloadScheduling WorkloadWithJob
        GenericWorkload TopologyAwareWorkloadScheduling: CompositePodGroup
        PodLevelResources: PodLevelResourceManagers PodLevelResourcesFixDefaulting PodLevelResourcesFixKubeletQOSClass
        ResourceHealthStatus: ResourceHealthStatusMessage
crio:
  "1.17": {tag: v1.17.5}
  "1.18": {tag: v1.18.6}
  "1.19": {tag: v1.19.6}
  "1.20": {tag: v1.20.9}
  "1.21": {tag: v1.21.7}
  "1.22": {tag: v1.22.5}
  "1.23": {tag: v1.23.5}
  "1.24": {tag: v1.24.6}
  "1.25": {tag: v1.25.5}
  "1.26": {tag: v1.26.4}
  "1.27": {tag: v1.27.8}
  "1.28": {tag: v1.28.11}
  "1.29": {tag: v1.29.13}
  "1.30": {tag: v1.30.14}
  "1.31": {tag: v1.31.13}
  "1.32": {tag: v1.32.13}
  "1.33": {tag: v1.33.13}
  "1.34": {tag: v1.34.11}
  "1.35": {tag: v1.35.6}
  "1.36": {tag: v1.36.3}
  "1.37": {tag: 65f5ee4679eda11f7e82226b3c0596f07d7d0bd1, unreleased: true}
