---
argument_specs:
  main:
    short_description: Repair a fleet in batches, with drains, a health watch and rollback
    description:
      - Plans on every host, then repairs a canary, the other workers in batches, and each control plane alone.
      - It stops at the first failure, and leaves each host's outcome in C(nodeready_remediation).
      - It makes its own batches, so the play needs no C(serial).
    author: The nodeready.k8s maintainers (@nodeready)
    options:
      nodeready_root:
        description: The node's root directory. On any but C(/) only files are changed.
        type: str
        default: /
      nodeready_versions:
        description: Versions to assume, as a mapping or as C(kubelet=1.34.3,containerd=2.1.9).
        type: dict
        default: {}
      nodeready_settings:
        description:
          - Your own settings, as a list of module calls, its JSON text, or the name of a file on the controller.
          - They are rolled out together with the repairs.
        type: raw
        default: []
      nodeready_runtime:
        description: The kubelet's runtime, such as C(containerd), for an image that has several enabled.
        type: str
        default: auto
      nodeready_purpose:
        description: With V(image), a machine id or node credentials are findings.
        type: str
        choices: [node, image]
        default: node
      nodeready_nameservers:
        description: The nameservers that the node should use, which replace a stray one.
        type: list
        elements: str
        default: []
      nodeready_follow_dhcp:
        description: Replace a stray nameserver with what DHCP offered instead.
        type: bool
        default: false
      nodeready_waivers:
        description: Accepted findings, each with C(id), C(reason), C(expires) and optionally C(path).
        type: list
        elements: dict
        default: []
      nodeready_only:
        description: Ids or families to repair; all errors and warnings when empty. For advice, you must give its id.
        type: list
        elements: str
        default: []
      nodeready_skip:
        description: Ids or families to leave alone.
        type: list
        elements: str
        default: []
      nodeready_allow_disruption:
        description: The most that a repair may need. One that needs more is skipped and reported.
        type: str
        choices: [none, restart, drain]
        default: none
      nodeready_save_plan:
        description: Where on the controller check mode saves the plan; empty for nowhere.
        type: str
        default: nodeready-plan.json
      nodeready_plan:
        description: A saved plan to apply. It decides the repairs and the disruption, whatever the variables above say.
        type: str
        default: ""
      nodeready_from_report:
        description: The report.json of an audit. It gives each host's root, versions and waivers as they were audited.
        type: str
      nodeready_cause:
        description: The cause in that report to repair, on its hosts alone. Copy it from the report's repair command.
        type: str
      nodeready_run:
        description: The run's label, by default made from the time. For a rollback, the run to undo.
        type: str
        default: ""
      nodeready_rollback:
        description: Undo the run named in O(nodeready_run) instead of repairing.
        type: bool
        default: false
      nodeready_restore_errors:
        description: Whether a rollback may restart a node with files that have an error. It may then not come back.
        type: bool
        default: false
      nodeready_canary:
        description: How many workers go first, as a number or a percentage of those to change; 0 for none.
        type: raw
        default: 1
      nodeready_batch_size:
        description: How many workers go together after that. Control planes always go one at a time, last.
        type: raw
        default: 10%
      nodeready_max_unavailable:
        description:
          - The most workers that may be out of service at once, as a number or a percentage of the cluster's.
          - Those that are down or cordoned already count too. Control planes count separately.
        type: raw
        default: 25%
      nodeready_skip_unavailable:
        description: Go on without the hosts that are unreachable or refused at the start. They still fail at the end.
        type: bool
        default: false
      nodeready_take_over:
        description: Finish the nodes that a rollout on another controller holds, because you know that it is dead.
        type: bool
        default: false
      nodeready_ask_api_server:
        description: Whether each node asks its API server for its own Node, with the kubelet's credentials.
        type: bool
        default: true
      nodeready_use_cluster:
        description: Whether to use kubectl. Without it nothing is drained, and health is judged on the node alone.
        type: bool
        default: true
      nodeready_kubectl_host:
        description: The host that runs kubectl.
        type: str
        default: localhost
      nodeready_kubectl_become:
        description: Whether kubectl runs with C(become) there.
        type: bool
        default: false
      nodeready_kubectl:
        description: The program, 1.20 or later.
        type: str
        default: kubectl
      nodeready_kubeconfig:
        description: The kubeconfig on that host; empty for kubectl's default.
        type: str
        default: ""
      nodeready_kube_context:
        description: The context in it; empty for the current one.
        type: str
        default: ""
      nodeready_node_name:
        description: The host's Node; by default found by its host name, or else by its machine id.
        type: str
        default: ""
      nodeready_drain_timeout:
        description: Seconds that a drain may take.
        type: int
        default: 600
      nodeready_drain_unmanaged_pods:
        description: Also evict pods that no controller will create again.
        type: bool
        default: false
      nodeready_drain_emptydir_pods:
        description: Also evict pods with C(emptyDir) volumes, whose data is lost.
        type: bool
        default: false
      nodeready_health_timeout:
        description: Seconds that each restart, the node's own health and Ready may each take.
        type: int
        default: 180
      nodeready_health_period:
        description: Seconds for which the node must then stay healthy.
        type: int
        default: 60
      nodeready_keep_backups:
        description: How many backups to keep on a node that was changed, and at least one. One run stays or goes together.
        type: int
        default: 10
