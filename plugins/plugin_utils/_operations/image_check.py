"""The two hooks of an image build: the base image as it arrives, and the finished one."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._core.findings import SEVERITIES, Finding, Unknown
from .._baseline import storage
from .._baseline.capture import capture
from .._baseline.model import Baseline
from .._baseline.names import Shelf
from .._checks.drift import FIRST_SIGHT, VERSION, compare
from .._checks.host.presence import NOT_SEEN
from .._checks.runner import Verdict
from .._components.node import Node
from .._components.releases import as_assumed
from .._formats import yaml_file
from .._plan.waivers import Waivers
from .._session.first_sight import place_for, recall, remember
from .._session.session import Session
from .audit import audit_node, describe_findings
from .judged import require_none_of


class _ImageCheck:
    def __init__(self, session: Session) -> None:
        self.session, self.mode = session, session.arguments["baseline"]
        self.folder = Path(os.path.abspath(session.arguments["directory"]))
        waivers = [*session.arguments["waivers"], *_waivers_in(self.folder / "waivers.yml")]
        self.arguments = {**session.arguments, "waivers": waivers}
        self.shelf = Shelf(self.folder, *(self.arguments[key] for key in ("name", "target", "release")))
        self.stand_ins = {stage: self.shelf.stand_in(stage) for stage in ("base", "image") if self.mode != "ignore"}
        self.recorded: list[str] = []

    def first_sight(self, node: Node, place: Path | None) -> Baseline | None:
        kept = node.files.read_text(FIRST_SIGHT) if node.booted else None
        text = self.arguments["base_image"] or kept or recall(place)
        try:
            return storage.loads(base64.b64decode(text), FIRST_SIGHT) if text else None
        except ValueError:
            raise FileProblem(FIRST_SIGHT, "it is damaged; delete it") from None

    def drift(self, stage: str, new: Baseline | None) -> Verdict:
        if new is None or self.mode in ("record", "ignore"):
            return Verdict((), ())
        old = storage.read(self.stand_ins[stage] or self.shelf.own(stage))
        if old is None and self.mode == "compare":
            raise FileProblem(
                str(self.shelf.own(stage)), "there is no such baseline; record it with nodeready_baseline=record"
            )
        if old is None:
            return Verdict((), (Unknown("drift", f"there was no {self.shelf.own(stage)} to compare with"),))
        findings, unknown = compare(old, new)
        if self.stand_ins[stage]:
            findings = [each for each in findings if not _is_kubernetes_patch(each)]
        where = "In the base image: " if stage == "base" else ""
        return Verdict(tuple(self._ranked(each, where) for each in findings), tuple(unknown))

    def _ranked(self, finding: Finding, where: str) -> Finding:
        """Drift that stops the build is an error in the report, so that JUnit and the exit status agree."""
        least = self.arguments["drift_fail_on"]
        fails = least != "never" and SEVERITIES.index(finding.severity) >= SEVERITIES.index(least)
        return replace(finding, message=where + finding.message, severity="error" if fails else "info")

    def record(self, stage: str, new: Baseline) -> None:
        if self.mode in ("compare", "ignore"):
            return
        old = storage.read(self.shelf.own(stage))
        if old is None or (self.mode == "record" and old != new):
            self.recorded.append(str(self.shelf.own(stage)))
            if not self.session.check_mode:
                storage.write(self.shelf.own(stage), storage.dumps(new))

    def _about_names(self, stage: str) -> Iterator[str]:
        stand_in, bare = self.stand_ins.get(stage), self.shelf.by_name(stage)
        if stand_in and self.mode != "record":
            yield (
                f"There was no {self.shelf.own(stage).name}, so this build was compared with {stand_in}. "
                "To give it a baseline of its own, build once with nodeready_baseline=record."
            )
        if bare != self.shelf.own(stage) and str(self.shelf.own(stage)) in self.recorded and bare.exists():
            state = "is no longer used for this build" if stand_in else "is of another Kubernetes release"
            yield f"{bare} {state}. Delete it once every build has its own baseline."

    def result(self, **details: Any) -> dict[str, Any]:
        notes = [*self._about_names(self.arguments["stage"])]
        notes += [f"Recorded {path}. Commit it, so that later builds are compared with it." for path in self.recorded]
        return {"changed": bool(self.recorded), "recorded": self.recorded, "notes": notes, **details}

    def base_image(self) -> dict[str, Any]:
        def look(node: Node) -> tuple[Baseline, bool, Path | None]:
            # A base image need not have a kubelet or a runtime yet.
            require_none_of(NOT_SEEN, node, Waivers(self.arguments["waivers"]))
            place = place_for(node)
            return self.first_sight(node, place) or capture(node), node.booted, place

        base, booted, place = self.session.examine(look)
        drift = describe_findings(self.drift("base", base), Waivers(self.arguments["waivers"]))
        if self.mode == "record" or not self.stand_ins.get("base"):
            self.record("base", base)
        captured = base64.b64encode(storage.dumps(base).encode()).decode()
        if place and not self.session.check_mode:
            remember(place, captured)
        return self.result(captured=captured, keep_at=FIRST_SIGHT if booted else None, **drift)

    def finished_image(self) -> dict[str, Any]:
        def look(node: Node) -> tuple[dict[str, Any], Baseline | None, Baseline]:
            audited = audit_node(node, self.arguments, self.session.verdicts)
            return audited, self.first_sight(node, place_for(node)), capture(as_assumed(node))

        audit, base, image = self.session.examine(look)
        drifts = [self.drift("base", base), self.drift("image", image)]
        described = [describe_findings(each, Waivers(self.arguments["waivers"])) for each in drifts]
        # What the base image changed comes first: it is the likeliest cause of the rest.
        for key in ("findings", "waived", "unknown"):
            audit[key] = [*described[0][key], *audit[key], *described[1][key]]
        if all(finding["severity"] != "error" for finding in audit["findings"]):
            # Drift that is only let through for now must not be accepted for good by a baseline under a new name.
            for stage, new, drift in zip(("base", "image"), (base, image), drifts, strict=True):
                borrowed = self.stand_ins.get(stage)
                if new and (not drift.findings if borrowed else stage == "image"):
                    self.record(stage, new)
        return self.result(**audit)


def _is_kubernetes_patch(finding: Finding) -> bool:
    return finding.id == VERSION.id and finding.subject in ("kubelet", "kubeadm") and finding.severity == "info"


def _waivers_in(path: Path) -> list[Mapping[str, Any]]:
    try:
        text = path.read_text(encoding="utf-8", errors="surrogateescape") if path.is_file() else ""
    except OSError as error:
        raise FileProblem(str(path), f"it cannot be read: {error.strerror}") from None
    document = yaml_file.parse(text, str(path))
    waivers = document.data.get("nodeready_waivers") or []
    if not isinstance(waivers, list) or set(document.data) - {"nodeready_waivers"}:
        raise FileProblem(str(path), "it must hold nodeready_waivers, a list, and nothing else")
    for at, waiver in enumerate(waivers):
        line = document.line(["nodeready_waivers", at])
        if not isinstance(waiver, dict) or set(waiver) - {"path"} != {"id", "reason", "expires"}:
            raise FileProblem(str(path), "a waiver has id, reason, expires and optionally path", line)
        try:
            Waivers([waiver])
        except NodereadyError as error:
            raise FileProblem(str(path), str(error), line) from None
    return waivers


def image_check(session: Session) -> dict[str, Any]:
    check = _ImageCheck(session)
    return check.base_image() if session.arguments["stage"] == "base" else check.finished_image()
