"""What is made of a program's answer. tests/differential/test_verdicts.py has the real programs and the sandbox."""

import base64

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError, Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._verdict.attempt import serve
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.verdicts import Verdicts

from tests.support.modules import LocalTransport, audit, ids, run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, containerd_node
from tests.support.rollout import World
from tests.support.runtime_nodes import finding
from tests.support.trees import read_tree

GATE = "unrecognized feature gate: {}"


@pytest.fixture
def asked(monkeypatch):
    """The configurations that a stand-in was given. It refuses the first gate whose name starts with Bad or Gone."""
    seen = []

    def attempt(request):
        seen.append(base64.b64decode(request["files"][CONFIG_YAML]).decode())
        words = [word.rstrip(":") for word in seen[-1].split()]
        if "Mute" in words:
            raise NodereadyError("the module failed on the node")
        said = [GATE.format(word) for word in words if word.startswith("Bad")][:1]
        said += ["open /etc/a.crt: no such file or directory"] * ("Gone" in words)
        return {"obstacle": "", "passed": not said, "complaints": said}

    stand_in = Verdicts(lambda attempts: {"attempts": [*map(attempt, attempts)]})
    monkeypatch.setattr(Session, "verdicts", stand_in)
    return seen


def node(root, *gates, kubelet="1.50.0"):
    listed = "".join(f"  {gate}: true\n" for gate in gates)
    text = f"{KUBELET_CONFIG}cgroupDriver: systemd\n" + (f"featureGates:\n{listed}" if gates else "")
    return containerd_node(root, {CONFIG_YAML: text}, kubelet=kubelet)


def set_gate(root, name, value=True, **arguments):
    return run_module("kubelet_config", root, settings={"featureGates": {name: value}}, **arguments)


@pytest.mark.parametrize("check", [False, True])
def test_a_refusal_stops_the_write(tmp_path, asked, check):
    before = read_tree(node(tmp_path))
    with pytest.raises(Refusal, match=GATE.format("BadOne")):
        set_gate(tmp_path, "BadOne", check=check)
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize(("gate", "answer"), [("Fine", "accepted"), ("Gone", "unknown"), ("Mute", "unknown")])
def test_anything_else_is_written_and_returned(tmp_path, asked, gate, answer):
    result = set_gate(node(tmp_path), gate)
    assert (result["changed"], [each["answer"] for each in result["verdicts"]]) == (True, [answer])
    assert "verdicts" not in set_gate(tmp_path, gate)
    assert len(asked) == 1


def test_one_of_two_old_faults_can_be_fixed(tmp_path, asked):
    result = set_gate(node(tmp_path, "BadOne", "BadTwo"), "BadOne", None)
    assert result["changed"]
    assert any("BadTwo" in note for note in result["notes"])


def test_the_audit_gives_the_line_that_a_newer_kubelet_refuses(tmp_path, asked):
    found = finding(audit(node(tmp_path, "Fine", "BadOne")), "versions.refused_by_program")
    assert (found["severity"], found["path"], found["line"]) == ("error", CONFIG_YAML, 6)


def test_a_newer_kubelet_settles_the_gates_that_we_do_not_know(tmp_path, asked):
    result = audit(node(tmp_path, "Fine"))
    (unknown,) = result["unknown"]
    assert (ids(result, "error"), unknown["check"]) == ([], "kubelet.newer_release")
    assert "accepts its configuration" in unknown["reason"]


@pytest.mark.parametrize("versions", [{}, {"kubelet": "1.50"}])
def test_the_audit_does_not_ask_a_known_release_or_about_a_preview(tmp_path, asked, versions):
    audit(node(tmp_path, "BadOne", kubelet="1.34.3"), versions=versions)
    assert asked == []


def test_nothing_under_another_root_is_run(tmp_path):
    transport = LocalTransport()
    set_gate(node(tmp_path), "BadOne", transport=transport)
    audit(tmp_path, transport=transport)
    assert "_verdict" not in transport.calls
    (attempt,) = serve({"root": str(tmp_path), "attempts": [{}]})["attempts"]
    assert (attempt["passed"], bool(attempt["obstacle"])) == (False, True)


def test_a_rollout_refuses_the_host_before_it_touches_it(tmp_path, monkeypatch):
    def call(attempts):
        texts = (base64.b64decode(each["files"][CONFIG_YAML]) for each in attempts)
        said = (["maxPods is too high"] * (b"maxPods" in text) for text in texts)
        return {"attempts": [{"obstacle": "", "passed": not each, "complaints": each} for each in said]}

    monkeypatch.setattr(Session, "verdicts", Verdicts(call))
    world = World(tmp_path / "node", driver="systemd")
    host = world.run(settings=[{"kubelet_config": {"settings": {"maxPods": 200}}}], allow_disruption="restart")
    assert (host["status"], world.events) == ("refused", [])
    assert "maxPods is too high" in host["problem"]
