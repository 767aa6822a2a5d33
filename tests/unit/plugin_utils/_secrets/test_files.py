"""What a diff shows of each kind of file."""

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._secrets.files import shown_file

CRI = '[plugins."io.containerd.grpc.v1.cri"'
# Each kind of file: its path, and its text around the line under test.
FILES = {
    "containerd": ("/etc/containerd/config.toml", f"version = 2\n{CRI}]\n%s\n"),
    "mirror": ("/srv/any-name", f'version = 2\n{CRI}.registry.mirrors."docker.io"]\n%s\n'),
    "auth": ("/etc/containerd/conf.d/a.toml", f'{CRI}.registry.configs."r.example".auth]\n%s\n'),
    "template": ("/var/lib/rancher/k3s/agent/etc/containerd/config.toml.tmpl", '{{ template "base" . }}\n%s\n'),
    "hosts": ("/etc/containerd/certs.d/docker.io/hosts.toml", "%s\n"),
    "registries": ("/etc/containers/registries.conf", "[[registry]]\n%s\n"),
    "crio": ("/etc/crio/crio.conf", "[crio.runtime]\n%s\n"),
    "docker": ("/etc/docker/daemon.json", '{\n"debug": true,\n%s\n}\n'),
    "kubelet": ("/etc/eksctl/kubelet.yaml", "kind: KubeletConfiguration\n%s\n"),
    "k3s": ("/etc/rancher/k3s/config.yaml", "%s\n"),
    "netplan": ("/etc/netplan/50.yaml", "network:\n  ethernets:\n    eth0:\n      %s\n"),
    "unit": ("/etc/systemd/system/kubelet.service.d/20-site.conf", "[Service]\n%s\n"),
    "resolved": ("/etc/systemd/resolved.conf", "[Resolve]\n%s\n"),
    "env": ("/etc/default/kubelet", "%s\n"),
    "other env": ("/etc/kubernetes/flags", "# flags\nA_B=1\n%s\n"),
    "fstab": ("/etc/fstab", "%s\n"),
    "resolver": ("/run/somewhere/stub", "%s\n"),
    "sysctl": ("/etc/sysctl.d/90-site.conf", "%s\n"),
    "modules": ("/etc/modules-load.d/site.conf", "%s\n"),
    "unknown": ("/etc/site/thing.cfg", "%s\n"),
}

