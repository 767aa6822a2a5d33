import pytest

from tests.support.evidence import CONTAINERD, KUBELET, NO_ANSWER, Worker, not_proved
from tests.support.modules import ids
from tests.support.nodes import CONFIG_YAML, UNITS

QUOTE = "failed to run Kubelet: clusterDomain is too odd"
REFUSAL = f'E0101 10:00:00.000000 9 run.go:72] "command failed" err="{QUOTE}"'
NO_RUNTIME = REFUSAL.replace("clusterDomain is too odd", "validate CRI v1 runtime API: deadline exceeded")
BETWEEN_RUNS = [
    ("active", "running"),
    ("deactivating", "stop-sigterm"),
    ("activating", "auto-restart"),
    ("activating", "start-pre"),
]


def test_a_healthy_worker_has_every_link_proved(worker):
    result = worker.audit()
    assert (ids(result), result["unknown"], not_proved(result)) == ([], [], {})


def test_an_error_that_no_rule_knows_is_quoted_with_its_line(worker):
    worker.has_crashed(REFUSAL)
    (finding,) = (each for each in worker.audit()["findings"] if each["severity"] == "error")
    assert finding["quote"] == QUOTE
    assert (finding["id"], finding["path"], finding["line"]) == ("unit.not_running", CONFIG_YAML, 4)


@pytest.mark.parametrize(("lasting", "age"), [(1, 0.2), (4, 5.5), (9, 8)])
def test_a_crash_loop_is_caught_while_the_process_is_alive(worker, lasting, age):
    worker.has_crashed(REFUSAL, ago=(60, 40, 20), lasting=lasting)
    worker.has_started(age)
    assert ids(worker.audit()) == ["unit.not_running"]


@pytest.mark.parametrize("ago", [(30, 20, 1), (1,)])
def test_a_crash_is_caught_when_the_process_ends_just_after_systemd_has_answered(worker, ago):
    worker.has_crashed(REFUSAL, ago=ago)
    worker.services[KUBELET].update(state="active", detail="running", has_exited=True, restarts=len(ago) - 1)
    result = worker.audit()
    assert (ids(result), result["findings"][0]["quote"]) == (["unit.not_running"], QUOTE)


@pytest.mark.parametrize("logged", [["Stopping"], ["Stopping", "Stopped"]], ids=str)
def test_a_process_that_ends_just_then_on_request_is_unknown_and_needs_no_become(worker, logged):
    worker.has_crashed(REFUSAL, ago=(900, 890))
    worker.has_started(880)
    for word in logged:
        worker.logs(f"{word} {KUBELET}", 0.1, pid=1)
    worker.services[KUBELET].update(pid=0, has_exited=True)
    result = worker.audit()
    assert (ids(result), not_proved(result)["kubelet"]) == ([], "unknown")
    assert "has just exited" in str(result["unknown"])


def test_a_process_that_is_hidden_from_us_has_not_crashed_again(worker):
    worker.has_crashed(REFUSAL, ago=(900, 890))
    worker.has_started(880)
    worker.services[KUBELET].update(pid=0)
    assert ids(worker.audit()) == ["host.unreadable"]


@pytest.mark.parametrize(("state", "detail"), BETWEEN_RUNS)
def test_a_runtime_that_keeps_exiting_is_caught_between_any_two_runs_before_the_join(worker, state, detail):
    (worker.root / "etc/kubernetes/kubelet.conf").unlink()
    worker.services[KUBELET].update(state="inactive", detail="dead", pid=0)
    worker.has_crashed("containerd: invalid database", unit=CONTAINERD)
    worker.services[CONTAINERD].update(state=state, detail=detail, has_exited=state == "active", answer=None)
    assert ids(worker.audit()) == ["unit.not_running"]
    worker.services[CONTAINERD].update(state="inactive", detail="dead", has_exited=False)
    assert ids(worker.audit()) == []


@pytest.mark.parametrize("ago", [(68, 48, 28), (28,)])
@pytest.mark.parametrize(("is_frozen", "boot"), [(True, "failed"), (False, "proved")])
def test_a_kubelet_that_waits_again_is_restarting_until_its_runtime_answers(worker, ago, is_frozen, boot):
    worker.has_crashed(NO_RUNTIME, ago=ago, lasting=10)
    worker.has_started(8)
    worker.evidence["stopped"] = [CONTAINERD] if is_frozen else []
    assert not_proved(worker.audit()).get("boot", "proved") == boot


def test_a_kubelet_that_once_waited_is_not_restarting_when_its_runtime_freezes_later(worker):
    worker.has_crashed(NO_RUNTIME, ago=(900,), lasting=10)
    worker.has_started(880)
    worker.evidence["stopped"] = [CONTAINERD]
    assert [each["message"].split()[0] for each in worker.audit()["findings"]] == [CONTAINERD]


def test_crashes_before_a_good_start_are_history(worker):
    worker.has_crashed(REFUSAL, ago=(60, 50, 40))
    worker.has_started(20)
    result = worker.audit()
    assert (ids(result), not_proved(result)) == ([], {})


def test_a_frozen_runtime_is_the_cause_of_the_kubelet_that_waits(worker):
    worker.has_crashed(NO_RUNTIME)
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
@pytest.mark.parametrize(("state", "detail"), BETWEEN_RUNS)
def test_a_kubelet_may_lose_the_race_with_a_runtime_that_is_starting(worker, runtime_age, alarms, state, detail):
    no_runtime = 'validate CRI v1 runtime API for endpoint \\"unix:///run/c.sock\\": server is not initialized yet'
    worker.has_crashed(REFUSAL.replace("clusterDomain is too odd", no_runtime), ago=(7,))
    worker.services[KUBELET].update(state=state, detail=detail, has_exited=state == "active")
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
