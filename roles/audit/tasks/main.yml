---
- name: Refuse misspelt variables  # noqa: run-once[task]
  nodeready.k8s._variables:
  run_once: true

- name: Audit the node
  nodeready.k8s.node_audit:
    root: "{{ nodeready_root }}"
    source: "{{ nodeready_inspected | default(nodeready_source) | default(omit) }}"
    versions: "{{ nodeready_versions }}"
    runtime: "{{ nodeready_runtime }}"
    settings: "{{ nodeready_settings }}"
    purpose: "{{ nodeready_purpose }}"
    nameservers: "{{ nodeready_nameservers }}"
    follow_dhcp: "{{ nodeready_follow_dhcp }}"
    resolve_names: "{{ nodeready_resolve_names }}"
    dns_timeout: "{{ nodeready_dns_timeout }}"
    ask_api_server: "{{ nodeready_ask_api_server }}"
    user_data_file: "{{ nodeready_user_data_file }}"
    waivers: "{{ nodeready_waivers }}"
  register: nodeready_audit
  # Such a host is counted in the report, and fails below.
  ignore_errors: true
  ignore_unreachable: true

- name: Write the report # noqa: run-once[task]
  nodeready.k8s._report:
    registered: nodeready_audit
    directory: "{{ nodeready_report_dir }}"
    fail_on: "{{ nodeready_fail_on }}"
    publish: "{{ nodeready_report_publish }}"
  register: nodeready_report
  run_once: true
  check_mode: false

# Unlike a `when` on the next task, this prints nothing and starts no worker for a host that passes.
- name: Finish with the hosts that pass
  ansible.builtin.meta: end_role
  when: inventory_hostname not in nodeready_report.failing

- name: Fail the others
  ansible.builtin.fail:
    msg: This host does not pass nodeready_fail_on={{ nodeready_fail_on }}. The report says why.
