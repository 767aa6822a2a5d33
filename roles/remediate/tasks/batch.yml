---
- name: Count the nodes that are out of service
  nodeready.k8s._remediate: {step: count, host: "{{ nodeready_remediation }}"}
  register: nodeready_remediation
  delegate_to: "{{ nodeready_kubectl_host }}"
  become: "{{ nodeready_kubectl_become | bool }}"
  throttle: 10

- name: Hold the batch to the limit on unavailable nodes  # noqa: run-once[task]
  nodeready.k8s._rollout: {step: admit, batches: "{{ nodeready_rollout.batches }}", number: "{{ nodeready_batch }}"}
  run_once: true
  register: nodeready_admission

- name: Note on the node that its repair begins
  nodeready.k8s._remediate:
    step: begin
    host: "{{ nodeready_remediation }}"
    run: "{{ nodeready_rollout.run }}"
    held: "{{ nodeready_admission.held[inventory_hostname] | default([]) }}"
  register: nodeready_remediation

- name: Cordon and drain
  nodeready.k8s._remediate:
    step: drain
    host: "{{ nodeready_remediation }}"
    drain_unmanaged_pods: "{{ nodeready_drain_unmanaged_pods }}"
    drain_emptydir_pods: "{{ nodeready_drain_emptydir_pods }}"
  register: nodeready_remediation
  delegate_to: "{{ nodeready_kubectl_host }}"
  become: "{{ nodeready_kubectl_become | bool }}"

- name: Change the files and restart
  nodeready.k8s._remediate:
    step: switch
    host: "{{ nodeready_remediation }}"
    run: "{{ nodeready_rollout.run }}"
    settings: "{{ nodeready_settings }}"
  register: nodeready_remediation

- name: Watch that the node is Ready
  nodeready.k8s._remediate: {step: watch, host: "{{ nodeready_remediation }}"}
  register: nodeready_remediation
  delegate_to: "{{ nodeready_kubectl_host }}"
  become: "{{ nodeready_kubectl_become | bool }}"

- name: Audit the node again
  nodeready.k8s._remediate: {step: verify, host: "{{ nodeready_remediation }}"}
  register: nodeready_remediation

- name: Keep the change if the node stayed healthy, or roll back
  nodeready.k8s._remediate: {step: confirm, host: "{{ nodeready_remediation }}"}
  register: nodeready_remediation

- name: Uncordon
  nodeready.k8s._remediate: {step: release, host: "{{ nodeready_remediation }}"}
  register: nodeready_remediation
  delegate_to: "{{ nodeready_kubectl_host }}"
  become: "{{ nodeready_kubectl_become | bool }}"

- name: Close the node's record and prune old backups
  nodeready.k8s._remediate: {step: finish, host: "{{ nodeready_remediation }}", keep_backups: "{{ nodeready_keep_backups }}"}
  register: nodeready_remediation

- name: Show the progress  # noqa: run-once[task]
  nodeready.k8s._rollout:
    step: report
    run: "{{ nodeready_rollout.run }}"
    batches: "{{ nodeready_rollout.batches }}"
    number: "{{ nodeready_batch }}"
  run_once: true
  register: nodeready_progress

- name: Stop at the first failure
  ansible.builtin.fail:
    msg: "{{ nodeready_progress.failures[inventory_hostname] }}"
  when: nodeready_remediation.problem != ''
  any_errors_fatal: true
