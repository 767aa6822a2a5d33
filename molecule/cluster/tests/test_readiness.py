"""A sample of the slow scenario `readiness`."""

import pytest

from lab.cluster import Cluster
from tests.lab.fault_list import ON_A_WORKER
from tests.lab.faults import try_fault, wait_until_proved

SAMPLE = [fault for fault in ON_A_WORKER if fault.name in ("no-bridge", "log-format", "database")]


@pytest.mark.parametrize("name", ["control", "worker"])
def test_every_link_of_a_healthy_node_is_proved(audit, name):
    assert wait_until_proved(audit, name) == []


@pytest.mark.parametrize("fault", SAMPLE, ids=str)
def test_a_fault_is_named_and_then_history(lab, audit, fault):
    assert try_fault(fault, Cluster(lab["control"]), lab["worker"], audit) == []
