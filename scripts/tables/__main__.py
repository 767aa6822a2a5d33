"""Writes the tables of the releases in releases.yml, and beside this file where each part came from."""

from __future__ import annotations

import argparse
from pathlib import Path

import yaml

from . import crio, kubelet
from .timeline import Found, from_note, render, render_sources
from .upstream import Upstream

HERE = Path(__file__).parent
TABLES = HERE.parents[1] / "plugins/plugin_utils/_components/tables"
PROGRAMS = {"kubelet": (kubelet.derive, ("flags", "keys", "gates", "needs")), "crio": (crio.derive, ("flags", "keys"))}


def derive(upstream: Upstream, program: str, listed: dict[str, dict]) -> dict[str, dict[str, Found]]:
    """A note is used only for a part that upstream does not give."""
    find, parts = PROGRAMS[program]
    releases: dict[str, dict[str, Found]] = {}
    before: dict[str, Found] = {}
    for release, given in listed.items():
        found, notes = find(upstream, release, given, before), given.get("notes", {})
        for part in (part for part in parts if part not in found):
            if part not in notes or part not in before:
                raise SystemExit(f"The {part} of {program} {release} cannot be had, and releases.yml has no note.")
            found[part] = from_note(before[part], notes[part])
            print(f"{program} {release}: the {part} come from a note in releases.yml")
        before = releases[release] = {part: found[part] for part in parts}
    return releases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", help="a folder or URL that stands in for GitHub and dl.k8s.io")
    place = parser.parse_args().upstream
    upstream = Upstream(place, place) if place else Upstream()
    listed = yaml.safe_load((HERE / "releases.yml").read_text())
    derived = {program: derive(upstream, program, releases) for program, releases in listed.items()}
    for program, releases in derived.items():
        (TABLES / f"{program}.json").write_text(render(releases))
        (HERE / "sources" / f"{program}.json").write_text(render_sources(releases))


if __name__ == "__main__":
    main()
