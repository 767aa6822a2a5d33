import pytest

from tests.support.evidence import CONTAINERD, POD, not_proved
from tests.support.modules import ids


@pytest.mark.parametrize(
    ("error", "link"),
    [
        ("failed to setup network for sandbox: the switch is on strike", "pod_network"),
        ("failed to get sandbox image: not found", "images"),
        ("mkdir /var/lib/containerd/x: no space left on device", "storage"),
        ("something that nobody has seen before", "runtime"),
    ],
)
def test_a_failing_sandbox_fails_its_link(worker, error, link):
    worker.fails_a_pod(error)
    result = worker.audit()
    assert (ids(result), not_proved(result)) == (["runtime.sandbox_failing"], {link: "failed"})
    assert result["findings"][0]["quote"] == error


@pytest.mark.parametrize(
    "since_then",
    [
        lambda worker: worker.cri["sandboxes"].append([POD, "shop/web", True, worker.now - 10, False]),
        lambda worker: worker.evidence["pods"].clear(),
        lambda worker: worker.has_started(10),
        lambda worker: worker.has_started(10, CONTAINERD),
    ],
    ids=["a pod has started", "the pod is gone", "the kubelet has restarted", "the runtime has restarted"],
)
def test_a_failure_becomes_history(worker, since_then):
    worker.fails_a_pod("something odd", ago=30)
    since_then(worker)
    assert ids(worker.audit()) == []


@pytest.mark.parametrize(
    ("mount", "alarms"),
    [
        ([True, 2**36, 2**35, 10**6, 10**5], ["storage.read_only"]),
        ([False, 2**36, 4096, 10**6, 10**5], ["storage.full"]),
        ([False, 2**36, 2**35, 10**6, 3], ["storage.full"]),
        ([False, 2**36, 2**35, 0, 0], []),
    ],
    ids=["read-only", "no space", "no inodes", "btrfs counts no inodes"],
)
def test_the_mount_under_a_daemons_folder_is_judged_and_no_other(worker, mount, alarms):
    worker.evidence["mounts"].append(["/var/lib/contain", *mount])
    assert ids(worker.audit()) == []
    worker.evidence["mounts"].append(["/var/lib/containerd", *mount])
    assert ids(worker.audit()) == alarms


@pytest.mark.parametrize(
    ("reason", "error", "found"),
    [
        ("CreateContainerError", "mkdir: no space left on device", [("runtime.container_failing", "error")]),
        ("RunContainerError", "exec: app: executable file not found", []),
        ("ErrImagePull", "dial tcp: connection refused", [("images.pull_failing", "info")]),
        ("ErrImagePull", "manifest unknown", []),
    ],
)
def test_a_pods_own_fault_is_not_the_nodes(worker, reason, error, found):
    before = worker.audit()["findings"]
    worker.fails_a_pod(error, reason=reason)
    assert [(each["id"], each["severity"]) for each in worker.audit()["findings"] if each not in before] == found
