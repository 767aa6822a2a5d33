"""The shipped variables file, as Packer hands it to Ansible. `make packer` tries it with the real one."""

import json
import re

from .ansible import CHECKOUT

VARIABLES_FILE = CHECKOUT / "examples/image-builder/nodeready.json"


def shipped_variables(target):
    """Filled in from a target's own variables. One that it lacks is empty."""
    return {
        name: re.sub(r"{{[^{}]*user `(\w+)`\)?}}", lambda use: target.get(use[1], ""), value)
        for name, value in json.loads(VARIABLES_FILE.read_text()).items()
    }
