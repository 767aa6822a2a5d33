import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version
from ansible_collections.nodeready.k8s.plugins.module_utils._cri.discover import kubelet_endpoints
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles

from tests.support.trees import PROGRAM, write_tree

CONTAINERD, DOCKER = "/run/containerd/containerd.sock", "/run/docker.sock"
UNIT = "[Service]\nEnvironmentFile=-/flags\nExecStart=/usr/bin/kubelet --config /config.yaml $ARGS\n"
DOCKERD = {"/usr/bin/dockerd": PROGRAM}


@pytest.mark.parametrize(
    ("version", "files", "sockets"),
    [
        ("1.34", {}, [CONTAINERD]),
        ("1.34", DOCKERD, [CONTAINERD]),
        ("1.34", {**DOCKERD, "/usr/bin/cri-dockerd": PROGRAM}, ["/run/cri-dockerd.sock", CONTAINERD]),
        ("1.34", {"/config.yaml": "containerRuntimeEndpoint: 'unix:///a.sock' # b\r\n"}, ["/a.sock"]),
        ("1.34", {"/config.yaml": '{"kind":"x","containerRuntimeEndpoint":"/a.sock"}'}, ["/a.sock"]),
        ("1.34", {"/config.yaml": "# containerRuntimeEndpoint: /a.sock"}, [CONTAINERD]),
        (
            "1.34",
            {"/config.yaml": "containerRuntimeEndpoint: /a", "/flags": "ARGS=--container_runtime_endpoint /b"},
            ["/b"],
        ),
        ("1.23", {**DOCKERD, "/flags": "ARGS=--container-runtime-endpoint=/b"}, [DOCKER]),
        ("1.23", {**DOCKERD, "/flags": "ARGS=--container-runtime=remote --container-runtime-endpoint=/b"}, ["/b"]),
        ("1.18", {}, [CONTAINERD]),
    ],
)
def test_the_kubelets_runtime(tmp_path, version, files, sockets):
    write_tree(tmp_path, {"/etc/systemd/system/kubelet.service": UNIT, "/usr/bin/containerd": PROGRAM, **files})
    found = kubelet_endpoints(DiskFiles(str(tmp_path)), lambda _argv: parse_version(version))
    assert [each.socket for each in found] == sockets


def test_a_carried_runtime_counts_when_its_program_is_installed(tmp_path):
    write_tree(tmp_path, {"/usr/local/bin/one": PROGRAM})
    found = kubelet_endpoints(DiskFiles(str(tmp_path)), carried={"one": "/run/one.sock", "two": "/run/two.sock"})
    assert [each.socket for each in found] == ["/run/one.sock", CONTAINERD]
