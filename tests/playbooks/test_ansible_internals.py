"""What Ansible does not promise to keep. `make compat` runs this file on every ansible-core that we support."""

import json
import re
import sys
from types import SimpleNamespace

import pytest
from ansible.errors import AnsibleError
from ansible.release import __version__
from ansible.utils.display import Display
from ansible_collections.nodeready.k8s.plugins.plugin_utils._ansible import internals

from tests.support.ansible import CHECKOUT, run_playbook
from tests.support.nodes import containerd_node

PRIVATE = r"_play_context|\w\._shell\b|raw_get|load_extra_vars|get_play\b|__ENCRYPTED__|ansible\.(inventory|context|_)"


def test_no_other_file_uses_them():
    users = [path.name for path in CHECKOUT.glob("plugins/**/*.py") if re.search(PRIVATE, path.read_text())]
    assert users == ["internals.py"]


def test_a_nodes_reply_stays_out_of_vvv_and_its_files_are_removed(tmp_path):
    """Ansible's own ssh plugin, with an ssh that runs each command here."""
    ssh = tmp_path / "ssh"
    ssh.write_text('#!/bin/sh\nfor command; do :; done\nexec sh -c "$command"\n')
    ssh.chmod(0o755)
    host = {"ansible_connection": "ssh", "ansible_ssh_executable": str(ssh), "ansible_ssh_transfer_method": "piped"}
    host |= {"ansible_pipelining": False, "ansible_ssh_use_tty": False, "ansible_control_path_dir": str(tmp_path)}
    tasks = [{"ansible.builtin.ping": {}}, {"ansible.builtin.import_role": {"name": "nodeready.k8s.audit"}}]
    root = str(containerd_node(tmp_path / "node"))
    output = run_playbook(
        tmp_path, tasks, {"a": host}, "-vvv", variables={"nodeready_root": root, "nodeready_become": False}
    )
    assert '"reply"' not in output
    # Without our care, ansible-core before 2.22 prints a node's raw output, as it does for the ping.
    prints_raw = tuple(map(int, __version__.split(".")[:2])) < (2, 22)
    assert bool(re.search(r"\(0, b.*pong", output)) == ("censored due to no log" in output) == prints_raw
    assert list((tmp_path / "remote-tmp").iterdir()) == []
    report = json.loads((tmp_path / "nodeready-report/report.json").read_text())
    assert report["invocation"]["variables"] == {"nodeready_become": False} and report["hosts"][0]["node"]["joined"]


def test_the_strategy_and_the_hosts_are_seen(tmp_path):
    play = {"hosts": "{{ lookup('nodeready.k8s._hosts', 'all') }}", "gather_facts": False, "strategy": "free"}
    (tmp_path / "free.yml").write_text(json.dumps([play | {"roles": ["nodeready.k8s.remediate"]}]))
    hosts = {"a": containerd_node(tmp_path / "node")}
    assert "would let batches overlap" in run_playbook(tmp_path, "free.yml", hosts, "--check", check=False)
    output = run_playbook(tmp_path, "nodeready.k8s.audit", hosts, "-e", "nodeready_hosts=b*", check=False)
    assert "No host matches b*" in " ".join(output.split())


def test_a_filter_fails_with_its_own_message_and_no_deprecation(tmp_path):
    task = {"ansible.builtin.debug": {"msg": "{{ 1 | nodeready.k8s.ignition_translate('3.0.0') }}"}}
    output = " ".join(run_playbook(tmp_path, [task], {"a": {}}, check=False).split())
    assert "nodeready.k8s.ignition_translate: " in output and "DEPRECAT" not in output


@pytest.mark.parametrize(
    "use",
    [
        lambda action: internals.quiet_connection(action).__enter__(),
        lambda action: internals.temporary_files(action).__enter__(),
        lambda action: internals.untemplated_variables({"hostvars": {}}, "a"),
        lambda action: internals.matching_hosts(action, {}, "all", None),
        internals.abandon_temporary_files,
        internals.extra_variables,
        internals.strategy_of,
    ],
)
def test_each_fails_closed_when_ansible_lacks_it(use):
    action = SimpleNamespace(_connection=SimpleNamespace(_play_context=SimpleNamespace()), _task=SimpleNamespace())
    with pytest.raises(internals.Unsupported, match=r"Upgrade nodeready\.k8s"):
        use(action)


def test_so_does_an_ssh_plugin_that_no_longer_looks_at_no_log(monkeypatch):
    connection = SimpleNamespace(_play_context=SimpleNamespace(no_log=False), transport="ssh")
    monkeypatch.setitem(sys.modules, "ansible.plugins.connection.ssh", sys.modules[AnsibleError.__module__])
    with internals.quiet_connection(SimpleNamespace(_connection=connection)):
        assert connection._play_context.no_log
    monkeypatch.setattr(Display(), "verbosity", 3)
    with pytest.raises(internals.Unsupported, match="keep secrets out of -vvv"):
        internals.quiet_connection(SimpleNamespace(_connection=connection)).__enter__()
