import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply.retention import prune
from ansible_collections.nodeready.k8s.plugins.module_utils._apply.transaction import Transactions
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.change import ABSENT, Change, Content
from ansible_collections.nodeready.k8s.plugins.module_utils._host.gpus import runs_nvidia_containers

from tests.support.trees import write_tree


def test_pruning_keeps_runs_whole_and_what_it_cannot_read(tmp_path):
    transactions = Transactions(str(tmp_path))
    with transactions.locked():
        for number, run in enumerate(["", "a", "", "b", "a2", "b", ""]):
            transactions.apply([Change(f"/{number}", ABSENT, Content(b"x"))], module="test", run=run)
    write_tree(tmp_path, {"/var/lib/nodeready/backups/000001.applied.json": '{"format_version": 99}'})
    assert prune(transactions.backups, 2) == ["000005", "000003", "000002"]
    assert transactions.backups.ids("applied") == ["000007", "000006", "000004", "000001"]


@pytest.mark.parametrize(
    ("cgroup", "device", "expected"),
    [
        ("0::/kubepods.slice/kubepods-pod1.slice/cri-containerd-1.scope", "nvidiactl", True),
        ("0::/system.slice/docker-0123456789abcdef.scope", "nvidiactl", True),
        ("0::/system.slice/docker.service", "nvidiactl", False),
        ("0::/system.slice/nvidia-persistenced.service", "nvidiactl", False),
        ("0::/kubepods/pod1/abc", "null", False),
    ],
)
def test_only_a_container_with_the_device_counts_as_nvidias(tmp_path, cgroup, device, expected):
    write_tree(tmp_path, {"/7/cgroup": cgroup, f"/7/root/dev/{device}": "", "/8/root/dev/nvidiactl": ""})
    assert runs_nvidia_containers(str(tmp_path)) is expected
