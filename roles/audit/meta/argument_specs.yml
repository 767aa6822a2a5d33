---
argument_specs:
  main:
    short_description: Say what is wrong with a node, where, and what to do
    description:
      - Runs M(nodeready.k8s.node_audit), writes one report for all hosts of the play and prints a summary. It changes no node.
      - Each host's result is left in C(nodeready_audit). The role needs the linear strategy.
    author: The nodeready.k8s maintainers (@nodeready)
    options:
      nodeready_root:
        description: The node's root directory, such as a mounted disk.
        type: str
        default: /
      nodeready_source:
        description: A disk image, archive or support bundle on the controller, to read in place of the host.
        type: str
      nodeready_versions:
        description: Versions to assume, as a mapping or as C(kubelet=1.34.3,containerd=2.1.9).
        type: dict
        default: {}
      nodeready_settings:
        description:
          - Your own settings, as a list of module calls, its JSON text, or the name of a file on the controller.
          - A node that differs gets a warning.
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
        description: The nameservers that the node should use, beside those that DHCP offered.
        type: list
        elements: str
        default: []
      nodeready_follow_dhcp:
        description: Whether the proposed repair replaces a stray nameserver with what DHCP offered.
        type: bool
        default: false
      nodeready_resolve_names:
        description: Host names to ask each nameserver for. Without any, no query is sent.
        type: list
        elements: str
        default: []
      nodeready_dns_timeout:
        description: Seconds to wait for the answers.
        type: float
        default: 4
      nodeready_ask_api_server:
        description: Whether a node that has joined asks its own API server for its Node, with the kubelet's credentials.
        type: bool
        default: true
      nodeready_user_data_file:
        description: Judges the node as it will be after a first boot with this user data, a file on the controller.
        type: str
        default: ""
      nodeready_waivers:
        description: Accepted findings, each with C(id), C(reason), C(expires) and optionally C(path).
        type: list
        elements: dict
        default: []
      nodeready_fail_on:
        description:
          - Which hosts fail once the report is written. V(error) fails those with an error and those that could not be audited.
            V(warning) adds those with a warning or a check that could not run.
        type: str
        choices: [error, warning, never]
        default: error
      nodeready_report_dir:
        description: The folder on the controller for C(report.html), C(report.json) and C(junit.xml), relative to the working directory.
        type: str
        default: nodeready-report
      nodeready_report_publish:
        description: Also hand the report on as a job artifact, for the playbook C(nodeready.k8s.merge_reports).
        type: bool
        default: false
