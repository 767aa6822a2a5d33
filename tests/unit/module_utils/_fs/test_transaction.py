import errno
import itertools
import json
import os
import threading

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply.rollback import roll_back
from ansible_collections.nodeready.k8s.plugins.module_utils._apply.transaction import Stale, Transactions
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem, NodereadyError, Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.snapshot import Snapshot

from tests.support.trees import read_tree, write_tree

BEFORE = {"/etc/a": b"one\r\n\xff", "/etc/gone": b"two", "/etc/real": b"three", "/etc/link": {"link": "/etc/real"}}
AFTER = {
    "/etc/a": b"1",
    "/etc/real": b"3",
    "/etc/link": {"link": "/etc/real"},
    "/etc/new/deep/b": b"2",
    "/etc/new/l": {"link": "../a"},
}
STEPS = ("open", "mkdir", "replace", "rename", "unlink", "symlink", "fsync", "fchmod", "rmdir")


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "root", BEFORE)


def plan(root):
    files = Snapshot(DiskFiles(str(root)))
    files.write("/etc/a", "1")
    files.write("/etc/link", "3")
    files.write("/etc/new/deep/b", "2")
    files.symlink("/etc/new/l", "../a")
    files.remove("/etc/gone")
    return files.changes()


def apply(root, changes=None, **record):
    transactions = Transactions(str(root))
    with transactions.locked():
        transactions.recover()
        return transactions.apply(plan(root) if changes is None else changes, module="test", **record)


def undo(root, check=False, **options):
    usual = {"root": str(root), "backup": None, "run": None, "allow_disruption": "none", "daemon_reload": True}
    return roll_back({**usual, **options, "check_mode": check, "diff_mode": True})


def fail_at(step, fault, patch):
    """Calls `fault` in place of the system call with this number."""
    calls = itertools.count()
    for name in STEPS:
        real = getattr(os, name)
        patch(os, name, lambda *a, real=real, **k: fault() if next(calls) == step else real(*a, **k))


def killed_at(step, work):
    """Whether a child that does the work died at this step."""
    child = os.fork()
    if not child:
        fail_at(step, lambda: os._exit(9), setattr)
        try:
            work()
        finally:
            os._exit(0)
    return os.WEXITSTATUS(os.waitpid(child, 0)[1]) == 9


def test_metadata_and_links_survive_and_rollback_restores_everything(root):
    (root / "etc/a").chmod(0o640)
    if os.geteuid() == 0:
        os.chown(root / "etc/a", 12, 34)
    before = (root / "etc/a").stat()
    apply(root)
    assert read_tree(root) == AFTER
    assert (root / "var/lib/nodeready").stat().st_mode & 0o777 == 0o700
    assert undo(root, check=True)["changed"] and read_tree(root) == AFTER
    for expected_change in (True, False):
        after = (root / "etc/a").stat()
        assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
        assert undo(root)["changed"] == expected_change
    assert read_tree(root) == BEFORE and not (root / "etc/new").exists()


def test_extended_attributes_such_as_labels_survive(root):
    try:
        os.setxattr(root / "etc/a", "user.label", b"etc_t\0")
    except (OSError, AttributeError):
        pytest.skip("this file system has no extended attributes")
    apply(root)
    assert os.getxattr(root / "etc/a", "user.label") == b"etc_t\0"


@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_step_ends_wholly_before_or_after(tmp_path, undoing):
    for step in itertools.count():
        root = write_tree(tmp_path / str(step), BEFORE)
        if undoing:
            apply(root)
        died = killed_at(step, lambda root=root: (undo if undoing else apply)(root))
        transactions = Transactions(str(root))
        with transactions.locked():
            transactions.recover()
        assert read_tree(root) in (BEFORE, AFTER), step
        if not died:
            break
    assert step > 20 and read_tree(root) == (BEFORE if undoing else AFTER)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EPERM])
def test_an_error_at_any_step_is_a_message_and_loses_nothing(tmp_path, code):
    def fault():
        raise OSError(code, os.strerror(code))

    failures = 0
    for step in range(45):
        root = write_tree(tmp_path / str(step), BEFORE)
        changes = plan(root)
        with pytest.MonkeyPatch.context() as patch:
            fail_at(step, fault, patch.setattr)
            try:
                apply(root, changes)
                outcome = AFTER
            except NodereadyError as error:
                assert os.strerror(code) in str(error)
                outcome, failures = BEFORE, failures + 1
        assert read_tree(root) == outcome, step
    assert 20 < failures < 45


@pytest.mark.parametrize("change", [{"/etc/a": "edited"}, {"/etc/new/l": "appeared"}, {"/etc/new": {"link": "/tmp"}}])
def test_a_file_that_changed_since_it_was_read_stops_everything(root, change):
    changes = plan(root)
    expected = read_tree(write_tree(root, change))
    with pytest.raises(Stale, match="nothing was written"):
        apply(root, changes)
    assert read_tree(root) == expected


def test_of_two_runs_at_once_exactly_one_writes(root):
    changes, outcomes = plan(root), []

    def run():
        try:
            outcomes.append(apply(root, changes))
        except Stale:
            outcomes.append("stale")

    threads = [threading.Thread(target=run) for _ in range(2)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert sorted(outcomes) == ["000001", "stale"] and read_tree(root) == AFTER


def test_rollback_refuses_a_file_that_changed_since(root):
    apply(root)
    expected = read_tree(write_tree(root, {"/etc/real": "edited"}))
    with pytest.raises(Refusal, match="/etc/real has changed"):
        undo(root)
    assert read_tree(root) == expected


def test_a_run_label_undoes_all_its_changes(root):
    apply(root, run="night")
    files = Snapshot(DiskFiles(str(root)))
    files.write("/etc/a", "again")
    apply(root, files.changes(), run="night")
    assert undo(root, run="night")["backups"] == ["000002", "000001"]
    assert read_tree(root) == BEFORE


def test_links_out_of_the_root_stay_inside_it(tmp_path):
    outside = write_tree(tmp_path / "outside", {"/a": "host"})
    root = write_tree(
        tmp_path / "root", {"/etc/a": {"link": f"../../../../..{outside}/a"}, "/var": {"link": str(outside)}}
    )
    files = Snapshot(DiskFiles(str(root)))
    assert files.read_text("/etc/a") is None
    files.write("/etc/a", "node")
    apply(root, files.changes())
    assert read_tree(outside) == {"/a": b"host"}
    assert DiskFiles(str(root)).read_text("/etc/a") == "node"


FORMAT_1 = {
    "format_version": 1,
    "module": "node_repair",
    "run": "",
    "time": "2026-01-01T00:00:00Z",
    "new_folders": [],
    "restarts": ["kubelet.service"],
    "disruption": "restart",
    "changes_driver": False,
    "paths": [
        {
            "path": "/etc/real",
            "written": "sha256:8b5b9db0c13db24256c829aa364aa90c6d2eba318b9232a4ab9313b954d3555f",
            "before": {"data": "b2xk", "link": None, "mode": 384, "uid": -1, "gid": -1, "attributes": []},
        }
    ],
}


def test_a_backup_of_format_1_opens_and_a_newer_one_is_refused(root):
    name = "/var/lib/nodeready/backups/000001.applied.json"
    write_tree(root, {name: json.dumps({**FORMAT_1, "format_version": 99})})
    with pytest.raises(FileProblem, match="format version 99"):
        undo(root)
    write_tree(root, {name: json.dumps(FORMAT_1)})
    assert undo(root)["restart_required"] == ["kubelet.service"]
    assert read_tree(root)["/etc/real"] == b"old"
