---
- name: Refuse misspelt variables  # noqa: run-once[task]
  nodeready.k8s._variables:
    unused:
      nodeready_root: kubeadm runs on the host's own system, never on a mounted disk
      nodeready_source: a source can only be read, and this role would change the host itself
  run_once: true

- name: Find out what has joined already
  ansible.builtin.import_tasks: survey.yml

- name: Audit the nodes that have not
  ansible.builtin.import_tasks: audit.yml
  when: nodeready_bootstrap_self.state != 'joined'

- name: Found the cluster
  nodeready.k8s.kubeadm:
    command: init
    config: "{{ nodeready_init_config or omit }}"
    args: >-
      --token-ttl={{ nodeready_token_ttl | quote }}
      {{ '--control-plane-endpoint=' ~ nodeready_control_plane_endpoint | quote if nodeready_control_plane_endpoint else '' }}
      {{ nodeready_init_args if nodeready_init_args is string else nodeready_init_args | map('quote') | join(' ') }}
    timeout: "{{ nodeready_kubeadm_timeout }}"
    executable: "{{ nodeready_kubeadm_executable }}"
    reset: "{{ nodeready_kubeadm_reset }}"
  when: inventory_hostname == nodeready_bootstrap_seed and not nodeready_bootstrap_members

- name: Require a cluster to join
  ansible.builtin.assert:
    that: nodeready_bootstrap_members | length > 0 or nodeready_bootstrap_seed in ansible_play_batch
    fail_msg: There is no cluster to join. Its first control plane, {{ nodeready_bootstrap_seed }}, has failed or is not in this play.
    quiet: true

- name: Join the other control planes, one at a time
  ansible.builtin.include_tasks: turn.yml
  loop: "{{ nodeready_bootstrap_control_planes | reject('eq', nodeready_bootstrap_seed) | list }}"
  loop_control:
    loop_var: nodeready_bootstrap_turn
  when: inventory_hostname in nodeready_bootstrap_control_planes and nodeready_bootstrap_self.state != 'joined'

- name: Join the workers
  ansible.builtin.include_tasks: join.yml
  when: inventory_hostname not in nodeready_bootstrap_control_planes and nodeready_bootstrap_self.state != 'joined'
