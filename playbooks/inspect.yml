---
- name: Find the sources
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - name: Make a host of each source
      ansible.builtin.add_host:
        name: "{{ item.name }}"
        groups: nodeready_inspected_sources
        ansible_connection: local
        nodeready_inspected: "{{ item.path }}"
      loop: "{{ query('nodeready.k8s._sources', nodeready_source | default('')) }}"
      loop_control:
        label: "{{ item.name }}"
      changed_when: false

- name: Audit the sources
  hosts: nodeready_inspected_sources
  gather_facts: false
  become: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Audit and report
      ansible.builtin.import_role:
        name: nodeready.k8s.audit
        # The role takes one source, and here nodeready_source may name several.
        rolespec_validate: false
