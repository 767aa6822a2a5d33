"""What a baseline holds of the host, beside its programs. A section that an older baseline lacks is not compared.

To add one, write a function from a node to named settings, list it here, and give it a rule in `_checks/drift.py`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from ...module_utils._core.origin import Setting
from ...module_utils._host.conf_files import conf_files
from ...module_utils._secrets.words import HIDDEN
from .._components.base.line_edits import numbered_lines
from .._components.host.swap import swap_at_boot
from .._components.host.sysctl import Sysctls
from .._components.node import Node
from .._components.references.inventory import called_programs
from .._secrets.lines import MODULE_NAME, SYSCTL_LINE

Section = Callable[[Node], Iterator[tuple[str, Setting]]]
# Every installation gives its partitions other ids.
_PARTITION_ID = re.compile(r"(?:PART)?UUID=.*|.*by(?:-|\\x2d)(?:part)?(?:uuid|id).*")


def _swap(node: Node) -> Iterator[tuple[str, Setting]]:
    seen: Counter[str] = Counter()
    for swap in swap_at_boot(node):
        name = "a partition" if _PARTITION_ID.fullmatch(swap.name) else swap.name
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})", Setting("on", swap.origin)


def _sysctl(node: Node) -> Iterator[tuple[str, Setting]]:
    for each in Sysctls(node.files).assignments:
        if each.value is not None and SYSCTL_LINE.fullmatch(each.key):
            is_shown = SYSCTL_LINE.fullmatch(f"{each.key}={each.value}")
            yield each.key, Setting(" ".join(each.value.split()) if is_shown else HIDDEN, each.origin)


def _kernel_modules(node: Node) -> Iterator[tuple[str, Setting]]:
    for path in conf_files(node.files, "modules-load.d"):
        for origin, line in numbered_lines(node.files, path):
            if MODULE_NAME.fullmatch(line.strip()):
                yield line.strip().replace("-", "_"), Setting("loaded", origin)


# Of two settings with one name, the later counts.
SECTIONS: Mapping[str, Section] = {
    "swap": _swap,
    "sysctl": _sysctl,
    "kernel_modules": _kernel_modules,
    "called_programs": called_programs,
}
