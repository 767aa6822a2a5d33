"""Changing one of CRI-O's settings in the place that wins: a flag, a variable, or the last file that has it."""

from __future__ import annotations

import posixpath
from typing import Any

from ....module_utils._core.errors import Refusal
from ..._formats.document import dotted, same
from ..base.flag_edits import add_flag, remove_flag, set_flag_value
from ..base.flags import as_text
from ..base.leaves import Name, differences, erase, is_under, under, write_value
from . import options
from .config import NAMED_TABLES, CrioConfig
from .keys import keys_under

OWN_DROP_IN = "99-nodeready.conf"
LAST_DROP_IN = "zz-nodeready.conf"


def set_setting(crio: CrioConfig, name: Name, value: Any) -> None:
    """Edits `crio.files`; resolve it again afterwards."""
    if len(name) <= 3 and crio.given(name[-1]):
        _set_given(crio, name[-1], value)
        crio = crio.on(crio.files)
        # An empty variable counts as unset, so the files decide again.
        if crio.given(name[-1]):
            return
    present = crio.leaves.get(name)
    if (present and same(present.value, value)) or (value == {} and under(crio.leaves, *name)):
        return
    places = [present.place] if present else []
    # A handler's table counts only in the last file that has it.
    table = under(crio.leaves, *name[:4]) if name[:3] in NAMED_TABLES else {}
    places += [(leaf.place[0], (*leaf.keys[:4], *name[4:])) for leaf in list(table.values())[:1]]
    own = (
        [posixpath.join(crio.folder, each) for each in (OWN_DROP_IN, LAST_DROP_IN)] if crio.folder else [crio.main_file]
    )
    for path, keys in [*places, *((path, name) for path in own if path)]:
        if crio.files.is_vendor(path):
            continue
        trial = crio.files.copy()
        for rest, leaf in table.items() if (path, keys) not in places else ():
            write_value(trial, path, (*name[:4], *rest), leaf.value)
        write_value(trial, path, keys, value)
        after = crio.on(trial).leaves
        if name in after and same(after[name].value, value) and set(differences(crio.leaves, after)) <= {name}:
            crio.files.adopt(trial)
            return
    raise Refusal(f"{dotted(name)} cannot be set: no file that CRI-O reads can take it without changing something else")


def remove_setting(crio: CrioConfig, name: Name) -> None:
    """Removes a value or a whole table from every file, and the flags that would set it."""
    before, trial = crio.leaves, crio.files.copy()
    for key in filter(crio.given, keys_under(name[1:])):
        while flag := crio.on(trial).flags.last(options.flag_of(key)):
            remove_flag(crio.on(trial), flag)
        if given := crio.on(trial).given(key):
            raise Refusal(f"{given.origin} sets {options.variable_of(key)}, which decides {key}; remove it there")
    while found := under(crio.on(trial).leaves, *name):
        leaf = next(iter(found.values()))
        if trial.is_vendor(leaf.place[0]):
            raise Refusal(f"{leaf.origin} belongs to a package; set {dotted(name)} to another value instead")
        erase(trial, leaf.place[0], leaf.keys[: len(name)], prune=not (name[:3] in NAMED_TABLES and name[4:]))
    if others := [other for other in differences(before, crio.on(trial).leaves) if not is_under(other, name)]:
        raise Refusal(f"{dotted(name)} cannot be removed: that would also change {dotted(others[0])}")
    crio.files.adopt(trial)


def _set_given(crio: CrioConfig, key: str, value: Any) -> None:
    given = crio.given(key)
    text = as_text(value)
    if given is None or given.value == text:
        return
    if isinstance(value, list | dict):
        raise Refusal(f"{given.origin} decides {key}, and a list cannot be written there; remove it there first")
    if flag := crio.flags.last(options.flag_of(key)):
        set_flag_value(crio, flag, text)
        return
    # A new flag is the last resort, since it leaves a variable behind that seems to count.
    spots = crio.launch.variables[options.variable_of(key)].value.spots
    path, trial = spots[0].path, crio.files.copy()
    if not trial.is_vendor(path) and not path.startswith("/run/") and len({spot.path for spot in spots}) == 1:
        old = trial.read_text(path) or ""
        trial.write(path, old[: spots[0].start] + text + old[spots[-1].end :])
        if _variables(crio.on(trial)) == {**_variables(crio), options.variable_of(key): text}:
            crio.files.adopt(trial)
            return
    add_flag(crio, options.flag_of(key), text, "CRIO_CONFIG_OPTIONS")


def _variables(crio: CrioConfig) -> dict[str, str]:
    return {name: variable.value.text for name, variable in crio.launch.variables.items()}
