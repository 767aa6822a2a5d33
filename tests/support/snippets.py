"""Nodes that Ignition or the Machine Config Operator set up, and what those would do with a snippet."""

import base64

import yaml

from .modules import audit
from .trees import build_node, write_tree

BY_IGNITION = {"/etc/.ignition-result.json": "{}"}
BY_OPERATOR = {"/etc/machine-config-daemon/currentconfig": "{}"}
UNITS = "/etc/systemd/system"


def snippet_of(root, case, owner):
    write_tree(build_node(root, **case), owner)
    return audit(root)["repair"].get("snippet")


def as_ignition(snippet):
    """Stands in for Butane, which no package that we use holds. It knows only the keys that a snippet has."""
    document = yaml.safe_load(snippet["text"])
    if snippet["format"] == "machine_config":
        return document["spec"]["config"]
    for file in document.get("storage", {}).get("files", ()):
        text = file["contents"].get("inline", "the user's own copy")
        file["contents"] = {"source": "data:;base64," + base64.b64encode(text.encode()).decode()}
    return {
        "ignition": {"version": "3.3.0"},
        **{key: document[key] for key in ("storage", "systemd") if key in document},
    }


def write_config(root, config):
    storage, files = config.get("storage", {}), {}
    for file in storage.get("files", ()):
        data = base64.b64decode(file["contents"]["source"].partition(",")[2])
        files[file["path"]] = {"program": data} if file["mode"] & 0o100 else data
    files |= {link["path"]: {"link": link["target"]} for link in storage.get("links", ())}
    for unit in config.get("systemd", {}).get("units", ()):
        path = f"{UNITS}/{unit['name']}"
        files |= {f"{path}.d/{each['name']}": each["contents"] for each in unit.get("dropins", ())}
        if "contents" in unit or unit.get("mask"):
            files[path] = unit.get("contents") or {"link": "/dev/null"}
    write_tree(root, files)
