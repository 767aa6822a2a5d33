"""The kubelet's flags from `kubelet --help`, and its keys and feature gates from its source."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from . import go_source
from .timeline import Found
from .upstream import File, Upstream

_KUBERNETES = "kubernetes/kubernetes"
_FLAG = re.compile(r"(?m)^ +(?:-\w, )?--([\w-]+)(?: (\S+)|  )")
_FLAG_TYPES = "bool string strings int int32 uint float duration ip mapStringString mapStringBool".split()
_GATE = re.compile(r"(\w+)=true\|false \((ALPHA|BETA) - default=(true|false)\)")
_HIDDEN_FROM_THE_START = ("experimental-dockershim", "experimental-dockershim-root-directory")
_SWITCHES_FOR_ALL = ("AllAlpha", "AllBeta")
_TYPES = (
    ("kubelet", "config/v1beta1/types.go"),
    ("component-base", "logs/api/v1/types.go"),
    ("component-base", "config/v1alpha1/types.go"),
    ("component-base", "tracing/api/v1/types.go"),
    ("api", "core/v1/types.go"),
)
# The packages whose gates a kubelet registers beside those of pkg/features.
_GATES = (
    ("apiserver", "pkg/features/kube_features.go"),
    ("client-go", "features/known_features.go"),
    ("component-base", "logs/kube_features.go"),
    ("component-base", "logs/api/v1/kube_features.go"),
    ("component-base", "metrics/features/kube_features.go"),
    ("component-base", "zpages/features/kube_features.go"),
)


def _run(program: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *arguments], capture_output=True, text=True, timeout=60, check=False)


def help_of(program: Path) -> str:
    return _run(program, "--help").stdout


def flags_of(program: Path, earlier: Mapping[str, str]) -> dict[str, str]:
    """--help hides a few flags, and shows a word of the description in place of some types. Those are tried."""
    listed = {name: kind or "bool" for name, kind in _FLAG.findall(help_of(program))}
    found = {name: kind for name, kind in listed.items() if kind in _FLAG_TYPES}
    for name in {**earlier, **listed}.keys() - found.keys():
        answer = _run(program, "--help", f"--{name}")
        if answer.returncode == 0:
            found[name] = "bool"
        elif "needs an argument" in answer.stdout + answer.stderr:
            found[name] = earlier.get(name, "string")
    return found


def gates_in(help_text: str) -> dict[str, str]:
    """The alpha and beta gates; --help hides the others."""
    listed = (each for each in _GATE.findall(help_text) if each[0] not in _SWITCHES_FOR_ALL)
    return {name: f"{stage.lower()} {'on' if default == 'true' else 'off'}" for name, stage, default in listed}


def derive(upstream: Upstream, release: str, refs: dict[str, str], before: dict[str, Found]) -> dict[str, Found]:
    """The parts that can be had of one release. `libraries` is the ref of the repositories split off from it."""
    tag = refs["tag"]
    libraries = refs.get("libraries", tag.replace("v1.", "v0.", 1))

    def split_off(places: tuple[tuple[str, str], ...]) -> dict[File, str]:
        return upstream.texts(*(File(f"kubernetes/{name}", refs.get(name, libraries), path) for name, path in places))

    parts, listed = {}, {}
    if program := upstream.kubelet(release, tag):
        listed = gates_in(help_of(program))
        earlier = before["flags"].entries if before else dict.fromkeys(_HIDDEN_FROM_THE_START, "string")
        version = _run(program, "--version").stdout.strip()
        parts["flags"] = Found(flags_of(program, earlier), [f"the kubelet of {version}"])
    if types := split_off(_TYPES):
        keys = dict(go_source.Types(types.values(), "json").keys("KubeletConfiguration"))
        parts["keys"] = Found(keys, [*map(str, types)], exact="unreleased" not in refs)
    own = upstream.texts(
        *(File(_KUBERNETES, tag, f"pkg/features/{name}kube_features.go") for name in ("", "versioned_"))
    )
    if own:
        files = split_off(_GATES) | own
        states, needs = go_source.gates(files.values(), int(release.partition(".")[2]))
        parts["gates"], parts["needs"] = Found(listed | states, [*map(str, files)]), Found(needs, [*map(str, own)])
    return parts
