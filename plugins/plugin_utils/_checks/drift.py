"""What differs from a baseline. `node_baseline` calls `compare`; an audit has no baseline and runs nothing here."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ...module_utils._collect.paths import Paths
from ...module_utils._core.findings import SEVERITIES, Finding, Rule, Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._core.version import parse_version
from ...module_utils._secrets.words import HIDDEN
from .._baseline.meaning import same_as_in_format_1, same_meaning
from .._baseline.model import DEFAULT, Baseline, BootUnit, Program, Value
from .._baseline.values import squeezed

_ACCEPT = "If it is intended, record the baseline again (`-e nodeready_baseline=record` in a build) or waive it."
DRIVER = Rule(
    "drift.cgroup_driver",
    "error",
    "The cgroup driver of the runtime or the kubelet changed. It is a warning while the two agree.",
    f"Set the driver in the file that the program reads now, in your user data too. {_ACCEPT}",
)
UNREADABLE = Rule(
    "drift.unreadable",
    "error",
    "Something that the baseline holds can no longer be worked out, as when a file is broken.",
    "Run `node_audit` for the cause.",
)
CGROUP_MODE = Rule("drift.cgroup_mode", "warning", "The node boots with another cgroup version.", _ACCEPT)
RUNTIME = Rule("drift.runtime", "warning", "The kubelet talks to another runtime.", _ACCEPT)
CONFIG_FILES = Rule(
    "drift.config_files",
    "warning",
    "A program reads other files, so whatever edits the old ones may no longer have an effect.",
    f"Check the user data and the playbooks that write these files. {_ACCEPT}",
)
BOOT = Rule(
    "drift.boot_order",
    "warning",
    "A unit no longer starts at boot, or no longer waits for another. A new unit or a new ordering is only advice.",
    _ACCEPT,
)
VERSION = Rule(
    "drift.version",
    "warning",
    "A program was added or removed, or has another release. A new patch release is only advice.",
    _ACCEPT,
)
SETTING = Rule(
    "drift.setting",
    "warning",
    "Effective settings changed or come from another file. Those that do not decide a boot or a join are only advice.",
    _ACCEPT,
)
SWAP = Rule("drift.swap", "warning", "The boot turns on other swap than it did.", _ACCEPT)
SYSCTL = Rule(
    "drift.sysctl",
    "warning",
    "A kernel parameter is no longer set, or has another value. One that is new is only advice.",
    _ACCEPT,
)
KERNEL_MODULES = Rule(
    "drift.kernel_modules", "warning", "The boot no longer loads a kernel module. A new one is only advice.", _ACCEPT
)
PROGRAMS = Rule(
    "drift.called_programs",
    "warning",
    "A shim, OCI runtime, CNI plugin, credential provider or kubeadm is gone, can no longer be run, or has another "
    "release. A new program or a new patch release is only advice.",
    _ACCEPT,
)
# For each of a baseline's sections: its rule, how a message begins, and whether something new in it is serious.
_SECTIONS = {
    "swap": (SWAP, "The swap at boot", True),
    "sysctl": (SYSCTL, "Kernel parameters", False),
    "kernel_modules": (KERNEL_MODULES, "The kernel modules at boot", False),
    "called_programs": (PROGRAMS, "The programs that the daemons call", False),
}
_RANK = [rule.id for rule in (DRIVER, UNREADABLE, CGROUP_MODE, RUNTIME, CONFIG_FILES, BOOT, VERSION, SETTING)]
_RANK += [rule.id for rule, _, _ in _SECTIONS.values()]

_DECIDES_A_BOOT = re.compile(
    r"cgroup|runtime|sandbox|pause|podinfra|snapshotter|storagedriver|plugins$|featuregates|swap|resolvconf|dns|cni"
    r"|address$|listen$|hosts$|root(?:dir)?$|config(?:dir|file|path)?$|proxy$|registr|liverestore|iptables|bridge"
    r"|^auth|^unit\.|tls|^bip|hairpin|reserved"
)
_SETTINGS_SHOWN = 12
# The same stage under its name from cloud-init 24.3.
_RENAMED = {"cloud-init-network.service": "cloud-init.service"}
# Packer runs a failed play again on the half-built machine. /run outlasts that, and is no part of the image.
FIRST_SIGHT = "/run/nodeready-base-image"
PREFETCH = Paths(read=(FIRST_SIGHT,))


def compare(old: Baseline, new: Baseline) -> tuple[list[Finding], list[Unknown]]:
    """The findings with the gravest first."""
    findings = [*_lost_sight(old, new), *_machine(old, new), *_versions(old, new)]
    if old.boot is not None and new.boot is not None:
        findings += _boot(old.boot, new.boot)
    for name in sorted(old.programs.keys() & new.programs.keys()):
        findings += _program(name, old, new)
    findings += _sections(old, new)
    findings.sort(key=lambda each: (-SEVERITIES.index(each.severity), _RANK.index(each.id)))
    was, now = _aspects(old), _aspects(new)
    unrecorded = [
        Unknown(f"drift.{name}", "it could not be told when the baseline was recorded; record it again")
        for name in was
        if was[name] is None
        and now.get(name) is not None
        and not (name.endswith("driver") and old.runtime != new.runtime)
    ]
    return findings, [*new.unknown, *unrecorded]


def _aspects(baseline: Baseline) -> dict[str, Any]:
    found: dict[str, Any] = {"cgroup_mode": baseline.cgroup_mode, "boot": baseline.boot, **baseline.sections}
    for name, program in baseline.programs.items():
        found[f"{name}.version"] = baseline.versions.get(name)
        found |= {f"{name}.{part}": getattr(program, part) for part in ("settings", "cgroup_driver", "reads")}
    return found


def _lost_sight(old: Baseline, new: Baseline) -> Iterator[Finding]:
    was, reasons = _aspects(old), dict[str, list[str]]()
    for unknown in new.unknown:
        name = unknown.check.removeprefix("drift.")
        if was.get(name) is not None:
            reasons.setdefault(unknown.reason, []).append(name)
    for reason, names in reasons.items():
        yield UNREADABLE.found(f"{_listed(names)} can no longer be told: {reason}.", subject=names[0])


def _machine(old: Baseline, new: Baseline) -> Iterator[Finding]:
    if old.cgroup_mode and new.cgroup_mode and old.cgroup_mode.value != new.cgroup_mode.value:
        message = f"The node boots with cgroup {new.cgroup_mode.value} and no longer {old.cgroup_mode.value}."
        yield CGROUP_MODE.found(message, new.cgroup_mode.place)
    if old.runtime != new.runtime:
        yield RUNTIME.found(f"The kubelet's runtime went from {old.runtime or 'none'} to {new.runtime or 'none'}.")


def _versions(old: Baseline, new: Baseline) -> Iterator[Finding]:
    for name in sorted({*old.versions, *new.versions}):
        was, now = old.versions.get(name), new.versions.get(name)
        if name not in new.versions:
            yield VERSION.found(f"{name} is no longer installed.", subject=name)
        elif name not in old.versions:
            yield VERSION.found(f"{name} {now or 'of an unknown version'} is new.", subject=name)
        elif was and now and was != now:
            severity = "info" if was.split(".")[:2] == now.split(".")[:2] else "warning"
            yield VERSION.found(f"{name} went from {was} to {now}.", subject=name, severity=severity)


def _boot(old: Mapping[str, BootUnit], new: Mapping[str, BootUnit]) -> Iterator[Finding]:
    def stable(units: Mapping[str, BootUnit]) -> dict[str, BootUnit]:
        return {
            _RENAMED.get(name, name): BootUnit(unit.starts, [_RENAMED.get(each, each) for each in unit.after])
            for name, unit in units.items()
        }

    shown = {_RENAMED.get(name, name): name for name in (*old, *new)}
    old, new, absent = stable(old), stable(new), BootUnit(False, [])
    # A unit that joined or left the boot is one change, not one for each of its neighbours.
    both = {name for name in old.keys() & new.keys() if old[name].starts == new[name].starts}
    for name in sorted(shown):
        was, now = old.get(name, absent), new.get(name, absent)
        lost = [shown[each] for each in was.after if each not in now.after and {name, each} <= both]
        gained = [shown[each] for each in now.after if each not in was.after and {name, each} <= both]
        changes = [f"no longer waits for {_listed(lost)}"] if lost else []
        changes += [f"now waits for {_listed(gained)}"] if gained else []
        if was.starts != now.starts:
            changes.insert(0, "now starts at boot" if now.starts else "no longer starts at boot")
        if changes:
            severity = "warning" if lost or was.starts > now.starts else "info"
            yield BOOT.found(f"{shown[name]} {'; it '.join(changes)}.", subject=name, severity=severity)


def _program(name: str, old: Baseline, new: Baseline) -> Iterator[Finding]:
    was, now = old.programs[name], new.programs[name]
    gained, lost = _files(was, now), _files(now, was)
    reads = [f"now reads {_listed(gained)}"] if gained else []
    reads += [f"no longer {'' if gained else 'reads '}{_listed(lost)}"] if lost else []
    title = "The kubelet" if name == "kubelet" else "dockerd" if name == "docker" else name
    before, after = was.cgroup_driver, now.cgroup_driver
    if before and after and before.value != after.value:
        subject = f"{title} {' and '.join(reads)}; its" if reads else f"{title}'s"
        source = "" if after.origin == DEFAULT else f", set at {after.place}"
        other, agree = _other_side(name, old, new)
        message = f"{subject} driver went from {before.value} to {after.value}{source}{other}."
        place = after.place if source else Origin(gained[0]) if gained else before.place
        yield DRIVER.found(message, place, subject=name, severity="warning" if agree else "error")
    elif reads:
        yield CONFIG_FILES.found(f"{title} {' and '.join(reads)}.", Origin([*gained, *lost][0]), subject=name)
    if was.settings is not None and now.settings is not None:
        same = same_as_in_format_1 if old.format == 1 else same_meaning
        changes = _changes(was.settings, now.settings, same, lambda key: bool(_DECIDES_A_BOOT.search(squeezed(key))))
        yield from _by_file(SETTING, f"{title}'s settings", title, changes)


def _sections(old: Baseline, new: Baseline) -> Iterator[Finding]:
    for name, (rule, title, new_is_serious) in _SECTIONS.items():
        was, now = old.sections.get(name), new.sections.get(name)
        if was is not None and now is not None:
            serious = {*was, *(now if new_is_serious else ())}
            if rule is PROGRAMS:
                was, now = _apart_from_daemons(old, new, was, now)
                serious = {each for each in was if each not in now or _is_other_release(was[each], now[each])}
            yield from _by_file(rule, title, name, _changes(was, now, same_meaning, serious.__contains__))


def _apart_from_daemons(
    old: Baseline, new: Baseline, was: Mapping[str, Value], now: Mapping[str, Value]
) -> tuple[dict[str, Value], dict[str, Value]]:
    """A shim that moves with its containerd, or kubeadm with the kubelet, is the change that drift.version reports."""
    moves = {(version, new.versions.get(name)) for name, version in old.versions.items()}
    along = {name for name in was.keys() & now.keys() if (was[name].value, now[name].value) in moves}
    return {k: v for k, v in was.items() if k not in along}, {k: v for k, v in now.items() if k not in along}


def _is_other_release(was: Value, now: Value) -> bool:
    old, new = parse_version(str(was.value)), parse_version(str(now.value))
    return bool(old and new and old[:2] != new[:2])


def _files(old: Program, new: Program) -> list[str]:
    return [] if old.reads is None or new.reads is None else sorted(set(new.reads) - set(old.reads))


def _other_side(name: str, old: Baseline, new: Baseline) -> tuple[str, bool]:
    """The end of the message, and whether the two sides agree now."""
    other = new.runtime or "" if name == "kubelet" else "kubelet"
    was, now = (each.programs[other].cgroup_driver if other in each.programs else None for each in (old, new))
    ours = new.programs[name].cgroup_driver
    if now is None or ours is None:
        return "", True
    verb = "stays on" if was and was.value == now.value else "now uses"
    return f"; {'the kubelet' if other == 'kubelet' else other} {verb} {now.value}", now.value == ours.value


class _Change(NamedTuple):
    is_serious: bool
    text: str
    value: Value


def _changes(
    old: Mapping[str, Value],
    new: Mapping[str, Value],
    same: Callable[[str, Any, Any], bool],
    is_serious: Callable[[str], bool],
) -> Iterator[_Change]:
    for name in sorted({*old, *new}):
        was, now = old.get(name), new.get(name)
        if was and now and same(name, was.value, now.value):
            if was.origin != now.origin:
                yield _Change(False, f"{name} is set here, not in {was.origin}", now)
        elif value := now or was:
            yield _Change(is_serious(name), f"{name} went from {_shown(was)} to {_shown(now)}", value)


def _by_file(rule: Rule, title: str, subject: str, changes: Iterator[_Change]) -> Iterator[Finding]:
    """One finding for each file, which is what a waiver can name."""
    by_file: dict[str, list[_Change]] = {}
    for change in sorted(changes, key=lambda change: not change.is_serious):
        by_file.setdefault(change.value.origin, []).append(change)
    for path, own in sorted(by_file.items()):
        texts = [change.text for change in own[:_SETTINGS_SHOWN]]
        texts += [f"and {len(own) - len(texts)} more"] if own[_SETTINGS_SHOWN:] else []
        message, severity = (
            f"{title} changed in {path}: {'; '.join(texts)}.",
            "warning" if own[0].is_serious else "info",
        )
        yield rule.found(message, own[0].value.place, subject=subject, severity=severity)


def _shown(value: Value | None) -> str:
    if value is None:
        return "not set"
    return "a hidden value" if value.value == HIDDEN else json.dumps(value.value, ensure_ascii=False)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
