"""What of a plan an Ignition config can say, and what of that a result may show."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._fs.change import Change
from ...module_utils._fs.files import to_text
from ...module_utils._fs.masked import is_masked
from ...module_utils._secrets.words import HIDDEN
from ...module_utils._systemd.names import is_unit_name
from ...module_utils._systemd.units import ADMIN_FOLDER
from .._plan.plan import Plan
from .._secrets.files import shown_file

_OF_A_UNIT = re.compile(rf"{ADMIN_FOLDER}/([^/]+?)(?:\.d/([^/]+\.conf)|\.(wants|requires)/([^/]+))?")
_HIDDEN_COMMENT = re.compile(rf"(?:^[ \t]*[#;]|[ \t]+#)[ \t]*{re.escape(HIDDEN)}\r?$")
_USUAL_MODE = 0o644


class Mode(int):
    """People write it in octal."""


@dataclass
class Contents:
    """In Butane's terms."""

    files: list[dict[str, Any]] = field(default_factory=list)
    links: list[dict[str, Any]] = field(default_factory=list)
    units: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def unit(self, name: str) -> dict[str, Any]:
        return self.units.setdefault(name, {"name": name})

    def add_dropin(self, unit: str, name: str, text: str) -> None:
        self.unit(unit).setdefault("dropins", []).append({"name": name, "contents": text})


def contents_of(plan: Plan, *, by_operator: bool) -> Contents:
    contents = Contents()
    for change in plan.files.changes():
        path, regenerated = change.path, plan.before.provisioner.regenerates(change.path)
        if regenerated and not by_operator:
            contents.notes.append(f"Left out: {regenerated.explain(path)}")
        elif change.content is None:
            contents.notes.append(f"Left out: {path} must go. Take it out of the config that writes it, or delete it.")
        elif is_masked(path):
            contents.notes.append(f"Left out: {path} may hold secrets. Change it on the node as the diff shows.")
        elif change.content.link is not None:
            _add_link(contents, path, change.content.link, by_operator=by_operator)
        else:
            _add_file(contents, plan, change, to_text(change.content.data))
            if regenerated:
                contents.notes.append(f"This replaces all of {path}, in later releases too.")
    return contents


def _add_link(contents: Contents, path: str, target: str, *, by_operator: bool) -> None:
    """The operator makes no links."""
    of_unit = _OF_A_UNIT.fullmatch(path)
    if of_unit and target == "/dev/null" and of_unit.lastindex == 1:
        contents.unit(of_unit[1])["mask"] = True
    elif not by_operator:
        contents.links.append({"path": path, "target": target, "overwrite": True})
    elif of_unit and of_unit[3]:
        contents.add_dropin(of_unit[1], f"nodeready-{of_unit[4]}.conf", f"[Unit]\n{of_unit[3].title()}={of_unit[4]}\n")
    else:
        contents.notes.append(f"Left out: {path} must be a link to {target}, which a MachineConfig cannot make.")


def _add_file(contents: Contents, plan: Plan, change: Change, whole: str) -> None:
    path, entry = change.path, plan.files.entry(change.path)
    text, mode = _showable(path, whole), entry.mode if entry else _USUAL_MODE
    if text is None:
        contents.notes.append(
            f"{path} may hold secrets, so its text is not here. Copy it from the node to files{path}, "
            "change it as the diff shows, and run butane with `--files-dir files`."
        )
    elif text != whole and plan.files.original(path):
        contents.notes.append(f"The comments of {path} are left out, since they may hold secrets.")
    of_unit = _OF_A_UNIT.fullmatch(path)
    # Ignition refuses a file whose path is that of a unit in the config that this one joins.
    if text and mode == _USUAL_MODE and of_unit and is_unit_name(of_unit[1]) and not of_unit[3]:
        if of_unit[2]:
            contents.add_dropin(of_unit[1], of_unit[2], text)
        else:
            contents.unit(of_unit[1])["contents"] = text
        return
    file: dict[str, Any] = {"path": path, "mode": Mode(mode), "overwrite": True}
    if entry:
        file |= {key: {"id": number} for key, number in (("user", entry.uid), ("group", entry.gid)) if number}
    contents.files.append(file | {"contents": {"local": path[1:]} if text is None else {"inline": text}})


def _showable(path: str, text: str) -> str | None:
    """Without its comments. None when a diff would hide more than those, or when it is not text."""
    if re.search("[\udc80-\udcff]", text):
        return None
    kept = []
    for line, shown in zip(text.split("\n"), shown_file(path, text).split("\n"), strict=True):
        comment = _HIDDEN_COMMENT.search(shown)
        if line == shown:
            kept.append(line)
        elif not comment or not line.startswith(shown[: comment.start()]):
            return None
        elif comment.start():
            kept.append(shown[: comment.start()] + "\r" * line.endswith("\r"))
    return "\n".join(kept)
