---
- name: Refuse misspelt variables  # noqa: run-once[task]
  nodeready.k8s._variables:
    unused: "{{ nodeready_never_used | combine(nodeready_not_for_rollback if nodeready_rollback | bool else {}) }}"
  vars:
    nodeready_never_used:
      nodeready_source: a source can only be read, and this role would change the host itself
    nodeready_not_for_rollback:
      nodeready_only: a rollback undoes the whole of a run
      nodeready_skip: a rollback undoes the whole of a run
  run_once: true

# A step records a problem in nodeready_remediation instead of failing, so that the rest of its batch is seen through.
- name: Plan and roll out
  any_errors_fatal: true
  module_defaults:
    nodeready.k8s._remediate:
      name: "{{ inventory_hostname }}"
      root: "{{ nodeready_root }}"
      from_report: "{{ nodeready_from_report | default('') }}"
      cause: "{{ nodeready_cause | default('') }}"
      rollback: "{{ nodeready_rollback }}"
      ask_api_server: "{{ nodeready_ask_api_server }}"
      kubectl: "{{ nodeready_kubectl }}"
      kubeconfig: "{{ nodeready_kubeconfig }}"
      context: "{{ nodeready_kube_context }}"
      drain_timeout: "{{ nodeready_drain_timeout }}"
      health_timeout: "{{ nodeready_health_timeout }}"
      health_period: "{{ nodeready_health_period }}"
    nodeready.k8s._rollout:
      rollback: "{{ nodeready_rollback }}"
      max_unavailable: "{{ nodeready_max_unavailable | string }}"
  block:
    - name: Work out each host's change
      nodeready.k8s._remediate:
        step: survey
        run: "{{ nodeready_run }}"
        plan: "{{ nodeready_plan }}"
        restore_errors: "{{ nodeready_restore_errors }}"
        take_over: "{{ nodeready_take_over }}"
        only: "{{ nodeready_only }}"
        skip: "{{ nodeready_skip }}"
        allow_disruption: "{{ nodeready_allow_disruption }}"
        use_cluster: "{{ nodeready_use_cluster }}"
        node: "{{ nodeready_node_name }}"
        versions: "{{ nodeready_versions }}"
        runtime: "{{ nodeready_runtime }}"
        settings: "{{ nodeready_settings }}"
        purpose: "{{ nodeready_purpose }}"
        nameservers: "{{ nodeready_nameservers }}"
        follow_dhcp: "{{ nodeready_follow_dhcp }}"
        waivers: "{{ nodeready_waivers }}"
      register: nodeready_remediation

    - name: Find the hosts in the cluster
      nodeready.k8s._remediate: {step: inspect, host: "{{ nodeready_remediation }}"}
      register: nodeready_remediation
      delegate_to: "{{ nodeready_kubectl_host }}"
      become: "{{ nodeready_kubectl_become | bool }}"
      throttle: 10

    - name: Show the plan  # noqa: run-once[task]
      nodeready.k8s._rollout:
        step: schedule
        run: "{{ nodeready_run }}"
        plan: "{{ nodeready_plan }}"
        save_plan: "{{ nodeready_save_plan }}"
        canary: "{{ nodeready_canary | string }}"
        batch_size: "{{ nodeready_batch_size | string }}"
        skip_unavailable: "{{ nodeready_skip_unavailable }}"
      run_once: true
      register: nodeready_rollout

    - name: Go through the batches
      ansible.builtin.include_tasks: turn.yml
      loop: "{{ range(1, nodeready_rollout.batches | length + 1) | list if nodeready_remediation.status == 'planned' else [] }}"
      loop_control:
        loop_var: nodeready_batch

    - name: Fail for the hosts that were left out
      ansible.builtin.fail:
        msg: "{{ nodeready_rollout.failures[inventory_hostname] }}"
      when: nodeready_remediation.problem != ''
