---
# Put the collection's tarball and a kubectl for your cluster beside this file, and run `ansible-builder build`.
version: 3
images:
  # Yours, with dnf, an SSH client, and Python 3.11 or later as /usr/bin/python3.
  base_image: {name: registry.example/base:1}
dependencies:
  ansible_core: {package_pip: ansible-core>=2.18}
  ansible_runner: {package_pip: ansible-runner}
  galaxy:
    collections:
      - {name: collections/nodeready-k8s-0.2.0.tar.gz, type: file}
additional_build_files:
  - {src: nodeready-k8s-0.2.0.tar.gz, dest: collections}
  - {src: kubectl, dest: programs}
additional_build_steps:
  append_final:
    - COPY --chmod=0755 _build/programs/kubectl /usr/local/bin/kubectl
