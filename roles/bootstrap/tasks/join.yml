---
# kubeadm goes on when its connection drops, so an unreachable one counts too.
# Of one outside --limit, only the survey has heard.
- name: Stop after a control plane that failed to join
  ansible.builtin.assert:
    that: nodeready_bootstrap_failed | default('', true) | length == 0
    fail_msg: "{{ nodeready_bootstrap_failed }}failed to join, and another etcd member could cost the quorum.
      Finish that join first, with --limit and -e nodeready_kubeadm_reset=true, or take that host out of the inventory."
    quiet: true
  vars:
    nodeready_bootstrap_half_joined: >-
      {{ nodeready_bootstrap_survey.results | selectattr('state', 'defined') | selectattr('state', 'eq', 'half_joined')
         | map(attribute='nodeready_bootstrap_host') | list }}
    nodeready_bootstrap_failed: >-
      {% for host in nodeready_bootstrap_control_planes
         if hostvars[host].nodeready_bootstrap_self.cause is defined
         or (hostvars[host].nodeready_bootstrap_self is not defined and host in nodeready_bootstrap_half_joined)
         or hostvars[host].nodeready_bootstrap_join | default({}) is failed
         or hostvars[host].nodeready_bootstrap_join | default({}) is unreachable %}{{ host }} {% endfor %}
  when: inventory_hostname in nodeready_bootstrap_control_planes

- name: Join with a token of its own
  block:
    - name: Get the credentials
      ansible.builtin.import_tasks: credentials.yml
      when: not ansible_check_mode

    - name: Join the cluster
      nodeready.k8s.kubeadm:
        command: join
        config: "{{ nodeready_join_config or omit }}"
        args: >-
          {{ nodeready_bootstrap_token.stdout | default('') | regex_replace('(?s)^.*kubeadm join|--token [^ ]+', '') }}
          {{ '--control-plane' if inventory_hostname in nodeready_bootstrap_control_planes else '' }}
          {{ nodeready_join_args if nodeready_join_args is string else nodeready_join_args | map('quote') | join(' ') }}
        token: "{{ nodeready_bootstrap_token.stdout | default('') | regex_search('(?<=--token )[^ ]+') or omit }}"
        certificate_key: "{{ nodeready_bootstrap_key.stdout | default('') | regex_search('(?m)^[0-9a-f]{64}$') or omit }}"
        timeout: "{{ nodeready_kubeadm_timeout }}"
        executable: "{{ nodeready_kubeadm_executable }}"
        reset: "{{ nodeready_kubeadm_reset }}"
      register: nodeready_bootstrap_join
  always:
    # A token's id is public. If the API is down, as when a join has failed, the token expires by itself.
    - name: Delete the token
      ansible.builtin.command:
        argv: "{{ nodeready_bootstrap_kubeadm + ['token', 'delete', nodeready_bootstrap_token.stdout | regex_search('(?<=--token )[a-z0-9]{6}')] }}"
      delegate_to: "{{ nodeready_bootstrap_seed }}"
      run_once: true  # noqa: run-once[task]
      register: nodeready_bootstrap_deleted
      changed_when: nodeready_bootstrap_deleted.rc == 0
      failed_when: false
      when: nodeready_bootstrap_token.rc | default(1) == 0
