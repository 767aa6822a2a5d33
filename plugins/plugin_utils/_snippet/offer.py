"""The `snippet` of an audit's repair."""

from __future__ import annotations

import base64
import hashlib
import json
import textwrap
from dataclasses import replace
from typing import Any

import yaml

from .._components.host.ignition import butane_variant
from .._components.node import Node
from .._plan.plan import known
from .._plan.repair import Repair, Selection, plan_repair
from .contents import Contents, Mode, contents_of

# Old enough for every system still in use. From coreos/butane, docs/specs.md.
_BUTANE_VERSIONS = {"fcos": "1.4.0", "flatcar": "1.0.0"}
_OPERATORS_BUTANE, _OPERATORS_IGNITION = "4.12.0", "3.2.0"


def snippet_for(node: Node, trial: Repair, selection: Selection) -> dict[str, Any] | None:
    """None where nothing of the kind owns the files, and when there is nothing to repair."""
    of_operator = known(lambda: node.provisioner.butane_variant) or ""
    of_ignition = known(lambda: butane_variant(node))
    variant, plan = of_operator or of_ignition, trial.plan
    if of_operator and trial.refused:
        plan = plan_repair(node, selection, start=replace(plan, at_source=True)).plan
    if not variant or not plan.changed_paths:
        return None
    contents = contents_of(plan, by_operator=bool(of_operator))
    config = _butane_sections(contents)
    if not of_operator:
        kind, document = "butane", {"variant": variant, "version": _BUTANE_VERSIONS[variant], **config}
    elif any("local" in file["contents"] for file in contents.files):
        head = {"variant": variant, "version": _OPERATORS_BUTANE, "metadata": _metadata(node, config, variant)}
        kind, document = "butane", head | config
    else:
        kind, document = "machine_config", _machine_config(contents, _metadata(node, config, variant), variant)
    notes = (textwrap.fill(note, 116, initial_indent="# ", subsequent_indent="#   ") + "\n" for note in contents.notes)
    text = "".join(notes) + yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=1 << 30)
    return {"format": kind, "text": text, "files": plan.changed_paths, "notes": contents.notes}


def _butane_sections(contents: Contents) -> dict[str, Any]:
    sections = {
        "storage": {key: each for key, each in (("files", contents.files), ("links", contents.links)) if each},
        "systemd": {"units": list(contents.units.values())} if contents.units else {},
    }
    return {name: section for name, section in sections.items() if section}


def _metadata(node: Node, config: dict[str, Any], product: str) -> dict[str, Any]:
    """Each repair has a name of its own, so that applying it does not take an earlier one away."""
    role = "master" if any(pod.is_control_plane for pod in known(lambda: node.static_pods) or ()) else "worker"
    digest = hashlib.sha256(json.dumps(config).encode()).hexdigest()[:8]
    return {"name": f"99-{role}-nodeready-{digest}", "labels": {f"machineconfiguration.{product}.io/role": role}}


def _machine_config(contents: Contents, metadata: dict[str, Any], product: str) -> dict[str, Any]:
    files = [file | {"contents": {"source": _data_url(file["contents"]["inline"])}} for file in contents.files]
    config = {"ignition": {"version": _OPERATORS_IGNITION}, **_butane_sections(replace(contents, files=files))}
    head = {"apiVersion": f"machineconfiguration.{product}.io/v1", "kind": "MachineConfig", "metadata": metadata}
    return head | {"spec": {"config": config}}


def _data_url(text: str) -> str:
    return "data:text/plain;charset=utf-8;base64," + base64.b64encode(text.encode()).decode()


class _Dumper(yaml.SafeDumper):
    pass


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Mode, lambda dumper, mode: dumper.represent_scalar("tag:yaml.org,2002:int", f"0{mode:o}"))
