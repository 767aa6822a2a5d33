"""The kernel refuses a write for real. The node ends wholly before or wholly after."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from lab.plays import run_module

FOLDERS = ("/etc/containerd", "/var/lib/kubelet")
FILL = "cat /dev/zero >{}/filler || true"


def state(node):
    return node.output(f"find {' '.join(FOLDERS)} -type f ! -name filler -exec sha256sum {{}} + | sort")


@contextmanager
def on_a_small_disk(node, folder):
    """A tmpfs, so that neither the filling nor a flag outlasts the node."""
    node.run(f"cp -a {folder} /run/copy; mount -t tmpfs -o size=1m,mode=755 small {folder}")
    node.run(f"cp -a /run/copy/. {folder}; rm -r /run/copy")
    try:
        yield
    finally:
        node.run(f"umount {folder}")


@pytest.mark.parametrize(
    ("folder", "fault", "cure", "message"),
    [
        ("/var/lib/nodeready", FILL, "rm {}/filler", "No space left on device"),
        (FOLDERS[1], FILL, "rm {}/filler", "/var/lib/kubelet/config.yaml: No space left on device"),
        (FOLDERS[1], "mount -o remount,ro {}", "mount -o remount,rw {}", "config.yaml: Read-only file system"),
        (FOLDERS[1], "chattr +i {}/config.yaml", "chattr -i {}/config.yaml", "config.yaml: Operation not permitted"),
    ],
    ids=["no room for the backup", "no room for the second file", "read-only", "immutable"],
)
def test_a_refused_write_changes_nothing_and_the_next_run_succeeds(lab, node, folder, fault, cure, message):
    with on_a_small_disk(node, folder):
        before = state(node)
        applied = node.run(fault.format(folder), check=False)
        if "ioctl" in applied.stderr:
            pytest.skip("tmpfs has no immutable flag before Linux 6.0")
        assert applied.returncode == 0, applied.stderr
        refused = run_module(lab, "node", "cgroup_driver")
        assert refused["failed"] and message in refused["msg"]
        assert state(node) == before
        node.run(cure.format(folder))
        assert len(run_module(lab, "node", "cgroup_driver")["files"]) == 2


def test_of_several_runs_at_once_one_writes_and_one_rollback_undoes_it(lab, node):
    before = state(node)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: run_module(lab, "node", "cgroup_driver"), range(3)))
    assert sorted((each["failed"], each["changed"]) for each in results) == [(False, False)] * 2 + [(False, True)]
    assert run_module(lab, "node", "node_rollback")["changed"]
    assert state(node) == before


def test_a_machine_that_may_become_an_image_keeps_no_old_contents_and_can_roll_back(lab, node):
    before = state(node)
    assert run_module(lab, "node", "cgroup_driver")["changed"]
    assert not node.succeeds("""grep -r '"data"' /var/lib/nodeready/backups""")
    node.run("rm -r /run/nodeready/backups")  # As a reboot does.
    assert run_module(lab, "node", "node_rollback")["changed"]
    assert state(node) == before
