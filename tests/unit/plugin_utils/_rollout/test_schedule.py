import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.command import Invocation
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout import schedule
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.capacity import Capacity
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.job import Host, Job
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.progress import closing_lines
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.schedule import run_label

WORKER, PLANE = Host("planned"), Host("planned", control_plane=True)


def batches_of(hosts, canary, size):
    return schedule.batches_of(hosts, canary, size, Capacity(hosts, "25%"))


@pytest.mark.parametrize(
    ("canary", "size", "expected"),
    [(1, "50%", [1, 5, 4]), ("2", "3", [2, 3, 3, 2]), (0, "100%", [10]), ("1%", 99, [1, 9]), (20, 1, [10])],
)
def test_a_canary_then_batches_then_each_control_plane_alone(canary, size, expected):
    hosts = {"p1": PLANE, "fine": Host(), **{f"w{n}": WORKER for n in range(10)}, "p2": PLANE}
    batches = batches_of(hosts, canary, size)
    assert [len(batch) for batch in batches[:-2]] == expected
    assert batches[-2:] == [["p1"], ["p2"]]
    assert [name for batch in batches[:-2] for name in batch] == [f"w{n}" for n in range(10)]


def test_unfinished_hosts_go_first_and_the_canary_is_one_that_drains():
    hosts = {
        "files": WORKER,
        "drains": Host("planned", job=Job(disruption="drain")),
        "half": Host("planned", unfinished=True, run="old"),
        "plane": Host("planned", control_plane=True, unfinished=True),
    }
    assert batches_of(hosts, 1, 5) == [["plane"], ["half"], ["drains"], ["files"]]
    assert run_label(hosts, "") == "old"


@pytest.mark.parametrize("size", [0, "0%", -1, "1.5", "many", ""])
def test_a_bad_size_is_refused(size):
    with pytest.raises(NodereadyError, match="nodeready_batch_size must be"):
        batches_of({}, 1, size)


def test_a_host_that_was_finished_under_an_earlier_label_gets_its_own_undo_command():
    done = {"status": "repaired", "job": Job(files={"/a": []})}
    lines = closing_lines(
        {"half": Host(**done, unfinished=True, run="old"), "fresh": Host(**done)}, "new", Invocation()
    )
    assert [line.split()[6] for line in lines[1:]] == ["nodeready_run=old", "nodeready_run=new"]
