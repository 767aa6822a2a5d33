import pytest

from tests.support.credentials import KEY, KUBECONFIG, RENEWED, certificate, encoded, inline, kubeconfig
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, UNITS, booted, containerd_node
from tests.support.trees import PROGRAM
from tests.support.verdicts import expect, verdict

PKI, MANIFEST = "/etc/kubernetes/pki", "/etc/kubernetes/manifests/kube-apiserver.yaml"
CA, OURS = certificate("ca", until=3000), {KUBECONFIG: kubeconfig(inline(certificate()))}
BROKEN, WRONG_NAME = "error cluster.broken_kubeconfig", "error identity.wrong_name"
CAPTURED = "error cluster.proxy_captures_api"


def flags(text):
    return {"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={text}\n"}


def proxy(exceptions="", server="https://192.0.2.10:6443"):
    unit = f"[Service]\nEnvironment=HTTPS_PROXY=http://proxy:3128 NO_PROXY={exceptions}\n"
    return {f"{UNITS}/kubelet.service.d/proxy.conf": unit, KUBECONFIG: kubeconfig(server=server)}


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        (OURS, None, ""),
        ({KUBECONFIG: ""}, BROKEN, "it is empty"),
        ({KUBECONFIG: kubeconfig().replace("current-context: me", "current-context: you")}, BROKEN, "current-context"),
        ({KUBECONFIG: kubeconfig(server="https://:6443")}, BROKEN, "`server`"),
        ({KUBECONFIG: kubeconfig(certificate_authority_data=encoded(CA)[:300])}, BROKEN, "authority-data"),
        ({KUBECONFIG: kubeconfig({"client-certificate-data": encoded(CA)})}, BROKEN, "no client-key"),
        (
            {KUBECONFIG: "", "/etc/b": kubeconfig(), **flags("--bootstrap-kubeconfig=/etc/b")},
            "warning cluster.broken_kubeconfig",
            "",
        ),
        ({KUBECONFIG: kubeconfig(certificate_authority_data=encoded(CA)), f"{PKI}/ca.crt": CA}, None, ""),
        (
            {KUBECONFIG: kubeconfig(certificate_authority_data=encoded(certificate())), f"{PKI}/ca.crt": CA},
            "warning cluster.other_authority",
            "",
        ),
        (OURS | {"/etc/hostname": "# set by hand\nNode-1\n"}, None, ""),
        (OURS | {"/etc/hostname": "node-2\n"}, WRONG_NAME, "the node is node-2, from /etc/hostname:1"),
        (OURS | {"/etc/hostname": "node-2\n"} | flags("--hostname-override=node-1"), None, ""),
        (OURS | flags("--hostname-override=node-1.example"), WRONG_NAME, "/etc/default/kubelet:1"),
        (OURS | {"/etc/hostname": None}, None, ""),
        (
            {KUBECONFIG: kubeconfig(inline(certificate(since=-400, until=-35))), RENEWED: certificate() + KEY}
            | flags("--rotate-certificates"),
            None,
            "",
        ),
        ({KUBECONFIG: kubeconfig(inline(certificate(since=-350, until=15)))}, "warning certificate.expires_soon", ""),
        (proxy(), CAPTURED, "there is no NO_PROXY"),
        (proxy("localhost,.svc"), CAPTURED, "does not cover it"),
        (proxy("192.0.2.0/24"), None, ""),
        (proxy("localhost", "https://api.example.com"), "warning cluster.proxy_captures_api", ""),
        (proxy(".example.com", "https://api.example.com"), None, ""),
        (
            {KUBECONFIG: kubeconfig(), "/etc/systemd/system.conf": '[Manager]\nDefaultEnvironment="https_proxy=p"\n'},
            CAPTURED,
            "system.conf:2",
        ),
        (
            {"/var/lib/kubelet/allocated_pods_state": '{"data":"{}","checksum":1353318690}'},
            None,
            "",
        ),
        ({"/var/lib/kubelet/allocated_pods_state": "\0\0\0"}, "error kubelet.damaged_checkpoint", "not JSON"),
    ],
)
def test_the_kubelet_s_way_to_its_cluster(tmp_path, files, finding, words):
    expect(containerd_node(tmp_path, files), finding, words)


@pytest.mark.parametrize(
    ("now", "at_boot", "words"), [("node-2", "node-1", "and the node is"), ("node-1", "node-2", "next reboot")]
)
def test_a_booted_node_has_two_names(tmp_path, now, at_boot, words):
    files = {
        KUBECONFIG: kubeconfig(inline(certificate(until=99999))),
        "/proc/sys/kernel/hostname": now,
        "/etc/hostname": at_boot,
    }
    found, messages = verdict(containerd_node(tmp_path, files), facts=booted(), trips=9)
    assert WRONG_NAME in found
    assert words in messages


