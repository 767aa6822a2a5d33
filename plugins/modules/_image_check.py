#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: _image_check
short_description: Audit an image and compare it with its baselines (private)
description:
  - The work of the roles C(image_baseline) and C(image_verify), in one round trip each. It may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.source
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.settings
  - nodeready.k8s.common.dns
  - nodeready.k8s.common.purpose
  - nodeready.k8s.common.waivers
options:
  stage:
    description: Whether this is the base image or the finished one.
    type: str
    choices: [base, image]
    required: true
  name:
    description: The image's name, with which its baseline files begin.
    type: str
    required: true
  target:
    description: What only this target of image-builder is called. With O(release), it takes the place of O(name).
    type: str
    default: ""
  release:
    description: The release of Kubernetes that is built.
    type: str
    default: ""
  directory:
    description: The folder of the baselines and of C(waivers.yml), on the controller.
    type: path
    required: true
  baseline:
    description: See C(nodeready_baseline) of the roles.
    type: str
    choices: [auto, compare, record, ignore]
    default: auto
  drift_fail_on:
    description: The least severity of drift that is returned as an error.
    type: str
    choices: [info, warning, error, never]
    default: info
  base_image:
    description: The baseline that the base stage captured, as base64, which Ansible leaves alone.
    type: str
  user_data:
    description: As for M(nodeready.k8s.node_audit).
    type: raw
  user_data_file:
    description: As for M(nodeready.k8s.node_audit).
    type: str
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = ""
