"""What provisioners and upgrades really leave on a node: no alarm where it works, and one where it does not."""

import pytest

from tests.support.modules import audit, ids, repair, run_module
from tests.support.nodes import CONFIG_YAML, FLAGS_ENV, KUBELET_CONFIG, UNITS, containerd_node, docker_node
from tests.support.trees import PROGRAM

OVERRIDE = f"{UNITS}/kubelet.service.d/20-site.conf"


def dials(socket):
    return {FLAGS_ENV: f"KUBELET_KUBEADM_ARGS=--container-runtime-endpoint=unix://{socket}\n"}


def test_the_unit_that_an_eks_image_replaces_at_first_boot_is_not_judged(tmp_path):
    shipped = {
        "/etc/eks/bootstrap.sh": PROGRAM,
        "/var/lib/kubelet/kubeconfig": "server: MASTER_ENDPOINT\n",
        "/etc/kubernetes/kubelet/kubelet-config.json": KUBELET_CONFIG,
        "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf": None,
        f"{UNITS}/kubelet.service": "[Unit]\nRequires=docker.service\n[Service]\nExecStart=/usr/bin/kubelet "
        "--config /etc/kubernetes/kubelet/kubelet-config.json --kubeconfig /var/lib/kubelet/kubeconfig "
        "--container-runtime docker --network-plugin cni $KUBELET_ARGS\n",
    }
    result = audit(containerd_node(tmp_path, shipped, joined=False))
    assert (ids(result), result["unknown"]) == ([], [])
    assert {each["link"]: each["state"] for each in result["readiness"]}["kubelet"] == "later"
    assert not repair(tmp_path)["changed"]


@pytest.mark.parametrize(
    "command",
    [
        "/usr/bin/podman run --name kubelet --privileged --pid host example/kubelet:v1 --config=/etc/k.yaml",
        "/usr/bin/podman run --rm --privileged example/hyperkube:v1 kubelet --config=/inside/k.yaml",
        "/usr/bin/wrapper --root-dir /var/lib/kubelet --wrapper-only",
    ],
)
def test_a_word_that_only_looks_like_the_kubelet_is_not_taken_for_it(tmp_path, command):
    files = {OVERRIDE: f"[Service]\nExecStart=\nExecStart={command}\n", command.split()[0]: PROGRAM}
    result = audit(containerd_node(tmp_path, files))
    assert ids(result) == [] and "are not known" in str(result["unknown"])


def test_containerd_is_found_behind_the_link_that_flatcar_makes_at_its_start(tmp_path):
    link = "/run/docker/libcontainerd/docker-containerd.sock"
    linking = f"[Service]\nExecStartPre=/usr/bin/env ln -fs /run/containerd/containerd.sock {link}\n"
    result = audit(containerd_node(tmp_path, {**dials(link), f"{UNITS}/containerd.service.d/link.conf": linking}))
    assert result["node"]["runtime"]["name"] == "containerd" and ids(result) == []


def test_an_endpoint_left_at_dockershim_after_an_upgrade_is_an_error(tmp_path):
    assert ids(audit(containerd_node(tmp_path, dials("/var/run/dockershim.sock")))) == ["kubelet.no_runtime"]


@pytest.mark.parametrize("socket", ["/var/run/dockershim.sock", "/run/site/cri-docker.sock"])
def test_cri_dockerd_listens_where_its_flag_says(tmp_path, socket):
    adapter = {
        "/usr/bin/cri-dockerd": PROGRAM,
        f"{UNITS}/cri-docker.service": "[Service]\nType=notify\n"
        f"ExecStart=/usr/bin/cri-dockerd --container-runtime-endpoint unix://{socket}\n",
        f"{UNITS}/multi-user.target.wants/cri-docker.service": {"link": f"{UNITS}/cri-docker.service"},
    }
    result = audit(docker_node(tmp_path, adapter | dials(socket), kubelet="1.29.4"))
    assert ids(result) == [] and result["node"]["runtime"]["socket"] == socket.removeprefix("/var")


