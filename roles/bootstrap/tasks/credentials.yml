---
- name: Make a short-lived token
  ansible.builtin.command:
    argv: "{{ nodeready_bootstrap_kubeadm + ['token', 'create', '--print-join-command', '--ttl', nodeready_bootstrap_ttl] }}"
  vars:
    # The workers share the token, and each round of --forks may use its whole deadline. Go adds up "15m600s".
    nodeready_bootstrap_waiting: >-
      {{ 0 if inventory_hostname in nodeready_bootstrap_control_planes
         else (ansible_play_batch | difference(nodeready_bootstrap_control_planes) | length - 1) // ansible_forks }}
    nodeready_bootstrap_ttl: >-
      {{ nodeready_token_ttl ~ (nodeready_bootstrap_waiting | int * nodeready_kubeadm_timeout | int) ~ 's'
         if nodeready_bootstrap_waiting | int and nodeready_token_ttl | string is search('[1-9]') else nodeready_token_ttl }}
  delegate_to: "{{ nodeready_bootstrap_seed }}"
  run_once: true  # noqa: run-once[task]
  no_log: true
  changed_when: true
  failed_when: false
  register: nodeready_bootstrap_token

- name: Upload the control-plane certificates under a new key
  ansible.builtin.command:
    argv: "{{ nodeready_bootstrap_kubeadm + ['init', 'phase', 'upload-certs', '--upload-certs'] }}"
  delegate_to: "{{ nodeready_bootstrap_seed }}"
  no_log: true
  changed_when: true
  failed_when: false
  register: nodeready_bootstrap_key
  when: inventory_hostname in nodeready_bootstrap_control_planes and nodeready_bootstrap_token.rc | default(1) == 0

# no_log hides a failure's reason too. kubeadm prints secrets on stdout only.
- name: Say why there are no credentials
  ansible.builtin.fail:
    msg: >-
      kubeadm on {{ nodeready_bootstrap_seed }} gave no credentials to join with:
      {{ nodeready_bootstrap_key.stderr | default(nodeready_bootstrap_token.stderr) | default('it did not answer in time', true)
         | regex_replace('(?<=[a-z0-9]{6}[.])[a-z0-9]{16}', '********') }}
  when: nodeready_bootstrap_token.rc | default(1) != 0 or nodeready_bootstrap_key.rc | default(0) != 0
