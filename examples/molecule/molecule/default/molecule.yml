---
prerun: false
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
  env:
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/roles
    ANSIBLE_PIPELINING: "true"
scenario:
  test_sequence: [destroy, create, converge, idempotence, verify, destroy]
verifier:
  name: testinfra
  # These give the tests the fixtures `lab`, `audit` and `first_boot`.
  env:
    PYTHONPATH: ${MOLECULE_EPHEMERAL_DIRECTORY}
    PYTEST_PLUGINS: nodeready_lab
