import pytest

from lab.cluster import Cluster
from tests.lab import faults
from tests.lab.further_faults import FURTHER_ON_A_CONTROL_PLANE, FURTHER_ON_A_WORKER


@pytest.fixture(scope="module")
def cluster(lab, audit):
    faults.hurry_control_plane(lab["control"])
    for node in lab.nodes():
        faults.hurry_kubelet(node)
    for node in lab.nodes():
        assert faults.wait_until_proved(audit, node.name) == []
    return Cluster(lab["control"])


@pytest.fixture(scope="module")
def outcomes(lab, cluster, audit):
    return faults.try_side_by_side([lab["first"], lab["second"]], FURTHER_ON_A_WORKER, cluster, audit)


@pytest.mark.parametrize("fault", FURTHER_ON_A_WORKER, ids=str)
def test_a_workers_fault_is_named_and_then_history(outcomes, fault):
    assert outcomes[fault.name] == []


@pytest.mark.parametrize("fault", FURTHER_ON_A_CONTROL_PLANE, ids=str)
def test_a_control_planes_fault_is_named_and_then_history(lab, cluster, audit, fault):
    assert faults.try_fault(fault, cluster, lab["control"], audit) == []
