"""The lives of flags and gates, and the kubelet's validation. The differential tests ask the real kubelets."""

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.tables.table import CRIO, KUBELET

from tests.support.kubelet_values import with_model

SWAP = {"featureGates.NodeSwap": True, "memorySwap.swapBehavior": "UnlimitedSwap"}


def refusals(root, minor, case):
    return with_model(root, (1, minor, 0), lambda judge: sorted(set(judge(case))))


@pytest.mark.parametrize(
    ("case", "taken_in", "refused_in", "words"),
    [
        ({"featureGates.CSIMigrationAWS": True}, 26, 27, "CSIMigrationAWS"),
        ({"featureGates.SidecarContainers": False}, 32, 33, "no longer be turned off"),
        ({"featureGates.SidecarContainers": True}, 35, 37, "SidecarContainers"),
        ({"featureGates.SidecarContainers": True}, 28, 27, "SidecarContainers"),
        ({"featureGates.InPlacePodVerticalScaling": False}, 34, 35, "no longer be turned off"),
        ({"featureGates.KubeletPSI": False}, 35, 36, "no longer be turned off"),
        ({"--containerd": "/run/containerd/containerd.sock"}, 36, 37, "removed in 1.37"),
        ({"--pod-infra-container-image": "pause"}, 34, 35, "removed in 1.35"),
        (SWAP, 29, 30, "swapBehavior"),
        ({"cpuCFSQuotaPeriod": "2s"}, 18, 20, "needs the feature gate"),
        ({"logging.flushFrequency": "5s"}, 29, 25, "nanoseconds"),
        ({"cgroupsPerQOS": False, "enforceNodeAllocatable": ["none"]}, 31, 30, "empty enforceNodeAllocatable"),
        ({"iptablesDropBit": 14}, 29, 25, "must differ"),
        ({"authentication.webhook.enabled": False}, 18, 17, "clientCAFile"),
        ({"shutdownGracePeriod": "-1s"}, 20, 21, "at least 1s"),
        ({"--register-with-taints": "a"}, 21, 24, "no effect"),
        ({"--node-labels": "a=b c"}, 24, 25, "has a label whose name or value"),
    ],
)
def test_a_release_decides(tmp_path, case, taken_in, refused_in, words):
    assert refusals(tmp_path, taken_in, case) == []
    assert words in " ".join(refusals(tmp_path, refused_in, case))


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ({"enableSystemLogQuery": True}, {"featureGates.NodeLogQuery": True}),
        ({"serializeImagePulls": True, "maxParallelImagePulls": 5}, {"serializeImagePulls": False}),
        ({"evictionSoft": {"memory.available": "1%"}}, {"evictionSoftGracePeriod": {"memory.available": "1m"}}),
        ({"cpuManagerPolicy": "static"}, {"reservedSystemCPUs": "0"}),
        ({"imageGCLowThresholdPercent": 85}, {"imageGCHighThresholdPercent": 90}),
        ({"staticPodPath": "/etc/pods", "fileCheckFrequency": "-1s"}, {"staticPodPath": ""}),
        ({"podLogsDir": "/var/log/pods/"}, {"podLogsDir": "pods/"}),
        ({"runtimeRequestTimeout": "-1s"}, {"runtimeRequestTimeout": "0s"}),
        ({"logging.verbosity": 2**31}, {"logging.verbosity": 2**31 - 1}),
        ({"--cloud-provider": "aws"}, {"--cloud-provider": "external"}),
    ],
)
def test_a_setting_that_needs_another(tmp_path, fault, cure):
    assert len(refusals(tmp_path, 34, fault)) == 1
    assert refusals(tmp_path, 34, fault | cure) == []


@pytest.mark.parametrize("minor", [17, 22, 34])
@pytest.mark.parametrize("flag", ["--v", "--node-status-max-images", "--enable-server", "--register-node"])
def test_a_flag_that_is_older_than_its_key_has_the_keys_type(tmp_path, flag, minor):
    (message,) = refusals(tmp_path, minor, {flag: "high"})
    assert f"{flag} must be" in message
    assert refusals(tmp_path, minor, {flag: "1"}) == []


def test_an_old_kubelet_checks_the_quota_period_while_its_gate_is_on(tmp_path):
    (message,) = refusals(tmp_path, 17, {"cpuCFSQuotaPeriod": "2s", "featureGates.CustomCPUCFSQuotaPeriod": True})
    assert "from 1us to 1s" in message


def test_a_misspelt_gate_gets_its_right_name(tmp_path):
    (message,) = refusals(tmp_path, 34, {"featureGates.RotateKubeletServerCertificates": True})
    assert "RotateKubeletServerCertificate?" in message


@pytest.mark.parametrize("table", [KUBELET, CRIO], ids=["kubelet", "crio"])
def test_no_release_is_left_out(table):
    assert table.releases == [(1, minor) for minor in range(17, table.releases[-1][1] + 1)]
    assert table.releases[-1] >= (1, 37)
