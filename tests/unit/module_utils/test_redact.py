import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._secrets.redact import redact_line


@pytest.mark.parametrize(
    "line",
    [
        '  password = "CANARY"',
        "  password = 'two CANARY words'",
        '  auth = "CANARYbase64=="',
        '  auth = "CANARY=x"',
        '  x-site-header = ["CANARY"]',
        '    "CANARY",',
        "CANARY",
        "CANARYbase64==",
        "# old password: CANARY",
        "SystemdCgroup = true # CANARY",
        '  "splunk-token": "CANARY",',
        '{"log-driver": "splunk", "log-opts": {"splunk-token": "CANARY"}}',
        '"log-driver": "splunk", "site":"CANARY"',
        '"registry-mirrors": ["https://me:CANARY@mirror.example"],',
        '"registry-mirrors": ["https://mirror.example/?sig=CANARY"],',
        'endpoint = ["https://me:p/CANARY@mirror.example"]',
        'auth = { username = "me", password = "CANARY" }',
        'password = "{CANARY: 1}"',
        'password = "a --CANARY $CANARY /etc/CANARY"',
        'Environment="HTTP_PROXY=http://me:CANARY@proxy" SITE=CANARY',
        'Environment="PASSWORD=first $CANARY --CANARY"',
        "ExecStart=/usr/bin/kubelet --site=CANARY --other CANARY",
        "ExecStart=/usr/bin/kubelet --token $CANARY",
        "  --manifest-url-header=Authorization:CANARY \\",
        'KUBELET_EXTRA_ARGS="--cgroup-driver=systemd --storage-driver-password=CANARY"',
        "export SITE=CANARY",
        "  - Bearer CANARY",
        "  token: CANARY",
        "root:$6$CANARY:19000:0:99999:7:::",
        "psk=CANARY",
        '["CANARY"]',
    ],
)
def test_secrets_are_hidden(line):
    assert "CANARY" not in redact_line(line)


def test_a_short_number_is_hidden_under_a_secret_name():
    assert redact_line("password = 1234") == "password = ********"


@pytest.mark.parametrize(
    "line",
    [
        "  SystemdCgroup = true",
        '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]',
        '  runtime_type = "io.containerd.runc.v2"',
        '  "exec-opts": ["native.cgroupdriver=systemd"],',
        '    "native.cgroupdriver=systemd"',
        '  "log-opts": {"max-size": "20m"},',
        'disabled_plugins = ["cri"]',
        "cgroupDriver: systemd",
        "maxPods: 58",
        "[Service]",
        "OOMScoreAdjust=-999",
        'KUBELET_KUBEADM_ARGS="--cgroup-driver=cgroupfs --container-runtime-endpoint=unix:///run/c.sock"',
        "ExecStart=/usr/sbin/dockerd -H fd:// --exec-opt native.cgroupdriver=systemd $DOCKER_OPTS",
    ],
)
def test_what_a_reviewer_needs_is_shown(line):
    assert redact_line(line) == line


@pytest.mark.parametrize(
    ("path", "usual", "secret"),
    [
        ("/etc/fstab", "/swap.img none swap sw,noauto 0 0", "password = CANARY"),
        ("/etc/fstab", "/dev/vda1 / ext4 defaults 0 1", "//me:CANARY@nas/share /mnt cifs pass=CANARY 0 0"),
        ("/etc/fstab", "tmpfs /tmp tmpfs defaults", "tmpfs /tmp tmpfs defaults # CANARY"),
        ("/etc/resolv.conf", "nameserver 192.0.2.53", "# CANARY"),
        ("/etc/sysctl.d/90-site.conf", "-net/ipv4/ip_forward = 1", "net.ipv4.tcp_fastopen_key = CANARY"),
        ("/etc/modules-load.d/site.conf", "br_netfilter", "; CANARY"),
    ],
)
def test_files_that_seldom_hold_a_secret_show_only_their_usual_lines(path, usual, secret):
    assert redact_line(usual, path) == usual
    assert "CANARY" not in redact_line(secret, path)
