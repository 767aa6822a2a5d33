"""The bootstrap role's order and checks. The kubeadm module has no `root`, so a stand-in answers for it here."""

import json
import shutil

import pytest

from tests.support.ansible import CHECKOUT, run_playbook
from tests.support.fake_kubeadm import KEY, TOKEN, install_kubeadm, say

# A host's `outcome` is that of its init or join, which is noted in the file `runs`.
MODULE = """
import json
from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        if self._task.check_mode or "command" not in self._task.args:
            asked = task_vars["hostvars"][self._task.delegate_to or task_vars["inventory_hostname"]]
            return {"state": asked.get("found", "fresh"), "findings": []}
        with open("runs", "a") as runs:
            print(json.dumps({"host": task_vars["inventory_hostname"], **self._task.args}), file=runs)
        if task_vars.get("outcome") == "cut off":
            raise AnsibleConnectionFailure("the connection was closed")
        return dict(task_vars.get("outcome", {"state": "joined"}))
"""
JOIN_COMMAND = f"kubeadm join api:6443 --token {TOKEN} --discovery-token-ca-cert-hash sha256:1 "
KUBEADM = f'case "$1 $2" in\n"token create")\n{say(JOIN_COMMAND)};;\n"init phase")\n{say(KEY)};;\nesac\n'


@pytest.fixture
def bootstrap(tmp_path):
    collection = tmp_path / "collections/ansible_collections/nodeready/k8s"
    for folder in ("roles", "playbooks", "plugins"):
        shutil.copytree(CHECKOUT / folder, collection / folder)
    for name in ("kubeadm", "node_audit"):
        (collection / f"plugins/action/{name}.py").write_text(MODULE)

    def run(planes, workers, *options, check=True):
        group = {"hosts": planes, "vars": {"nodeready_control_plane_endpoint": "api:6443"}}
        (tmp_path / "groups.json").write_text(json.dumps({"control_plane": group}))
        output = run_playbook(
            tmp_path,
            "nodeready.k8s.bootstrap",
            {name: {} for name in (*planes, *workers)},
            *("--inventory", "groups.json", *options),
            variables={"nodeready_kubeadm_executable": install_kubeadm(tmp_path, KUBEADM)},
            env={"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections")},
            check=check,
        )
        (tmp_path / "runs").touch()
        return output, {each["host"]: each for each in map(json.loads, (tmp_path / "runs").read_text().splitlines())}

    return run


def test_workers_need_none_of_the_control_planes_variables_and_every_token_is_hidden_and_deleted(bootstrap, tmp_path):
    output, runs = bootstrap({"c1": {}, "c2": {}}, ["w1"], "-vvv")
    assert [(name, run["command"]) for name, run in runs.items()] == [("c1", "init"), ("c2", "join"), ("w1", "join")]
    assert (runs["c2"]["token"], runs["c2"]["certificate_key"], runs["w1"].get("certificate_key")) == (TOKEN, KEY, None)
    assert not [secret for secret in (TOKEN, KEY) if secret in output + runs["c2"]["args"]]
    calls = [line.split()[1] for line in (tmp_path / "calls").read_text().splitlines()]
    assert calls == ["create", "phase", "delete", "create", "delete"]


def test_the_workers_token_lasts_until_the_last_of_them_has_its_turn(bootstrap, tmp_path):
    bootstrap({"c1": {}, "c2": {}}, ["w1", "w2", "w3"], "--forks", "2")
    calls = (tmp_path / "calls").read_text().splitlines()
    assert [line.split()[-1] for line in calls if "create" in line] == ["15m", "15m600s"]


def test_control_planes_join_in_the_inventorys_order(bootstrap):
    planes = {f"c{number}": {} for number in range(1, 5)}
    assert list(bootstrap(planes, [])[1]) == list(planes)


@pytest.mark.parametrize("outcome", ["cut off", {"failed": True, "msg": "the supervisor does not respond"}], ids=str)
def test_no_control_plane_follows_one_whose_join_may_still_be_running(bootstrap, outcome):
    output, runs = bootstrap({"c1": {}, "c2": {"outcome": outcome}, "c3": {}}, [], check=False)
    assert list(runs) == ["c1", "c2"]
    assert "c2 failed to join" in output


@pytest.mark.parametrize(("found", "joined"), [("half_joined", ["w1"]), ("fresh", ["c3", "w1"])])
def test_a_half_joined_control_plane_outside_the_limit_holds_back_the_next(bootstrap, found, joined):
    planes = {"c1": {"found": "joined"}, "c2": {"found": found}, "c3": {}}
    output, runs = bootstrap(planes, ["w1"], "--limit", "c3,w1", check=found == "fresh")
    assert list(runs) == joined
    assert ("c2 failed to join" in output) == (found == "half_joined")
