"""systemd_dropin refuses a value exactly when systemd complains of it, and a path reaches systemd whole."""

import json
import re
import shlex

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.directives import SECTIONS
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.systemd.render import render_dropin
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.systemd.values import FORMS

from lab import NodeSpec

RELEASE = 252
SAMPLES = [
    *"""yes No on y 2 0 1 7 8 19 20 -20 -21 +5 40 41 100 255 256 1001 -1000 10001 4294967296 0x10 010 0027 0888 1.5
    infinity Infinity unlimited allways 5s 5sec 5secs 5S 1min30s 1.5h .5s 5.s -5s 1x 500ms 512M 512m 1G 1GB 1Gi 1.5G
    10% 0% 101% 10.55% 1:2 2:1 1K:1M 1:infinity infinity:1 1:2:3 0-3,8 a-b SIGTERM TERM sigterm SIGRTMIN+3 SIGFOO /a a/b
    -/a !/a |!/a /a/../b "/a" file:/a file:a append:/a fd:a a.slice a.service""".split(),
    *("1min 30s", "5 s", "1G 512M", "512M 1G", "/a b"),
]
# A bad value of these ends the reading of the file.
FATAL = ("DynamicUser", "WorkingDirectory", "RootDirectory", "RootImage")
# Deprecations, which come with a value that is taken.
ACCEPTED = re.compile("deprecated|obsolete|unsafe|Support for|please use", re.IGNORECASE)
KINDS = {"Unit": "service", "Service": "service", "Socket": "socket", "Timer": "timer"}


@pytest.fixture(scope="module")
def node(lab):
    return lab.start(NodeSpec("values"))


def we_accept(unit, key, value):
    try:
        return bool(render_dropin(unit, {key: value}, release=RELEASE))
    except Refusal:
        return False


def test_values_are_judged_alike(node):
    known = set(re.findall(r"^(\w+)=", node.output("/lib/systemd/systemd --dump-configuration-items"), re.MULTILINE))
    units, asked = {}, {}
    for key in known & FORMS.keys():
        section = next((each for each in KINDS if key in SECTIONS[each]), None)
        values = [*SAMPLES, *FORMS[key].choices(None)]
        for number, group in enumerate([[each] for each in values] if key in FATAL else [values] if section else []):
            name = f"{key}{number}.{KINDS[section]}"
            expands = FORMS[key].wanted.startswith(("an absolute path", "file:", "a slice"))
            lines = (f"{key}={each.replace('%', '%%') if expands else each}\n" for each in group)
            units[name] = f"[{section}]\n" + "".join(lines)
            asked |= {(name, line): (key, value) for line, value in enumerate(group, 2)}
    script = "".join(f"printf %s {shlex.quote(text)} >{name}\n" for name, text in units.items())
    verify = "systemd-analyze verify --man=no --recursive-errors=no ./* 2>&1 || true\n"
    said = node.run("sh", stdin=f"mkdir /run/values; cd /run/values\n{script}{verify}").stdout
    complaints = re.findall(r"^/run/values/\S*?(\w+\.\w+):(\d+): (.*)", said, re.MULTILINE)
    refused = {(name, int(line)) for name, line, words in complaints if not ACCEPTED.search(words)}
    assert len(asked) > 10000 and 0 < len(refused) < len(asked)
    wrong = [
        (*pair, "refused" if place in refused else "taken")
        for place, pair in asked.items()
        if we_accept(place[0], *pair) == (place in refused)
    ]
    assert not wrong, "\n".join(map(str, sorted(wrong)))


@pytest.mark.parametrize("key", ["RequiresMountsFor", "ReadWritePaths", "StateDirectory", "BindPaths"])
def test_a_path_reaches_systemd_whole(node, key):
    names = ["my disk", "it's", 'a"b', "100%", "é x"]
    paths = (
        [name for name in names if '"' not in name] if key == "StateDirectory" else [f"/mnt/{name}" for name in names]
    )
    text = render_dropin("a.service", {key: paths, "ExecStart": "/bin/true"})
    node.write(f"/etc/systemd/system/{key}.service", text)
    interface = "Unit" if key == "RequiresMountsFor" else "Service"
    node.run(f"systemctl daemon-reload; systemctl show {key}.service >/dev/null")
    place = f"/org/freedesktop/systemd1/unit/{key}_2eservice org.freedesktop.systemd1.{interface} {key}"
    shown = json.loads(node.output(f"busctl --json=short get-property org.freedesktop.systemd1 {place}"))["data"]
    assert sorted(each[0] if key == "BindPaths" else each for each in shown) == sorted(paths)