@pytest.mark.parametrize(
    "files",
    [
        {OVERRIDE: "[Unit]\nRequires=docker.service\n"},
        {OVERRIDE: "[Unit]\nBindsTo=docker.service\n", f"{UNITS}/docker.service": {"link": "/dev/null"}},
        {OVERRIDE: "[Unit]\nRequires=site.target\n", f"{UNITS}/site.target": "[Unit]\nRequires=gone.service\n"},
        {OVERRIDE: "[Service]\nExecStartPre=/usr/local/bin/gone\n"},
        {f"{UNITS}/containerd.service.d/post.conf": "[Service]\nExecStartPost=gone --now\n"},
    ],
)
def test_a_daemon_that_needs_something_absent_cannot_run(tmp_path, files):
    assert ids(audit(containerd_node(tmp_path, files)), "error") == ["unit.cannot_run"]


@pytest.mark.parametrize(
    "files",
    [
        {OVERRIDE: "[Unit]\nWants=docker.service\nRequires=var-lib-kubelet.mount site.slice\n"},
        {OVERRIDE: "[Unit]\nRequires=old.service\n", "/etc/init.d/old": PROGRAM},
        {OVERRIDE: "[Service]\nExecStartPre=-/usr/local/bin/gone\n"},
        {OVERRIDE: "[Service]\nExecStartPre=/usr/local/bin/gone\nExecStartPre=\n"},
        {OVERRIDE: "[Service]\nExecStartPre=/usr/bin/env fetch /opt/hook\nExecStartPre=/opt/hook\n"},
    ],
)
def test_what_is_optional_or_made_at_boot_may_be_absent(tmp_path, files):
    assert ids(audit(containerd_node(tmp_path, files))) == []


@pytest.mark.parametrize(
    "text",
    [
        "kubeReserved:\n  cpu: 1\n",
        "evictionHard:\n  nodefs.available: 0\n",
        "clusterDNS: [10]\n",
        "maxPods: 1.5\n",
        "shutdownGracePeriod: '30'\n",
        "imageMaximumGCAge: 7d\n",
    ],
)
def test_a_value_that_the_kubelet_cannot_decode_is_an_error(tmp_path, text):
    containerd_node(tmp_path, {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n{text}"})
    assert ids(audit(tmp_path)) == ["kubelet.broken_config"]


def test_values_that_the_kubelet_decodes_raise_no_alarm(tmp_path):
    text = (
        "kubeReserved: {cpu: '1', memory: null}\nsyncFrequency: 0s\nshutdownGracePeriod: 1h0m1.5s\n"
        "fileCheckFrequency: '0'\nmemoryThrottlingFactor: 0.9\n"
    )
    containerd_node(tmp_path, {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n{text}"})
    assert ids(audit(tmp_path)) == []


def test_kubelet_config_does_not_write_what_would_stop_the_kubelet(tmp_path):
    with pytest.raises(Exception, match="cpu must be text, so it needs quotes"):
        run_module("kubelet_config", containerd_node(tmp_path), settings={"kubeReserved": {"cpu": 1}})


def test_openshift_s_kubelet_starts_with_a_gate_that_it_does_not_know(tmp_path):
    gates = f"{KUBELET_CONFIG}cgroupDriver: systemd\nfeatureGates:\n  SupportPodPidsLimit: true\n"
    assert ids(audit(containerd_node(tmp_path, {CONFIG_YAML: gates}))) == ["kubelet.bad_value"]
    (tmp_path / "etc/machine-config-daemon").mkdir()
    assert ids(audit(tmp_path)) == []


@pytest.mark.parametrize(
    "value",
    ['"HTTPS_PROXY=http://me:CANARY%40x@proxy"', "SITE_ARGS=--max-pods=5 --token=CANARY", 'A=b "SITE=CANARY'],
)
def test_a_part_of_an_environment_line_that_systemd_drops_is_reported(tmp_path, value):
    result = audit(containerd_node(tmp_path, {OVERRIDE: f"[Service]\nEnvironment={value}\n"}))
    assert ids(result) == ["unit.ignored_line"] and "CANARY" not in str(result)


@pytest.mark.parametrize(
    "flags",
    ["--container-runtime-endpoint=tcp://me:CANARY@host:1", "--cgroup-driver --token=CANARY --cgroup-driver=cgroupfs"],
)
def test_a_secret_that_ends_up_in_a_harmless_flag_is_not_quoted(tmp_path, flags):
    result = audit(containerd_node(tmp_path, {"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={flags}\n"}))
    assert "CANARY" not in str((result["findings"], result["unknown"], result["node"]))
