import os

import pytest

from tests.support.evidence import Worker, not_proved
from tests.support.modules import ids
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG

FOLDER = "/etc/kubernetes/manifests"
MANIFEST = """\
apiVersion: v1
kind: Pod
metadata: {{name: {0}, namespace: kube-system}}
spec:
  containers:
  - name: {0}
    image: registry.k8s.io/{0}:v1.29.4
    command:
    - {0}
    - --profilling=false
"""
WATCH = 'E0101 10:00:00.0 1 reflector.go:1] "Failed to watch" err="failed to list *v1.Pod: {}"'


class ControlPlane(Worker):
    def __init__(self, root):
        names = ("kube-apiserver", "kube-scheduler")
        config = f"{KUBELET_CONFIG}cgroupDriver: systemd\nstaticPodPath: {FOLDER}\n"
        super().__init__(root, {CONFIG_YAML: config, **{f"{FOLDER}/{x}.yaml": MANIFEST.format(x) for x in names}})
        self.cri["sandboxes"] = [[name, f"kube-system/{name}-node-1", True, self.now - 1700, True] for name in names]

    def ran(self, name, ago, *, lasting=None, said="", said_ago=5):
        self.cri["containers"].append(
            {
                "uid": name,
                "name": name,
                "attempt": 1,
                "reason": "",
                "log_path": f"/var/log/pods/{name}/1.log",
                "state": "exited" if lasting else "running",
                "created": self.now - ago,
                "finished": self.now - ago + lasting if lasting else 0,
                "exit_code": 1 if lasting else 0,
                "log": [[self.now - said_ago, self.now - said_ago, 1, 0, said]],
            }
        )


@pytest.fixture
def plane(tmp_path):
    return ControlPlane(tmp_path)


@pytest.mark.parametrize("is_alive_again", [False, True])
def test_a_static_pod_that_keeps_exiting_is_the_cause_of_a_dead_api_server(plane, is_alive_again):
    plane.ran("kube-scheduler", 1700)
    plane.ran("kube-apiserver", 12, lasting=1, said="Error: unknown flag: --profilling")
    if is_alive_again:
        plane.ran("kube-apiserver", 0.5)
    plane.api_comes_to("connect", error="Connection refused")
    cause, symptom = plane.audit()["findings"][:2]
    assert (cause["id"], cause["path"], cause["line"]) == ("static_pod.failing", f"{FOLDER}/kube-apiserver.yaml", 10)
    assert (symptom["id"], symptom["caused_by"]) == ("cluster.unreachable", "static_pod.failing")


def test_a_crash_before_a_good_start_is_history(plane):
    plane.ran("kube-scheduler", 1700)
    plane.ran("kube-apiserver", 40, lasting=1, said="Error: unknown flag: --profilling")
    plane.ran("kube-apiserver", 20)
    assert not_proved(plane.audit()) == {}


@pytest.mark.parametrize(
    ("error", "api_age", "said_ago", "is_failing"),
    [
        ('Get \\"https://127.0.0.1:6444/api/v1/pods\\": dial tcp: connection refused', 1700, 5, True),
        ("Unauthorized", 1700, 5, True),
        ("Unauthorized", 1700, 200, False),
        ('Get \\"https://127.0.0.1:6443/api/v1/pods\\": dial tcp: connection refused', 30, 5, False),
        ('conversion webhook failed: Post \\"https://hook.svc\\": dial tcp: connection refused', 1700, 5, False),
    ],
    ids=["wrong port", "bad credentials", "long ago", "the API server has restarted", "somebody's webhook"],
)
def test_a_scheduler_that_runs_must_also_reach_the_api_server(plane, error, api_age, said_ago, is_failing):
    plane.ran("kube-apiserver", api_age)
    plane.ran("kube-scheduler", 1700, said=WATCH.format(error), said_ago=said_ago)
    assert ids(plane.audit()) == ["static_pod.failing"] * is_failing


def test_a_manifest_that_only_the_kubelet_finds_fault_with(plane):
    plane.ran("kube-apiserver", 1700)
    plane.ran("kube-scheduler", 1700)
    plane.logs_error(f'"Could not process manifest file" err="invalid pod" path="{FOLDER}/kube-scheduler.yaml"')
    assert ids(plane.audit()) == ["static_pod.refused"]


@pytest.mark.parametrize(("ago", "state"), [(5, "unknown"), (30, None)])
def test_a_manifest_that_was_read_while_it_was_written_is_no_fault(plane, ago, state):
    plane.ran("kube-apiserver", 1700)
    plane.ran("kube-scheduler", 1700)
    path, written = f"{FOLDER}/kube-scheduler.yaml", plane.now - ago - 0.01
    os.utime(plane.root / path[1:], (written, written))
    plane.logs_error(f'"Unable to process watch event" err="{path}: couldn\'t parse as pod"', ago)
    result = plane.audit()
    assert (ids(result), not_proved(result).get("control_plane")) == ([], state)


@pytest.mark.parametrize(("api_age", "found"), [(10, []), (1700, ["cluster.node_not_ready"])])
def test_a_node_may_be_not_ready_while_its_own_api_server_starts(plane, api_age, found):
    plane.ran("kube-apiserver", api_age)
    plane.ran("kube-scheduler", 1700)
    plane.has_condition("Ready", "Unknown", "Kubelet stopped posting node status.", ago=3)
    plane.logs_error('"Unable to update node status" err="update node status exceeds retry count"', 12)
    result = plane.audit()
    assert ids(result) == found and not_proved(result)["cluster"] in ("unknown", "failed")


@pytest.mark.parametrize(("api_age", "state"), [(40, "unknown"), (1700, "failed")])
def test_a_pod_may_give_up_on_an_api_server_that_is_still_starting(plane, api_age, state):
    plane.ran("kube-apiserver", api_age)
    plane.ran("kube-scheduler", 38, lasting=30, said="Error: failed to wait for apiserver being healthy")
    assert not_proved(plane.audit()) == {"control_plane": state}
