"""Whatever crosses the connection is searched, before the controller has masked anything."""

import base64
import json
import random
import re
from contextlib import suppress

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.probes import CLOUD_INIT
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.masked import mask
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.summary import OUTLINE
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session

from tests.support.credentials import KEY, KUBECONFIG, RENEWED, certificate, encoded, inline, kubeconfig
from tests.support.modules import LocalTransport, audit
from tests.support.nodes import CONFIG_TOML, UNITS, containerd_node
from tests.support.shell import ShellTransport, answered
from tests.support.trees import write_tree

PEM = certificate()
MASKED = {
    "/etc/shadow": "root:$6$CANARY:1::\nlocked:!$y$CANARY:1\nnone:*:1\n$6$CANARY\n\nlast:$1$CANARY",
    "/etc/gshadow": "wheel:$6$CANARY::core\r\n",
    "/etc/passwd": "root:CANARYdes:0:0::/root:/bin/sh\n",
    "/etc/NetworkManager/system-connections/a.nmconnection": (
        "[connection]\nid=a\n# CANARY\n[ipv4]\ndns=192.0.2.1;\n"
        "[wireguard]\nprivate-key=CANARY\n[wireguard-peer.CANARY]\n"
    ),
    "/etc/sysconfig/network-scripts/ifcfg-a": "DNS1=192.0.2.1\nKEY=CANARY\n",
    "/etc/network/interfaces": "iface a inet dhcp\n  wpa-psk CANARY\n",
    "/etc/dhcp/dhclient.conf": 'prepend domain-name-servers 192.0.2.1;\nsecret "CANARY";\n',
}
CLOUD_CFG = """password: $6$CANARY
datasource_list:  # CANARY
- NoCloud
system_info:
  default_user:
    passwd: $6$CANARY
    name: core
manual_cache_clean: true
"""
POD = {
    "kind": "Pod",
    "spec": {
        "containers": [
            {
                "command": ["etcd", "--key-file=/etc/a.key", "--token=CANARY", "--token", "CANARY two", "-v"],
                "env": [{"name": "A", "value": f"CANARY # CANARY\n{KEY}"}, {"name": "B", "value": 12}],
            }
        ]
    },
}
OUTLINED = [
    POD,
    yaml.safe_load(kubeconfig(inline(PEM), certificate_authority_data=encoded(PEM))),
    yaml.safe_load(kubeconfig(inline(PEM + KEY), server="https://me:CANARY@192.0.2.10")),
    yaml.safe_load(kubeconfig({"token": "K10CANARY::node:CANARY", "password": "'CANARY\" é"})),
    {"cniVersion": "1.0.0", "plugins": [{"type": "calico", "etcd_key": KEY, "log": None, "mtu": 1400, "a": [True]}]},
]


def leaks(data):
    texts = [data]
    for run in re.findall(rb"[A-Za-z0-9+/]{16,}={0,2}", data):
        with suppress(ValueError):
            texts.append(base64.b64decode(run))
    return re.findall(rb".{0,30}CANARY", b"\n".join(texts))


def test_no_key_or_hash_leaves_the_node(tmp_path):
    backup = {"paths": [{"path": "/etc/shadow", "before": {"data": encoded("root:$6$CANARYhash:1::")}}]}
    files = {
        **MASKED,
        KUBECONFIG: kubeconfig(inline(PEM)),
        RENEWED: PEM + KEY,
        "/etc/cloud/cloud.cfg": CLOUD_CFG,
        "/etc/shadow-": "root:$6$CANARY:1::\n",
        "/etc/kubernetes/admin.conf": kubeconfig(),
        "/etc/kubernetes/pki/ca.key": KEY,
        "/etc/kubernetes/manifests/etcd.yaml": yaml.safe_dump(POD),
        "/etc/a.key": b"\x30\x82CANARY, a key in DER",
        "/etc/netplan/50.yaml": "network:\n  wifis: {a: {access-points: {b: {password: CANARY}}}}\n",
        "/etc/containerd/conf.d/with-key.toml": f"a = '''{KEY}'''\n",
        "/etc/sysctl.d/link.conf": {"link": "../shadow"},
        f"{UNITS}/kubelet.service.d/key.conf": "[Service]\nEnvironmentFile=/etc/kubernetes/pki/ca.key\n",
        "/usr/bin/runc": {"program": "#!/bin/sh CANARY\nPASSWORD=CANARY\n"},
        "/var/log/cloud-init-output.log": f"{KEY}usermod -p $6$CANARY core\nerror execution phase preflight\n",
        "/var/lib/nodeready/backups/1.json": json.dumps(backup, indent=1),
    }
    for name, more in (("joined", {}), ("failed", {KUBECONFIG: None})):
        root, transport = containerd_node(tmp_path / name, files | more, layers=["cloud-init"]), ShellTransport()
        assert audit(root, transport=transport, purpose="image") == audit(root, purpose="image")
        assert leaks(b"".join(transport.sent)) == []
        assert (root / CONFIG_TOML[1:]).read_bytes() in transport.sent[0]
    assert b"error execution phase" in b"".join(transport.sent)


def test_cloud_inits_settings_are_the_same_as_through_python(tmp_path):
    containerd_node(tmp_path, {"/etc/cloud/cloud.cfg": CLOUD_CFG}, layers=["cloud-init"])
    ours, pythons = (
        Session(transport, "test", {"root": str(tmp_path)}).examine(lambda node: node.fact(CLOUD_INIT))
        for transport in (ShellTransport(), LocalTransport())
    )
    assert ours == pythons
    assert sorted(ours) == ["datasource_list", "default_user", "manual_cache_clean"]


def test_a_masked_file_is_the_same_as_through_python(tmp_path):
    files, _ = answered(write_tree(tmp_path, MASKED), [("want_read", path) for path in MASKED])
    assert {path: mask(path, files.content(path)) for path in MASKED} == {
        path: mask(path, text.encode()) for path, text in MASKED.items()
    }


def written(rng, document):
    if rng.random() < 0.3:
        text = json.dumps(document, indent=rng.choice([None, 2, "\t"]), separators=rng.choice([None, (",", ":")]))
    else:
        style = {"default_style": rng.choice([None, None, '"', "'"]), "default_flow_style": rng.choice([False, None])}
        text = yaml.safe_dump(document, width=rng.choice([20, 80, 9999]), sort_keys=rng.random() < 0.5, **style)
        text = rng.choice(["", "# CANARY: it's\n", "---\n"]) + text
    return rng.choice(["", "", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("seed", range(3))
def test_an_outline_means_what_it_does_through_python(tmp_path, seed):
    rng = random.Random(seed)
    texts = {f"/{number}": written(rng, document) for number, document in enumerate(OUTLINED * 6)}
    files, sent = answered(write_tree(tmp_path, texts), [("want_outline", path) for path in texts])
    assert leaks(sent) == []
    for path, text in texts.items():
        ours, pythons = (each.summary(OUTLINE, path).replace("\t", " ") for each in (files, DiskFiles(str(tmp_path))))
        assert yaml.load(ours, yaml.BaseLoader) == yaml.load(pythons, yaml.BaseLoader), text
        assert ours.count("\n") == pythons.count("\n"), text
