"""The command under a cause in the report, run as its reader would."""

import json
import subprocess

from tests.support import fleet
from tests.support.ansible import run_playbook
from tests.support.fleet import build_case, read_report
from tests.support.modules import audit, ids
from tests.support.trees import read_tree

FLAGS, DEFAULTS = "/var/lib/kubelet/kubeadm-flags.env", "/etc/default/kubelet"


def run(command, folder):
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=fleet.ansible_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def command_for(folder, path):
    return next(cause for cause in read_report(folder)["causes"] if cause["path"] == path)["groups"][0]["command"]


def changed(before, root):
    after = read_tree(root)
    return sorted(path for path in {*before, *after} if before.get(path) != after.get(path))


def test_it_changes_one_file_on_the_hosts_of_its_cause_whatever_their_names(tmp_path):
    roots = {name: fleet.many_faults(tmp_path / str(at)) for at, name in enumerate(("a,b", "c:1 *", "moved"))}
    roots["a"] = build_case(tmp_path, fleet.MISMATCH)
    run_playbook(tmp_path, "nodeready.k8s.audit", roots, "-e", '{"nodeready_report_dir": "my report"}', check=False)
    command = command_for(tmp_path / "my report", DEFAULTS)
    (roots["moved"] / DEFAULTS[1:]).write_text("KUBELET_EXTRA_ARGS=--network-plugin=cni --v=2\n")
    before = {name: read_tree(root) for name, root in roots.items()}

    refused = run(command, tmp_path)
    assert refused.returncode and "no longer the change that the report shows" in refused.stdout
    assert not any(changed(before[name], root) for name, root in roots.items())

    run(f"{command} -e nodeready_skip_unavailable=true", tmp_path)
    edited = {name: changed(before[name], root) for name, root in roots.items()}
    assert edited == {"a,b": [DEFAULTS], "c:1 *": [DEFAULTS], "moved": [], "a": []}


def test_a_root_from_a_roles_parameter_reaches_the_repair_and_its_undoing(tmp_path):
    root, decoy = (build_case(tmp_path / name, fleet.MISMATCH) for name in ("disk", "builder"))
    roles = [{"role": "nodeready.k8s.audit", "nodeready_root": str(root)}]
    (tmp_path / "play.json").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "roles": roles}]))
    output = run_playbook(tmp_path, "play.json", {"builder": decoy}, check=False)
    command = command_for(tmp_path / "nodeready-report", FLAGS)
    assert command in output and "with the `remediate` playbook" in output and "node_repair" not in output
    repaired = run(command, tmp_path)
    assert repaired.returncode == 0, repaired.stdout
    assert [ids(audit(each)) for each in (root, decoy)] == [[], ["cgroup.driver_mismatch"]]
    undo = next(line for line in repaired.stdout.splitlines() if "nodeready.k8s.rollback" in line)
    assert json.dumps({"nodeready_root": str(root)}) in undo
