import pytest

from tests.support.evidence import KUBELET, Worker, not_proved
from tests.support.modules import ids

LEASE = '"Failed to update lease" err="Put \\"https://127.0.0.1:6443/apis/x\\": Client.Timeout exceeded"'
NO_NETWORK = "NetworkReady=false reason:NetworkPluginNotReady message:cni plugin not initialized"


@pytest.mark.parametrize(
    ("step", "answer", "alarm"),
    [
        ("connect", {"error": "Connection refused"}, "cluster.unreachable"),
        ("connect", {}, "cluster.unreachable"),
        ("lookup", {"error": "Name or service not known"}, "cluster.unreachable"),
        ("tls", {"error": "unable to get local issuer certificate"}, "cluster.untrusted"),
        ("done", {"status": 401, "message": "Unauthorized"}, "identity.rejected"),
        ("done", {"status": 404, "message": 'nodes "node-1" not found'}, "cluster.node_missing"),
        ("done", {"status": 500, "message": "etcd has no leader"}, "cluster.unreachable"),
    ],
)
def test_each_answer_of_the_api_server_has_its_finding(worker, step, answer, alarm):
    worker.api_comes_to(step, **answer)
    result = worker.audit()
    assert (ids(result), not_proved(result)["cluster"]) == ([alarm], "failed")


@pytest.mark.parametrize(
    ("step", "answer"), [("lookup", {}), ("tls", {}), ("answer", {}), ("done", {"status": 429, "message": "later"})]
)
def test_a_slow_api_server_is_a_fault_only_when_the_kubelet_says_so_too(worker, step, answer):
    worker.api_comes_to(step, **answer)
    result = worker.audit()
    assert (ids(result), not_proved(result)["cluster"]) == ([], "unknown")
    worker.logs_error(LEASE)
    assert ids(worker.audit()) == ["cluster.unreachable"]


def test_without_the_request_the_log_decides(worker):
    del worker.evidence["api"]
    assert not_proved(worker.audit(ask_api_server=False)) == {"identity": "predicted", "cluster": "predicted"}
    worker.logs_error(LEASE)
    assert ids(worker.audit(ask_api_server=False)) == ["cluster.unreachable"]


@pytest.mark.parametrize(("joined", "alarms"), [(120, []), (1200, ["pod_network.not_ready", "cluster.node_not_ready"])])
def test_a_node_may_wait_for_its_pod_network_but_not_for_ever(worker, joined, alarms):
    worker.has_just_joined(joined)
    worker.has_condition("Ready", "False", NO_NETWORK, ago=joined)
    worker.cri["conditions"]["NetworkReady"] = "cni plugin not initialized"
    assert ids(worker.audit()) == alarms


def test_a_node_that_is_not_ready_for_no_known_reason_fails(worker):
    worker.has_condition("Ready", "False", "PLEG is not healthy")
    finding = worker.audit()["findings"][0]
    assert (finding["id"], finding["quote"]) == ("cluster.node_not_ready", "PLEG is not healthy")


@pytest.mark.parametrize(("version", "is_skewed"), [("v1.28.9", True), ("v1.32.0-eks", False), ("v1.33.1", True)])
def test_version_skew(worker, version, is_skewed):
    worker.evidence["api"]["version"] = version
    assert ids(worker.audit()) == ["cluster.version_skew"] * is_skewed


@pytest.mark.parametrize(
    ("error", "repeats", "state"),
    [
        ("etcdserver: mvcc: database space exceeded", 4, "failed"),
        ("etcdserver: mvcc: database space exceeded", 1, "unknown"),
        ("the object has been modified", 4, None),
        ('Put \\"https://127.0.0.1:6443/apis/x\\": connection refused', 4, None),
    ],
    ids=["lasting", "once", "a conflict", "before the server came back"],
)
def test_ready_is_not_believed_while_heartbeats_are_refused(worker, error, repeats, state):
    worker.logs_error(f'"Failed to update lease" err="{error}"', repeats=repeats)
    result = worker.audit()
    assert not_proved(result).get("cluster") == state
    assert ids(result) == ["cluster.reports_refused"] * (state == "failed")


@pytest.mark.parametrize(("status", "found"), [("True", {"storage": "failed"}), ("False", {})])
def test_pressure_fails_the_link_that_it_is_about(worker, status, found):
    worker.has_condition("DiskPressure", status, "kubelet has disk pressure")
    result = worker.audit()
    assert (not_proved(result), ids(result)) == (found, ["cluster.node_pressure"] * len(found))


@pytest.mark.parametrize(("address", "alarms"), [("192.0.2.99", ["cluster.foreign_node_ip"]), ("192.0.2.11", [])])
def test_the_node_ip_must_be_one_of_the_nodes_own(tmp_path, address, alarms):
    worker = Worker(tmp_path, {"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS=--node-ip={address}\n"})
    worker.services[KUBELET]["argv"].append(f"--node-ip={address}")
    assert ids(worker.audit()) == alarms
