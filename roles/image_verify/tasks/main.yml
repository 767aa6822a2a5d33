---
- name: Refuse misspelt variables  # noqa: run-once[task]
  nodeready.k8s._variables:
  run_once: true

- name: Audit the image and compare it with its baselines
  nodeready.k8s._image_check:
    stage: image
    purpose: image
    root: "{{ nodeready_root }}"
    source: "{{ nodeready_source | default(omit) }}"
    runtime: "{{ nodeready_runtime }}"
    settings: "{{ nodeready_settings }}"
    nameservers: "{{ nodeready_nameservers }}"
    waivers: "{{ nodeready_waivers }}"
    name: "{{ nodeready_image_name }}"
    target: "{{ lookup('nodeready.k8s._image_target') }}"
    release: "{{ nodeready_image_release }}"
    directory: "{{ nodeready_baseline_dir }}"
    baseline: "{{ nodeready_baseline }}"
    drift_fail_on: "{{ nodeready_drift_fail_on }}"
    versions: "{{ nodeready_versions }}"
    user_data: "{{ nodeready_user_data }}"
    user_data_file: "{{ nodeready_user_data_file }}"
    base_image: "{{ nodeready_base_image.captured | default('') }}"
  register: nodeready_verified
  # Such an image is in the report too, and fails below.
  ignore_errors: true

- name: Write the report # noqa: run-once[task]
  nodeready.k8s._report:
    registered: nodeready_verified
    directory: "{{ nodeready_report_dir }}"
    fail_on: "{{ nodeready_fail_on }}"
    title: Image verification
  register: nodeready_report
  run_once: true
  check_mode: false

- name: Stop the build
  ansible.builtin.fail:
    msg: >-
      This image does not pass.
      {{ nodeready_reasons | first | default(nodeready_verified.msg | default('')) }}
      See {{ nodeready_report.files.json }}.
  vars:
    nodeready_found: "{{ nodeready_verified.findings | default([]) }}"
    nodeready_unchecked: "{{ nodeready_verified.unknown | default([]) | map(attribute='reason') | list }}"
    nodeready_reasons: >-
      {{ nodeready_found | selectattr('severity', 'eq', 'error') | map(attribute='message') | list
         + nodeready_found | selectattr('severity', 'eq', 'warning') | map(attribute='message') | list
         + (['A check could not run: ' ~ nodeready_unchecked[0] ~ '.'] if nodeready_unchecked else []) }}
  when: inventory_hostname in nodeready_report.failing
