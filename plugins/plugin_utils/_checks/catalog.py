"""Everything that follows from a check's file: its checks, its rules, its family and the paths to fetch for it.

A file under `_checks/` takes part by defining any of these:

- `Rule`s, as names of the module or in `RULES`;
- `CHECKS`, functions from a Node to findings and unknowns;
- `RUNNING_CHECKS`, which look at what runs now, and so say nothing about a plan;
- `EVIDENCE`, functions that yield a `Link` for what they can prove or leave to later; a check may be one too;
- `FAMILY`, when the file or its folder is not named after the family of its rules;
- `PREFETCH`, the paths that it reads on a usual node. A file under `_components/` may define that too.
"""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import ModuleType

from ...module_utils._collect.paths import Paths
from ...module_utils._core.findings import Finding, Rule, Unknown
from .. import _checks, _components
from .._components.node import Node
from .links import Link

Check = Callable[[Node], Iterable[Finding | Unknown | Link]]


@cache
def _modules(package: ModuleType) -> tuple[ModuleType, ...]:
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return tuple(map(importlib.import_module, sorted(each.name for each in found)))


def checks(*lists: str) -> Iterator[tuple[str, Check]]:
    """Each check of these lists, with the name under which it is unknown when it cannot run."""
    for module in _modules(_checks):
        family = getattr(module, "FAMILY", module.__name__.removeprefix(f"{_checks.__name__}.").partition(".")[0])
        for check in (check for name in lists for check in getattr(module, name, ())):
            yield f"{family}.{check.__name__}", check


@cache
def rules() -> dict[str, Rule]:
    """By id, in the order of ids."""
    named = (each for module in _modules(_checks) for each in (*vars(module).values(), *getattr(module, "RULES", ())))
    return {rule.id: rule for rule in sorted((each for each in named if isinstance(each, Rule)), key=lambda r: r.id)}


def families() -> list[str]:
    return list(dict.fromkeys(name.partition(".")[0] for name in rules()))


@cache
def usual_paths() -> Paths:
    modules = (*_modules(_checks), *_modules(_components))
    return Paths.joined(module.PREFETCH for module in modules if hasattr(module, "PREFETCH"))
