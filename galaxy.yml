---
namespace: nodeready
name: k8s
version: 0.2.0
readme: README.md
authors:
  - The nodeready.k8s maintainers
description: Make Kubernetes nodes boot and join the first time, and say exactly why when one does not.
license:
  - GPL-3.0-or-later
tags:
  - linux
  - infrastructure
  - kubernetes
  - containerd
  - systemd
  - kubeadm
  - ignition
repository: https://example.org/nodeready/k8s
dependencies: {}
build_ignore:
  - .*
  - "*.tar.gz"
  - Makefile
  - ansible.cfg
  - bench
  - build
  - demo
  - mk
  - molecule
  - nodeready-report
  - pyproject.toml
  - requirements
  - scripts
  - tests
