"""What nodeadm and bootstrap.sh make of the user data."""

import base64
import gzip
import textwrap

import pytest

from tests.support.modules import audit, drivers
from tests.support.provisioners import alarms, assert_alarms, stock_tree

CLUSTER = """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: demo
    apiServerEndpoint: https://api.cluster.example
    certificateAuthority: Q0FOQVJZ
    cidr: 172.20.0.0/16
"""
HEADER = CLUSTER.partition("  cluster:")[0]
RUNC = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\n'


def mime(*parts):
    kinds = ("text/x-shellscript" if each.startswith("#!") else "application/node.eks.aws" for each in parts)
    body = "".join(f"--B\nContent-Type: {kind}\n\n{text}\n" for kind, text in zip(kinds, parts, strict=True))
    return f'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n{body}--B--\n'


def containerd(text):
    return CLUSTER + "  containerd:\n    config: |\n" + textwrap.indent(text, " " * 6)


def script(arguments):
    return f"#!/bin/bash\nset -ex\n/etc/eks/bootstrap.sh {arguments}\n"


NODEADM = {
    "alone": (CLUSTER, None),
    "merged": (mime(CLUSTER, HEADER + "  kubelet: {config: {maxPods: 17}, flags: [--node-labels=pool=a]}\n"), None),
    "packed": (mime(base64.b64encode(gzip.compress(CLUSTER.encode())).decode()), None),
    "a table of containerd": (containerd(RUNC + 'BinaryName = "/usr/sbin/runc"\n'), None),
    "the old script": (script("demo"), "error provisioner.bad_user_data ...only fails on an image with nodeadm"),
    "the old script too": (mime(CLUSTER, script("demo")), "error ...only fails on an image with nodeadm"),
    "no NodeConfig": ("#!/bin/sh\ntrue\n", "error provisioner.bad_user_data ...has no NodeConfig"),
    "no range": (CLUSTER.replace("    cidr: 172.20.0.0/16\n", ""), "error ...spec.cluster.cidr"),
    "an outpost without its id": (CLUSTER + "    enableOutpost: true\n", "error ...spec.cluster.id"),
    "an authority in the clear": (CLUSTER.replace("Q0FOQVJZ", "-----CANARY-----"), "error ...must be base64"),
    "another version": (CLUSTER.replace("v1alpha1", "v1"), "error ...apiVersion: node.eks.aws/v1alpha1"),
    "flags as a text": (CLUSTER + "  kubelet:\n    flags: --v=2\n", "error ...:10 ...a list of texts"),
    "a misspelt key": (CLUSTER + "  kublet: {}\n", "warning ...the key is `kubelet`"),
    "a removed flag": (CLUSTER + "  kubelet: {flags: [--container-runtime=remote]}\n", "error ...--container-runtime"),
    "a role as a label": (
        CLUSTER + "  kubelet: {flags: [--node-labels=node-role.kubernetes.io/a=b]}\n",
        "error ...node-role",
    ),
    "a bad value": (CLUSTER + "  kubelet: {config: {maxPods: many}}\n", "error ...maxPods"),
    "TOML that does not parse": (containerd("[plugins\n"), "error ...line 1 of spec.containerd.config"),
    "mirrors beside config_path": (
        containerd('[plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]\nendpoint = ["https://m"]\n'),
        "error ...config_path",
    ),
}
BOOTSTRAP = {
    "plain": (script("demo"), None),
    "with flags": (script("demo --use-max-pods false --kubelet-extra-args '--max-pods=17 --node-labels=a=b'"), None),
    "with variables": ("#!/bin/bash\nCA=Q0FOQVJZ\n/etc/eks/bootstrap.sh demo --b64-cluster-ca $CA\n", None),
    "no name": (script("--use-max-pods false"), "error ...the cluster's name"),
    "Docker": (script("demo --container-runtime dockerd"), "error ...must be containerd"),
    "an equals sign": (script("demo --use-max-pods=false"), "warning ...after a space"),
    "a removed flag": (script("demo --kubelet-extra-args --network-plugin=cni"), "error ...--network-plugin"),
    "another driver": (script("demo --kubelet-extra-args --cgroup-driver=cgroupfs"), "error cgroup.driver_mismatch"),
    "an absent file": (script("demo --containerd-config-file /etc/own.toml"), "error .../etc/own.toml"),
    "a NodeConfig": (mime(CLUSTER), "error ...has no nodeadm"),
}


@pytest.mark.parametrize(("user_data", "wanted"), NODEADM.values(), ids=list(NODEADM))
def test_nodeadm(tmp_path, user_data, wanted):
    assert_alarms(audit(stock_tree(tmp_path, "eks-al2023-image"), user_data=user_data), wanted)


@pytest.mark.parametrize(("user_data", "wanted"), BOOTSTRAP.values(), ids=list(BOOTSTRAP))
def test_the_bootstrap_script(tmp_path, user_data, wanted):
    assert_alarms(audit(stock_tree(tmp_path, "eks-al2-image"), user_data=user_data), wanted)


def test_the_drivers_are_those_that_the_node_config_gives(tmp_path):
    root, user_data = stock_tree(tmp_path, "eks-al2023-image"), containerd(RUNC + "SystemdCgroup = false\n")
    assert drivers(audit(root, user_data=CLUSTER)) == {"runtime": "systemd", "kubelet": "systemd"}
    result = audit(root, user_data=user_data, versions={"containerd": "1.7.27"})
    assert drivers(result) == {"runtime": "cgroupfs", "kubelet": "systemd"}


def test_tables_for_containerd_2_stop_an_image_with_1(tmp_path):
    user_data = containerd('[plugins."io.containerd.cri.v1.images"]\ndiscard_unpacked_layers = false\n')
    root = stock_tree(tmp_path, "eks-al2023-image")
    assert alarms(audit(root, user_data=user_data)) == []
    assert_alarms(audit(root, user_data=user_data, versions={"containerd": "1.7.27"}), "error ...for containerd 2")


@pytest.mark.parametrize(("name", "wanted"), [("site.yaml", "error ...site.yaml"), ("README", None)])
def test_files_in_the_image_are_merged_by_their_suffix(tmp_path, name, wanted):
    root = stock_tree(tmp_path, "eks-al2023-image", {f"/etc/eks/nodeadm.d/{name}": "kind: Other\n"})
    assert_alarms(audit(root, user_data=CLUSTER), wanted)
