import subprocess

from ansible_collections.nodeready.k8s.plugins.module_utils._collect.live import _service
from ansible_collections.nodeready.k8s.plugins.module_utils._live.system import System


class WithHidePid(System):
    def read(self, path):
        return ""


def seen(system, pid):
    service = _service(system, {"ActiveState": "active", "MainPID": str(pid)})
    return service["pid"], service["has_exited"]


def test_a_process_that_has_gone_is_told_from_one_that_is_hidden():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        assert seen(System(), process.pid) == (process.pid, False)
        assert seen(WithHidePid(), process.pid) == (0, False)
    assert seen(System(), process.pid) == (0, True)


def test_a_unit_without_a_process_has_not_just_exited():
    assert seen(System(), 0) == (0, False)