SECRETS = {
    "containerd": [
        'sandbox_image = "me:CANARY@registry.example/pause:3.9"',
        'sandbox_image = "me:two CANARY@registry.example/pause:3.9@sha256:0123"',
        'sandbox_image = "a"#CANARY',
        'config = "CANARY"',
        'address = "CANARY"',
        "# old password: CANARY",
        "site = 9081726",
        "pin = 908",
        'site = """\n[CANARY]\nCANARYBASE64=\n"""',
        'site = {a.b = "CANARY"}',
        'registry.headers.X-Site = ["CANARY"]',
        f'{CRI}.registry.configs."me:CANARY@mirror.example".tls]',
        'not TOML at all "CANARY"',
    ],
    "mirror": [
        'endpoint = ["https://mirror.example/CANARY/v2"]',
        'endpoint = ["mirror.example/CANARY"]',
        'endpoint = ["https://me:two CANARY words@mirror.example"]',
        'endpoint = ["https://me:p/CANARY@mirror.example"]',
        'endpoint = ["https://john.doe:9081726/CANARY@mirror.example"]',
        'endpoint = ["https://mirror.example/a@CANARY"]',
        'endpoint = ["https://me:CANARY\\u0040mirror.example"]',
        'endpoint = [\n  "https://mirror.example/?sig=CANARY", # CANARY\n]',
    ],
    "auth": [
        "password = 'two CANARY words'",
        'password = "a --CANARY $CANARY /etc/CANARY"',
        'password = "/etc/CANARY"',
        'username = "CANARY"',
        """password = '{"type": "service_account", "id": "CANARY"}'""",
    ],
    "template": ['{{ if eq .Site "CANARY" }}', '[debug]\nsite = "CANARY"'],
    "hosts": [
        '[host."https://mirror.example/CANARY"]',
        '[host."https://mirror.example".header]\nauthorization = "Basic CANARY"',
        '[header]\nserver = "CANARY"',
        'server = "https://me:CANARY@registry.example"',
    ],
    "registries": ['location = "me:CANARY@registry.example"'],
    "crio": ['default_env = ["SITE=CANARY"]', 'conmon_env = ["NO_PROXY=CANARY"]', 'default_env = ["CANARYbase64=="]'],
    "docker": [
        '"log-driver": "splunk", "log-opts": {"splunk-token": "CANARY", "site": "CANARY"}',
        '"site":"CANARY",',
        '"registry-mirrors": ["https://me:CANARY,x@mirror.example"]',
        """"registry-mirrors": ["https://me:CANARY'x{@mirror.example"]""",
        '"proxies": {"https-proxy": "me:CANARY@proxy.example", "no-proxy": "CANARY"}',
        '"runtimes": {"site": {"path": "runc", "runtimeArgs": ["--site", "CANARY"]}}',
        '"broken": CANARY',
    ],
    "kubelet": [
        "staticPodURLHeader:\n  Authorization:\n  - Bearer CANARY",
        "staticPodURL: https://pods.example/CANARY",
        "site: |\n  [CANARY]\n  CANARYBASE64=",
        "site: &a {token: CANARY}",
        "clusterDomain: a # CANARY",
        "maxPods: 1\n---\nCANARY: CANARY",
        "site:\n  - K10CANARY::server:x",
    ],
    "k3s": [
        "token: CANARY\nnode-name: a",
        "kubelet-arg: [site=CANARY]",
        "datastore-endpoint: mysql://me:CANARY@tcp(db)/k3s",
    ],
    "netplan": ["auth: {password: CANARY}"],
    "unit": [
        'Environment="HTTP_PROXY=http://me:CANARY@proxy" SITE=CANARY',
        'Environment="HTTP_PROXY=http://me:two CANARY@proxy"',
        "Environment=HTTP_PROXY=http://me:9081726 CANARY@proxy",
        'Environment="PASSWORD=first $CANARY --CANARY --canary"',
        'Environment="SITE=first --canary"',
        'Environment="NO_PROXY=localhost" \\\n  "TOKEN=CANARY"',
        'Environment="NO_PROXY=localhost,CANARY"',
        "Environment=DB_PW=9081726",
        'Environment="SITE=never closed CANARY',
        "ExecStart=/usr/bin/kubelet --site=CANARY --other CANARY -pcanary",
        "ExecStart=/usr/bin/kubelet --token $CANARY --token --canary",
        'ExecStart=/usr/bin/kubelet --site="a --canary" --config=CANARY',
        "ExecStart=/usr/bin/kubelet --cgroup-driver --site=CANARY",
        "ExecStart=/usr/bin/kubelet \\\n  # CANARY\n  --manifest-url-header=Authorization:CANARY",
        "ExecStart=/usr/bin/dockerd --log-opt splunk-token=CANARY -H tcp://me:CANARY@host",
        "ExecStartPre=/bin/sh -c 'echo CANARY >/run/a'",
        "SetCredential=site:CANARY",
        "Description=for https://me:CANARY@site.example",
        "[CANARY]",
        "CANARYBASE64=",
        "Site=CANARY",
    ],
    "env": [
        'KUBELET_EXTRA_ARGS="--cgroup-driver=systemd --storage-driver-password=CANARY"',
        "KUBELET_EXTRA_ARGS=\"--site='a --canary'\"",
        "KUBELET_EXTRA_ARGS=--v=2 # --canary",
        "DB_PW=9081726",
        "SITE=9081726",
        "export NO_PROXY=localhost TOKEN=CANARY",
        "MEMORYDB_PASSWORD=CANARY",
        'SITE="a\n[CANARY]\nCANARY_B=1"',
        "CANARYBASE64=",
        "CANARYbase64==",
        "[CANARY]",
        "SITE=\0CANARY",
    ],
    "other env": ["SITE=CANARY"],
    "fstab": [
        "password = CANARY",
        "//me:CANARY@nas/share /mnt cifs pass=CANARY,CANARY 0 0",
        "tmpfs /tmp tmpfs defaults # CANARY",
    ],
    "resolver": ["# CANARY", "nameserver 192.0.2.53 # CANARY"],
    "sysctl": ["net.ipv4.tcp_fastopen_key = CANARY"],
    "modules": ["; CANARY"],
    "unknown": ["CANARY", "[CANARY]", "CANARY: CANARY", '{"CANARY": 1}', "root:$6$CANARY:19000:0:99999:7:::"],
}

