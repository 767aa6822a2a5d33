import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import examine
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.image import from_os, from_root

from tests.support.ignition import as_bytes, config, merging, with_files
from tests.support.ignition_configs import data_url
from tests.support.trees import write_tree

TRANSLATES, TOO_OLD = "flatcar 3602.2.0", "flatcar 3033.2.0"
SERVICE = "[Service]\nExecStart=/bin/a\n"


def file(path, **more):
    return {"filesystem": "root", "path": path, "mode": 420, "contents": {"source": "data:,CANARY"}, **more}


def old(**parts):
    return config("2.3.0", **parts)


def run(value, os=TRANSLATES, **options):
    report, writes = examine("node.ign", as_bytes(value), from_os(os), **options)
    assert "CANARY" not in json.dumps(report.as_dict())
    return report, writes


def errors(value, os=TRANSLATES, **options):
    return [(each.id, each.subject) for each in run(value, os, **options)[0].findings if each.severity == "error"]


MOUNT = {"device": "/dev/vdb", "format": "ext4"}
REFUSED = {
    "$.storage.files[1]": old(storage={"files": [file("/a"), file("/a", append=True)]}),
    "$.storage.files[0].path": old(
        storage={"files": [file("/a/b")], "links": [{"filesystem": "root", "path": "/a", "target": "/c"}]}
    ),
    "$.networkd.units[0]": old(
        storage={"files": [file("/etc/systemd/network/a.network")]},
        networkd={"units": [{"name": "a.network", "contents": "[Match]\n"}]},
    ),
    "$.passwd.users[1]": old(passwd={"users": [{"name": "core"}, {"name": "core"}]}),
    "$.passwd.users[0].sshAuthorizedKeys[1]": old(
        passwd={"users": [{"name": "core", "sshAuthorizedKeys": ["CANARY", "CANARY"]}]}
    ),
    "$.systemd.units[0].dropins[1]": old(
        systemd={"units": [{"name": "a.service", "dropins": [{"name": "a.conf", "contents": "[Unit]\n"}] * 2}]}
    ),
    "$.storage.disks[0].partitions[0].size": old(
        storage={"disks": [{"device": "/dev/vdb", "partitions": [{"number": 1, "size": 2048}]}]}
    ),
    "$.storage.filesystems[0].mount.create": old(
        storage={"filesystems": [{"name": "data", "mount": {**MOUNT, "create": {"options": ["-q"]}}}]}
    ),
    "$.storage.filesystems[0].path": old(storage={"filesystems": [{"name": "data", "path": "/sysroot/data"}]}),
}


@pytest.mark.parametrize("place", REFUSED)
def test_what_the_translation_refuses_boots_on_a_flatcar_that_does_not_translate(place):
    assert errors(REFUSED[place]) == [("ignition.not_translatable", place)]
    assert errors(REFUSED[place], TOO_OLD) == []


def test_what_our_translation_refuses_and_flatcars_takes():
    units = [
        {"name": "kubeadm.service", "enabled": True, "contents": SERVICE + "[Install]\nWantedBy=multi-user.target\n"},
        {"name": "kubeadm.service", "contents": "", "dropins": [{"name": "a.conf", "contents": "[Unit]\n"}]},
        {"name": "kubeadm.service", "dropins": [{"name": "a.conf", "contents": "[Service]\n"}]},
    ]
    filesystems = [{"name": "oem", "mount": MOUNT}, {"name": "data", "mount": {**MOUNT, "device": "/dev/vdc"}}]
    files = [file("/grub.cfg", filesystem="oem"), file("/grub.cfg"), {"filesystem": "root", "path": "/empty"}]
    report, writes = run(
        old(
            systemd={"units": units},
            storage={"filesystems": filesystems, "files": files},
            networkd={"units": [{"name": "a.network", "contents": "[Match]\n"}]},
        )
    )
    assert (report.findings, report.unknown) == ([], [])
    assert {each.path: each.data[:9] for each in writes.files} == {
        "/usr/share/oem/grub.cfg": b"CANARY",
        "/grub.cfg": b"CANARY",
        "/empty": b"",
        "/etc/systemd/network/a.network": b"[Match]\n",
        "/etc/systemd/system/kubeadm.service": b"[Service]",
        "/etc/systemd/system/kubeadm.service.d/a.conf": b"[Service]",
    }


def test_translated_configs_merge_by_path():
    parent = merging(data_url(with_files({"path": "/a", "contents": {"source": "data:,child"}})), version="2.3.0")
    parent["storage"] = {"files": [file("/a")]}
    assert [(each.path, each.data) for each in run(parent)[1].files] == [("/a", b"child")]


def test_oem_urls_in_spec_3_are_flatcars_and_are_read_from_the_root(tmp_path):
    pointer = merging("oem:///base.ign")
    assert errors(pointer, "fcos 39") == [("ignition.invalid_url", "$.ignition.config.merge[0].source")]
    report, _ = run(pointer)
    assert (report.findings, [each.check for each in report.unknown]) == ([], ["ignition.source"])
    child = json.dumps(with_files({"path": "relative"}))
    root = DiskFiles(str(write_tree(tmp_path, {"/oem/base.ign": child})))
    assert errors(pointer, root=root) == [("ignition.invalid_path", "$.storage.files[0].path")]


def test_a_root_is_flatcar_also_when_its_binary_tells_the_specs(tmp_path):
    tree = {"/etc/os-release": "ID=flatcar\nVERSION_ID=4230.2.0\n", "/usr/bin/ignition": "x/config/v3_4/types"}
    image = from_root(DiskFiles(str(write_tree(tmp_path, tree))))
    assert image.translates
    assert (2, 3) in image.reads
