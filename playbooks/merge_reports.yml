---
- name: Merge the reports of several audits
  hosts: "{{ lookup('nodeready.k8s._hosts', 'localhost') }}"
  gather_facts: false
  become: false
  tasks:
    - name: Refuse misspelt variables
      nodeready.k8s._variables:

    - name: Write the report
      nodeready.k8s._report:
        merge: "{{ nodeready_reports | default([]) }}"
        expected: >-
          {{ query('ansible.builtin.inventory_hostnames',
                   lookup('nodeready.k8s._hosts', nodeready_hosts, limited=false) if nodeready_hosts is defined else 'all') }}
        directory: "{{ nodeready_report_dir | default('nodeready-report') }}"
        fail_on: "{{ nodeready_fail_on | default('error') }}"
        publish: "{{ nodeready_report_publish | default(false) }}"
      register: nodeready_report
      check_mode: false

    - name: Fail unless every host passes
      ansible.builtin.fail:
        msg: >-
          {{ nodeready_report.summary.failing }} of {{ nodeready_report.summary.hosts }} hosts do not pass
          nodeready_fail_on={{ nodeready_fail_on | default('error') }}. The report says why.
      when: nodeready_report.summary.failing > 0
