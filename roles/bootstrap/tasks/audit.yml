---
- name: Audit the node
  nodeready.k8s.node_audit:
    nameservers: "{{ nodeready_nameservers }}"
    waivers: "{{ nodeready_waivers }}"
  register: nodeready_bootstrap_audit

- name: Keep back a node that would fail
  ansible.builtin.fail:
    msg: |-
      This node is not ready to join. Repair it, or set nodeready_fail_on=never.
      {% for finding in nodeready_bootstrap_blockers %}
      {{ finding.id }}: {{ finding.message }} {{ finding.remedy }}
      {% endfor %}
  vars:
    # That an earlier bootstrap failed is no reason not to try again.
    nodeready_bootstrap_blockers: >-
      {{ nodeready_bootstrap_audit.findings | rejectattr('id', 'match', 'kubeadm[.]')
         | selectattr('severity', 'in', nodeready_bootstrap_blocking_severities[nodeready_fail_on]) | list }}
  when: nodeready_bootstrap_blockers | length > 0
