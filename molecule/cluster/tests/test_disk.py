"""What kubeadm really writes raises no alarm, and a fault in it is named."""

import pytest

FAMILIES = ("reference", "cni", "registry", "cluster", "identity", "static_pod", "certificate")
MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"


def alarms(result):
    grave = (each for each in result["findings"] if each["severity"] != "info")
    return [(each["id"], each["path"]) for each in grave if each["id"].partition(".")[0] in FAMILIES]


@pytest.mark.parametrize("name", ["control", "worker"])
def test_a_healthy_node_is_quiet(audit, name):
    result = audit(name)
    assert alarms(result) == []
    assert [each for each in result["unknown"] if each["check"].partition(".")[0] in FAMILIES] == []


def test_faults_in_a_copy_of_the_control_plane_s_disk(lab, audit):
    node = lab["control"]
    node.run("""
        mkdir /run/copy && mount --rbind --make-rprivate / /run/copy
        cp -a /etc /run/etc && mount --bind /run/etc /run/copy/etc
        echo renamed > /run/etc/hostname
        rm /run/etc/kubernetes/pki/apiserver.key
        sed -i 's/^spec:/ spec:/' /run/etc/kubernetes/manifests/etcd.yaml
    """)
    try:
        assert sorted(alarms(audit("control", root="/run/copy"))) == [
            ("identity.wrong_name", "/var/lib/kubelet/pki/kubelet-client-current.pem"),
            ("reference.missing", MANIFEST),
            ("static_pod.broken_manifest", "/etc/kubernetes/manifests/etcd.yaml"),
        ]
    finally:
        node.run("umount --lazy /run/copy && rmdir /run/copy && rm -r /run/etc")
