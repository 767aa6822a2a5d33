import pytest

from tests.support.credentials import certificate
from tests.support.modules import LocalTransport, audit, ids
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, containerd_node

CA = "/etc/kubernetes/pki/ca.crt"
KUBEADM_DROPIN = "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"
WITH_CA = {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\nauthentication:\n  x509:\n    clientCAFile: {CA}\n"}
NO_KUBECONFIG = {"/etc/kubernetes/kubelet.conf": None, "/var/lib/kubelet/pki/kubelet-client-current.pem": ""}


def flags(text):
    return {"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={text}\n"}


@pytest.mark.parametrize(
    "files", [WITH_CA, NO_KUBECONFIG, flags("--tls-cert-file=/etc/gone --tls-private-key-file=/etc/hostname")]
)
def test_a_file_that_the_next_start_needs_is_gone(tmp_path, files):
    assert ids(audit(containerd_node(tmp_path, files))) == ["kubelet.missing_file"]


def test_the_usual_ca_takes_no_further_round_trip(tmp_path):
    transport = LocalTransport()
    assert ids(audit(containerd_node(tmp_path, WITH_CA | {CA: certificate("ca")}), transport=transport)) == []
    assert transport.calls == ["_collect"]


def test_a_kubelet_that_can_bootstrap_or_has_not_joined_needs_no_kubeconfig(tmp_path):
    bootstrap = NO_KUBECONFIG | flags("--bootstrap-kubeconfig=/etc/token") | {"/etc/token": ""}
    assert ids(audit(containerd_node(tmp_path / "bootstrap", bootstrap))) == []
    assert ids(audit(containerd_node(tmp_path / "image", WITH_CA, joined=False))) == []


@pytest.mark.parametrize(
    ("joined", "arguments", "severities"),
    [(True, "", ["error"]), (True, f"--config={CONFIG_YAML}", ["warning"]), (False, "", ["warning"])],
)
def test_a_kubelet_without_kubeadms_drop_in_never_registers(tmp_path, joined, arguments, severities):
    dropin = {KUBEADM_DROPIN: f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet {arguments}\n" if arguments else None}
    findings = audit(containerd_node(tmp_path, dropin, joined=joined))["findings"]
    assert [each["severity"] for each in findings if each["id"] == "kubelet.standalone"] == severities


def test_an_etcd_host_runs_its_kubelet_alone_on_purpose(tmp_path):
    files = {KUBEADM_DROPIN: f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --config={CONFIG_YAML}\n"}
    files[CONFIG_YAML] = f"{KUBELET_CONFIG}cgroupDriver: systemd\n"
    assert ids(audit(containerd_node(tmp_path, files, joined=False))) == []


@pytest.mark.parametrize("label", ["node-role.kubernetes.io/worker=", "kubernetes.io/role=node", "x.k8s.io/a=b"])
def test_a_reserved_label_stops_the_kubelet_but_for_openshift_s(tmp_path, label):
    assert ids(audit(containerd_node(tmp_path, flags(f"--node-labels=a=b,{label}")))) == ["kubelet.reserved_label"]
    (tmp_path / "etc/machine-config-daemon").mkdir()
    assert ids(audit(tmp_path)) == []


def test_a_kubelet_may_set_its_own_labels(tmp_path):
    labels = "node.kubernetes.io/pool=a,topology.kubernetes.io/zone=b,cluster.x-k8s.io/c=d,k8s.io=e,f=k8s.io"
    assert ids(audit(containerd_node(tmp_path, flags(f"--node-labels={labels}")))) == []


def test_a_label_needs_no_value(tmp_path):
    assert ids(audit(containerd_node(tmp_path, flags("--node-labels=gpu,pool=a")))) == []