API_SERVER = f"""\
apiVersion: v1
kind: Pod
metadata: {{name: kube-apiserver, namespace: kube-system}}
spec:
  containers:
  - name: kube-apiserver
    image: registry.k8s.io/kube-apiserver:v1.29.4
    command:
    - kube-apiserver
    - --client-ca-file={PKI}/ca.crt
    - --tls-cert-file={PKI}/apiserver.crt
    - --tls-private-key-file={PKI}/apiserver.key
    - --audit-log-path=/var/log/audit.log
    - --oidc-client-secret=CANARY
    env:
    - {{name: TOKEN, value: CANARY}}
    volumeMounts:
    - {{name: certs, mountPath: {PKI}}}
  volumes:
  - name: certs
    hostPath: {{path: {PKI}, type: DirectoryOrCreate}}
"""
CONTROL_PLANE = {
    CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\nstaticPodPath: /etc/kubernetes/manifests\n",
    MANIFEST: API_SERVER,
    f"{PKI}/ca.crt": CA,
    f"{PKI}/apiserver.crt": certificate("api"),
    f"{PKI}/apiserver.key": KEY,
}


def edited(old, new):
    assert old in API_SERVER
    return {MANIFEST: API_SERVER.replace(old, new)}


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        ({"/etc/kubernetes/manifests/.kubelet-keep": ""}, None, ""),
        (edited("    env:", "   env:"), "error static_pod.broken_manifest", "kube-apiserver.yaml:15"),
        (edited("value: CANARY", "value: 5"), "error static_pod.broken_manifest", "in quotes"),
        (edited("- name: certs", "- name: other"), "error static_pod.broken_manifest", "names no volume"),
        ({"/etc/kubernetes/manifests/README": "CANARY"}, "warning static_pod.broken_manifest", ""),
        ({f"{MANIFEST}.bak": API_SERVER.replace("v1.29.4", "v1.28.9")}, "error static_pod.duplicate", ".bak"),
        (
            edited("log-path=/var/log/audit.log", "policy-file=/etc/audit.yaml"),
            "error static_pod.file_not_mounted",
            ":13",
        ),
        (
            edited(f"path: {PKI}, type: DirectoryOrCreate", "path: /srv/pki, type: Directory"),
            "error reference.missing",
            "/srv/pki",
        ),
        ({f"{PKI}/apiserver.key": None}, "error reference.missing", "--tls-private-key-file"),
        ({CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n"}, "warning static_pod.unread", "no staticPodPath"),
        ({f"{PKI}/apiserver.crt": certificate(since=-366, until=-1)}, "error certificate.expired", "apiserver.crt"),
        ({f"{PKI}/apiserver.crt": certificate(until=29)}, "warning certificate.expires_soon", "apiserver.crt"),
        ({f"{PKI}/ca.crt": certificate(until=-1) + CA, f"{PKI}/old.crt": certificate(until=-1)}, None, ""),
        (
            {"/etc/kubernetes/admin.conf": kubeconfig(inline(certificate(until=-1)))},
            "warning certificate.expired",
            "admin.conf",
        ),
    ],
)
def test_a_control_plane(tmp_path, files, finding, words):
    expect(containerd_node(tmp_path, CONTROL_PLANE | files), finding, words, trips=2 if words == "/srv/pki" else 1)


ETHERNET = "network:\n  version: 2\n  ethernets:\n    eth0:\n      dhcp4: yes\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("network:\n  vlans:\n    v: {id: 7, link: eth0, addresses: [192.0.2.9/24]}\n", None),
        ("network:\n  wifis:\n    w:\n      access-points: {home: {password: CANARY}}\n", None),
        ("network:\n  vlans:\n    v: {id: 7, link: eth1}\n", "no file defines"),
        ("network:\n  vlans:\n    v: {link: eth0}\n", "an `id`"),
        ("network:\n  bonds:\n    eth0: {}\n", "under `ethernets` already"),
        (ETHERNET + "      addresses: [192.0.2.9]\n", "b.yaml:6"),
        (ETHERNET + "      gateway: 192.0.2.1\n", "no key `gateway`"),
        (ETHERNET + "      nameservers: [192.0.2.53]\n", "must be a mapping"),
        (ETHERNET + "\tmtu: 1400\n", "invalid YAML"),
    ],
)
def test_netplan(tmp_path, text, words):
    files = {"/usr/sbin/netplan": PROGRAM, "/etc/netplan/a.yaml": ETHERNET, "/etc/netplan/b.yaml": text}
    expect(containerd_node(tmp_path, files), words and "error cluster.broken_netplan", words or "")
