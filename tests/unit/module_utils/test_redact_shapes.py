"""Secrets whose own characters look like the syntax around them."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._secrets.redact import redact_line


@pytest.mark.parametrize(
    "line",
    [
        '    "CANARYbase64==",',
        "\t'CANARYbase64=' \\",
        "\t'CANARY::server:x' \\",
        '    "CANARY=x",',
        "  - CANARYbase64==",
        '"registry-mirrors": ["https://me:CANARY,x@mirror.example"],',
        '"registry-mirrors": ["https://me:x/CANARY@mirror.example"],',
        '"registry-mirrors": ["https://me:CANARY{x@mirror.example"],',
        '[plugins.cri.registry.configs."me:CANARY@mirror.example".tls]',
        "MEMORYDB_PASSWORD=CANARY",
        'Environment="ASSERTION_SECRET=CANARY"',
        "fs.s3a.secret.key=CANARY",
        "  - K10CANARY::server:x",
        "  CANARYABCDEF==",
        """  password = '{"type": "service_account", "id": "CANARY"}'""",
        """  password = 'x", "CANARY": 1'""",
        "  password: a{CANARY=b",
        """"registry-mirrors": ["https://me:CANARY'x@mirror.example"],""",
    ],
)
def test_they_are_hidden(line):
    assert "CANARY" not in redact_line(line)


@pytest.mark.parametrize(
    "line",
    [
        '  "NO_PROXY=localhost" "TOKEN=CANARY"',
        "export NO_PROXY=localhost TOKEN=CANARY",
        "  native.cgroupdriver=systemd --log-opt splunk-token=CANARY \\",
        "  -config=/etc/a -token CANARY \\",
        "{kind: a, token: CANARY}",
        "containerd: &a {token: CANARY}",
        'address = "a", password = "CANARY" }',
        'sandbox_image = "a"#CANARY',
        "SystemdCgroup = true#CANARY",
    ],
)
def test_a_harmless_name_does_not_vouch_for_the_rest_of_its_line(line):
    assert "CANARY" not in redact_line(line)


@pytest.mark.parametrize(
    "line",
    [
        "After=network.target containerd.service",
        "Description=The runtime - for pods",
        '  "exec-opts": ["native.cgroupdriver=systemd", "native.umask=normal"],',
        "  --kubeconfig=/etc/kubernetes/kubelet.conf \\",
        '  "cgroupDriver": "systemd",',
        '  "max-size=20m",',
        "ExecStart=",
        "KUBELET_EXTRA_ARGS=",
        "kernel.keys.root_maxkeys = 1000000",
        'sandbox_image = "registry.example/pause@sha256:0123"',
    ],
)
def test_their_harmless_neighbours_are_shown(line):
    assert redact_line(line) == line
