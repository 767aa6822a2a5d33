---
argument_specs:
  main:
    short_description: Audit the nodes, found a cluster on the first control plane and join the others
    description:
      - Control planes join one at a time, and stop at the first that fails. Workers then join together.
      - Each join uses a token that is made for it and deleted afterwards. Nodes that have joined are left alone.
      - It installs no network add-on, so nodes are Ready only once you have.
      - Run it with become and the linear strategy.
    options:
      nodeready_control_plane_group:
        description: The inventory group of the control planes. Every other host of the play becomes a worker.
        type: str
        default: control_plane
      nodeready_control_plane_endpoint:
        description: The address that all control planes share, unless the init configuration has it.
        type: str
        default: ""
      nodeready_init_config:
        description: The configuration for kubeadm init, as the option C(config) of M(nodeready.k8s.kubeadm).
        type: raw
        default: ""
      nodeready_init_args:
        description: More arguments for kubeadm init, as a list or one string.
        type: raw
        default: []
      nodeready_join_config:
        description: The configuration for kubeadm join. The role adds the endpoint, token, CA hash and certificate key.
        type: raw
        default: ""
      nodeready_join_args:
        description: More arguments for kubeadm join, as a list or one string.
        type: raw
        default: []
      nodeready_token_ttl:
        description:
          - How long a bootstrap token lives if it cannot be deleted.
          - The workers' token lives one O(nodeready_kubeadm_timeout) longer for each further round of C(--forks).
        type: str
        default: 15m
      nodeready_kubeadm_timeout:
        description: Seconds that one node's init or join may take.
        type: int
        default: 600
      nodeready_kubeadm_executable:
        description: The name or path of kubeadm.
        type: str
        default: kubeadm
      nodeready_kubeadm_reset:
        description: Run kubeadm reset on a half-joined node, instead of failing there.
        type: bool
        default: false
      nodeready_fail_on:
        description: The lowest severity of an audit finding that keeps a node from joining.
        type: str
        choices: [error, warning, never]
        default: error
      nodeready_nameservers:
        description: The nameservers that the node should use, beside those that DHCP offered.
        type: list
        elements: str
        default: []
      nodeready_waivers:
        description: Findings that are accepted, as the option C(waivers) of M(nodeready.k8s.node_audit).
        type: list
        elements: dict
        default: []
