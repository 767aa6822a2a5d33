import pytest

from tests.support.evidence import CONTAINERD, KUBELET, NO_ANSWER, Worker, not_proved
from tests.support.modules import ids
from tests.support.nodes import CONFIG_YAML, UNITS

REFUSAL = 'E0101 10:00:00.000000 9 run.go:72] "command failed" err="failed to run Kubelet: clusterDomain is too odd"'


def test_a_healthy_worker_has_every_link_proved(worker):
    result = worker.audit()
    assert (ids(result), result["unknown"], not_proved(result)) == ([], [], {})


def test_an_error_that_no_rule_knows_is_quoted_with_its_line(worker):
    worker.has_crashed(REFUSAL)
    (finding,) = (each for each in worker.audit()["findings"] if each["severity"] == "error")
    assert finding["quote"] == "failed to run Kubelet: clusterDomain is too odd"
    assert (finding["id"], finding["path"], finding["line"]) == ("unit.not_running", CONFIG_YAML, 4)


@pytest.mark.parametrize(("lasting", "age"), [(1, 0.2), (4, 5.5), (9, 8)])
def test_a_crash_loop_is_caught_while_the_process_is_alive(worker, lasting, age):
    worker.has_crashed(REFUSAL, ago=(60, 40, 20), lasting=lasting)
    worker.has_started(age)
    assert ids(worker.audit()) == ["unit.not_running"]


def test_crashes_before_a_good_start_are_history(worker):
    worker.has_crashed(REFUSAL, ago=(60, 50, 40))
    worker.has_started(20)
    result = worker.audit()
    assert (ids(result), not_proved(result)) == ([], {})


def test_a_frozen_runtime_is_the_cause_of_the_kubelet_that_waits(worker):
    worker.has_crashed(REFUSAL.replace("clusterDomain is too odd", "validate CRI v1 runtime API: deadline exceeded"))
    worker.services[CONTAINERD]["answer"] = {"state": "no_answer", "detail": NO_ANSWER}
    worker.evidence.update(stopped=[CONTAINERD], cri={}, load=9)
    cause, symptom = worker.audit()["findings"][:2]
    assert (cause["link"], cause["caused_by"], symptom["caused_by"]) == ("runtime", None, "unit.not_running")
    assert "systemctl kill --signal CONT containerd.service" in cause["remedy"]


def silence_the_runtime(worker):
    worker.services[CONTAINERD]["answer"] = {"state": "no_answer", "detail": NO_ANSWER}
    worker.evidence["cri"] = {}


def silence_its_conditions(worker):
    worker.evidence["cri"] = {CONTAINERD: {"error": NO_ANSWER}}


def silence_healthz(worker):
    worker.evidence["healthz"].update(status=0, text="no answer in time")


@pytest.mark.parametrize(
    ("silence", "alarm"),
    [
        (silence_the_runtime, "unit.not_running"),
        (silence_its_conditions, "runtime.not_ready"),
        (silence_healthz, "kubelet.unhealthy"),
    ],
)
def test_a_missed_deadline_fails_an_idle_node_and_leaves_an_overloaded_one_unknown(worker, silence, alarm):
    silence(worker)
    assert ids(worker.audit()) == [alarm]
    worker.evidence["load"] = 6
    result = worker.audit()
    assert (ids(result), set(not_proved(result).values())) == ([], {"unknown"})
    assert "overloaded" in str(result["unknown"])


def test_load_is_no_excuse_once_the_kubelet_has_given_up_too(worker):
    silence_the_runtime(worker)
    worker.evidence["load"] = 6
    worker.logs_error('"Status from runtime service failed" err="rpc error: code = DeadlineExceeded desc = too late"')
    assert ids(worker.audit()) == ["unit.not_running"]


def test_a_journal_that_gave_no_answer_proves_nothing(worker):
    del worker.evidence["logs"][KUBELET]
    result = worker.audit()
    assert (ids(result), not_proved(result)) == ([], {"kubelet": "unknown"})


@pytest.mark.parametrize(("runtime_age", "alarms"), [(8, []), (900, ["unit.not_running"])])
def test_a_kubelet_may_lose_the_race_with_a_runtime_that_is_starting(worker, runtime_age, alarms):
    no_runtime = 'validate CRI v1 runtime API for endpoint \\"unix:///run/c.sock\\": server is not initialized yet'
    worker.has_crashed(REFUSAL.replace("clusterDomain is too odd", no_runtime), ago=(7,))
    worker.has_started(runtime_age, CONTAINERD)
    result = worker.audit()
    assert (ids(result), not_proved(result)["kubelet"]) == (alarms, "failed" if alarms else "unknown")


def test_a_runtime_without_its_socket_is_restarted_and_not_woken(worker):
    worker.services[CONTAINERD]["answer"] = {"state": "no_socket", "detail": "the socket does not exist"}
    worker.evidence.update(cri={}, load=9)
    assert worker.audit()["findings"][0]["remedy"].startswith("Run `systemctl restart containerd.service`")


def test_a_kubelet_that_says_it_cannot_listen_is_not_waited_for(worker):
    worker.has_started(8)
    silence_healthz(worker)
    assert ids(worker.audit()) == []
    worker.logs_error('"Failed to start healthz server" err="bind: cannot assign requested address"')
    assert ids(worker.audit()) == ["kubelet.unhealthy"]


@pytest.mark.parametrize(
    ("ending", "line"),
    [
        ("Main process exited, code=killed, status=9/KILL", 2),
        ("Main process exited, code=exited, status=200/CHDIR", 3),
        ("Control process exited, code=exited, status=32/n/a", 5),
        ("Main process exited, code=exited, status=1/FAILURE", None),
    ],
)
def test_the_way_a_daemon_ended_leads_to_the_line_of_its_unit(tmp_path, ending, line):
    lines = "[Service]\nMemoryMax=4M\nWorkingDirectory=/etc\nExecStartPre=-/usr/bin/env\nExecStartPre=/usr/bin/env\n"
    worker = Worker(tmp_path, {f"{UNITS}/{KUBELET}.d/site.conf": lines})
    worker.has_crashed("", ago=())
    worker.logs(f"{KUBELET}: {ending}", pid=1)
    assert worker.audit()["findings"][0]["line"] == line


@pytest.mark.parametrize(("repeats", "ago", "alarms"), [(5, 5, ["kubelet.recurring_error"]), (1, 5, []), (5, 100, [])])
def test_an_error_of_a_running_kubelet_counts_while_it_recurs(worker, repeats, ago, alarms):
    worker.logs_error('"Cannot go on" err="clusterDomain is too odd"', ago, repeats=repeats)
    assert ids(worker.audit()) == alarms
