---
# Shared by every scenario in molecule/. See docs/lab.md.
prerun: false
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/.collections
    ANSIBLE_PIPELINING: "true"
  cfg:
    defaults:
      callback_result_format: yaml
  playbooks:
    create: ${MOLECULE_PROJECT_DIRECTORY}/.config/molecule/create.yml
    destroy: ${MOLECULE_PROJECT_DIRECTORY}/.config/molecule/destroy.yml
scenario:
  test_sequence:
    - create
    - prepare
    - verify before
    - converge
    - idempotence
    - verify
    - destroy
verifier:
  name: testinfra
  options:
    v: true
    durations: "5"
