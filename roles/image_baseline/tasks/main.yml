---
- name: Refuse misspelt variables  # noqa: run-once[task]
  nodeready.k8s._variables:
  run_once: true

- name: Record the base image, or compare it with its baseline
  nodeready.k8s._image_check:
    stage: base
    root: "{{ nodeready_root }}"
    source: "{{ nodeready_source | default(omit) }}"
    runtime: "{{ nodeready_runtime }}"
    waivers: "{{ nodeready_waivers }}"
    name: "{{ nodeready_image_name }}"
    target: "{{ lookup('nodeready.k8s._image_target') }}"
    release: "{{ nodeready_image_release }}"
    directory: "{{ nodeready_baseline_dir }}"
    baseline: "{{ nodeready_baseline }}"
    drift_fail_on: "{{ nodeready_drift_fail_on }}"
  register: nodeready_base_image

- name: Keep it for a second attempt at this build
  ansible.builtin.copy:
    content: "{{ nodeready_base_image.captured }}"
    dest: "{{ nodeready_base_image.keep_at }}"
    mode: "0600"
    force: false
  when: nodeready_base_image.keep_at is string

- name: Show what the base image changed
  ansible.builtin.debug:
    msg: "{{ nodeready_base_image.findings | map(attribute='message') | list }}"
  when: nodeready_base_image.findings | length > 0
