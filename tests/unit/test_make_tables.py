"""`make tables`, on a small upstream in a folder."""

import json

import pytest
import yaml

from scripts.tables.__main__ import HERE, TABLES, derive
from scripts.tables.go_source import gates
from scripts.tables.timeline import render
from scripts.tables.upstream import Upstream
from tests.support.trees import write_tree

FLAG = '\t\t&cli.%sFlag{\n\t\t\tName: "%s",\n\t\t},\n'
TYPES = """type tomlConfig struct {
	Crio struct {
		Runtime struct{ RuntimeConfig } `toml:"runtime"`
	} `toml:"crio"`
}

type RuntimeConfig struct {
	// Old bool `toml:"old"`
	%s
}
"""
GATES = """	Swap featuregate.Feature = "NodeSwap"
	Swap: {
		{Version: version.MustParse("1.22"), Default: false, PreRelease: featuregate.Alpha},
		{Version: version.MustParse("1.34"), Default: true, PreRelease: featuregate.GA, LockToDefault: true},
	},
"""


@pytest.fixture
def upstream(tmp_path):
    files = {
        "cri-o/cri-o/a/internal/criocli/criocli.go": FLAG % ("Bool", "quiet") + FLAG % ("String", "root"),
        "cri-o/cri-o/a/pkg/config/config.go": TYPES % 'Size int64 `toml:"size"`',
        "cri-o/cri-o/b/internal/criocli/criocli.go": FLAG % ("String", "root"),
        "cri-o/cri-o/b/pkg/config/config.go": TYPES % 'Size int64 `toml:"size"`\n\tEnv []string `toml:"env"`',
    }
    return Upstream(str(write_tree(tmp_path, files)), str(tmp_path))


def test_a_table_holds_what_each_release_changed(upstream):
    releases = derive(upstream, "crio", {"1.1": {"tag": "a"}, "1.2": {"tag": "b"}})
    table = json.loads(render(releases))
    assert table["flags"]["quiet"] == {"1.1": "bool", "1.2": None}
    assert table["keys"]["crio.runtime.size"] == {"1.1": "int64"}
    assert table["keys"]["crio.runtime.env"] == {"1.2": "list"}
    assert "crio.runtime.old" not in table["keys"]
    assert releases["1.2"]["keys"].sources == ["cri-o/cri-o/b/pkg/config/config.go"]


def test_a_release_that_cannot_be_read_needs_a_note_and_is_then_inexact(upstream):
    with pytest.raises(SystemExit, match=r"flags of crio 1\.2 cannot be had"):
        derive(upstream, "crio", {"1.1": {"tag": "a"}, "1.2": {"tag": "gone"}})
    notes = {"flags": {"source": "a blog", "removed": "quiet"}, "keys": {"source": "a blog"}}
    flags = derive(upstream, "crio", {"1.1": {"tag": "a"}, "1.2": {"tag": "gone", "notes": notes}})["1.2"]["flags"]
    assert ("quiet" in flags.entries, "root" in flags.entries, flags.exact) == (False, True, False)


def test_a_gate_has_the_state_of_the_release_asked_for():
    states = [gates([GATES], minor).states for minor in (21, 33, 34)]
    assert states == [{}, {"NodeSwap": "alpha off"}, {"NodeSwap": "ga on locked"}]


@pytest.mark.parametrize("program", ["kubelet", "crio"])
def test_every_listed_release_is_in_the_table_with_its_sources(program):
    listed = [*yaml.safe_load((HERE / "releases.yml").read_text())[program]]
    sources = json.loads((HERE / f"sources/{program}.json").read_text())
    assert [*json.loads((TABLES / f"{program}.json").read_text())["releases"]] == [*sources] == listed
    assert all(named for parts in sources.values() for named in parts.values())