PUBLIC = {
    "containerd": [
        'sandbox_image = "registry.example/pause:3.9@sha256:' + "0a" * 32 + '"',
        f'{CRI}.cni]\nbin_dir = "/opt/cni/bin"\nconf_dir = "/srv/cni"',
        f'{CRI}.containerd.runtimes.runc]\nruntime_type = "io.containerd.runc.v2"',
        f'{CRI}.containerd.runtimes.gpu.options]\nSystemdCgroup = true\nBinaryName = "nvidia-container-runtime"',
        "max_container_log_line_size = 16384",
        'registry.configs."r.example".tls.key_file = "/etc/ssl/r.key"',
        '[plugins."io.containerd.cri.v1.images".pinned_images]\nsandbox = "registry.k8s.io/pause:3.10"',
    ],
    "mirror": ['endpoint = ["https://mirror.example:5000", "http://192.0.2.1/v2/"]'],
    "template": ['[debug]\nlevel = "trace"'],
    "hosts": ['server = "https://r.example"\n[host."https://mirror.example"]\ncapabilities = ["pull"]\nca = "ca.crt"'],
    "registries": ['prefix = "docker.io"\nlocation = "mirror.example:5000"'],
    "crio": ['cgroup_manager = "systemd"\nconmon_cgroup = "pod"', '[crio.runtime.runtimes.crun]\nruntime_type = "oci"'],
    "docker": [
        '"exec-opts": ["native.cgroupdriver=systemd", "native.umask=normal"]',
        '"log-driver": "json-file", "log-opts": {"max-size": "20m"},',
        '"bip": "172.30.0.1/16", "default-ulimits": {"nofile": {"Name": "nofile", "Hard": 65536}}',
        '"hosts": ["fd://", "unix:///run/docker.sock", "tcp://192.0.2.1:2376"]',
    ],
    "kubelet": [
        "cgroupDriver: systemd\nmaxPods: 58\ntlsMinVersion: VersionTLS13\nreservedSystemCPUs: 0-1,4",
        "containerRuntimeEndpoint: >-\n  unix:///run/containerd/containerd.sock",
        "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]\ntlsPrivateKeyFile: /etc/kubelet.key",
        "featureGates: {RotateKubeletServerCertificate: true}\nevictionHard: {memory.available: 100Mi}",
        "authentication:\n  webhook: {cacheTTL: 2m0s}\nauthorization: {mode: Webhook}",
    ],
    "k3s": ["kubelet-arg:\n  - cgroup-driver=systemd\n  - max-pods=2000"],
    "netplan": ["nameservers: {addresses: [192.0.2.53, '2001:db8::53'], search: [corp]}"],
    "unit": [
        "OOMScoreAdjust=-999\nLimitNOFILE=1048576\nExecStart=\nEnvironmentFile=-/etc/default/kubelet",
        "ExecStart=/usr/sbin/dockerd -H fd:// --exec-opt native.cgroupdriver=systemd $DOCKER_OPTS",
        "ExecStart=/usr/sbin/dockerd --log-opt max-size=20m",
        "ExecStart=/usr/bin/kubelet \\\n  --kubeconfig=/etc/kubernetes/kubelet.conf \\\n  --misspelt-flag=true",
        "ExecStartPre=-/sbin/modprobe overlay",
        'Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml --node-labels=a=b"',
        'Environment="HTTP_PROXY=http://proxy.example:3128" "NO_PROXY=localhost,.svc,10.0.0.0/8,::1"',
        "[Unit]\nAfter=network.target getty@tty1.service\nDescription=The runtime - for pods",
        "# Managed by nodeready.k8s.",
    ],
    "resolved": ["DNS=192.0.2.53 2001:db8::53"],
    "env": [
        'KUBELET_KUBEADM_ARGS="--cgroup-driver=cgroupfs --container-runtime-endpoint=unix:///run/c.sock"',
        'KUBELET_ADDRESS="--node-ip=192.0.2.7"',
        "KUBELET_EXTRA_ARGS=",
        "CONTAINER_CGROUP_MANAGER=systemd",
    ],
    "fstab": ["/swap.img none swap sw,noauto 0 0", "UUID=0a1b-2c3d / ext4 defaults 0 1"],
    "resolver": ["nameserver 192.0.2.53\nsearch corp.example\noptions ndots:5"],
    "sysctl": ["-net/ipv4/ip_forward = 1", "kernel.keys.root_maxkeys = 1000000"],
    "modules": ["br_netfilter"],
}


def each_of(table):
    return [pytest.param(*FILES[kind], line, id=f"{kind}-{line}") for kind, lines in table.items() for line in lines]


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("path", "around", "line"), each_of(SECRETS))
def test_secrets_are_hidden_and_the_lines_keep_their_numbers(path, around, line, ending):
    text = (around % line).replace("\n", ending)
    shown = shown_file(path, text)
    assert "canary" not in shown.lower() and "908" not in shown
    assert shown.count("\n") == text.count("\n")


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")], ids=["LF", "BOM and CRLF"])
@pytest.mark.parametrize(("path", "around", "line"), each_of(PUBLIC))
def test_what_a_reviewer_needs_is_shown(path, around, line, mark, ending):
    text = mark + (around % line).replace("\n", ending)
    assert shown_file(path, text) == text


@pytest.mark.parametrize(
    ("kind", "line", "shown"),
    [
        (
            "mirror",
            'endpoint = ["https://me:a b@m.example/t/v2"]',
            'endpoint = ["https://********@m.example/********"]',
        ),
        ("auth", 'password = "1234" # old', 'password = "********" # ********'),
        ("containerd", 'sandbox_image = "me:a@r.example/pause:3"', 'sandbox_image = "********@r.example/pause:3"'),
        ("env", 'OPTS="--token=a --v=2"', 'OPTS="--token=******** --v=2"'),
    ],
)
def test_only_the_secret_part_is_hidden(kind, line, shown):
    path, around = FILES[kind]
    assert shown_file(path, around % line) == around % shown
