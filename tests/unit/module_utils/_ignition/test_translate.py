import gzip
import hashlib
import json
import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import examine
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.redact import redacted_diff
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.specs import SPECS, Spec
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.translate import translate

from tests.support.ignition import as_bytes, config, merging, problems, with_files
from tests.support.ignition_configs import data_url, valid_config

FILE = {"filesystem": "root", "path": "/a", "mode": 0o644}


def translated(value, minor=2, **mount_points):
    return json.loads(translate("node.ign", as_bytes(value), Spec(3, minor), mount_points).data)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"overwrite": True, "contents": {"source": "data:,"}}),
        (
            {"overwrite": False, "contents": {"source": "data:,a"}},
            {"overwrite": False, "contents": {"source": "data:,a"}},
        ),
        ({"append": True, "contents": {"source": "data:,a", "verification": {}}}, {"append": [{"source": "data:,a"}]}),
        ({"path": "//a/", "append": False, "user": {}}, {"overwrite": True, "contents": {"source": "data:,"}}),
    ],
)
def test_files_keep_their_meaning(old, new):
    assert translated(with_files({**FILE, **old}, version="2.2.0")) == with_files({"path": "/a", "mode": 0o644, **new})


def test_a_file_without_a_mode_does_not_become_readable():
    result = translate("a", as_bytes(with_files({"filesystem": "root", "path": "/key"}, version="2.2.0")), Spec(3, 0))
    assert json.loads(result.data)["storage"]["files"][0]["mode"] == 0
    assert "$.storage.files[0]: spec 2 read the missing mode as 0000" in result.notes[0]


def test_units_and_users():
    units = [{"name": "a.service", "enable": True, "enabled": False}, {"name": "b.service", "enable": False}]
    users = [{"name": "a", "passwordHash": "", "sshAuthorizedKeys": ["k", "k"], "create": {"uid": 0, "groups": ["g"]}}]
    assert translated(config("2.1.0", systemd={"units": units}, passwd={"users": users}, networkd={})) == config(
        systemd={"units": [{"name": "a.service", "enabled": False}, {"name": "b.service"}]},
        passwd={"users": [{"name": "a", "passwordHash": "", "sshAuthorizedKeys": ["k"], "uid": 0, "groups": ["g"]}]},
    )


def test_filesystems_get_their_mount_points_and_a_reformatted_root_is_kept():
    storage = {
        "filesystems": [
            {"name": "root", "mount": {"device": "/dev/a", "format": "xfs", "create": {"force": True}}},
            {"name": "data", "mount": {"device": "/dev/b", "format": "ext4"}},
            {"name": "oem", "path": "/sysroot/oem"},
        ],
        "links": [{"filesystem": "data", "path": "/a", "target": "/b", "hard": True}],
    }
    assert translated(config("2.2.0", storage=storage), data="/var/data/")["storage"] == {
        "filesystems": [
            {"device": "/dev/a", "format": "xfs", "wipeFilesystem": True},
            {"device": "/dev/b", "format": "ext4", "path": "/var/data"},
        ],
        "links": [{"path": "/var/data/a", "target": "/var/data/b", "hard": True}],
    }


@pytest.mark.parametrize("minor", [0, 1, 6])
def test_an_embedded_child_gets_a_new_hash(minor):
    child = as_bytes(with_files({"path": "/a"}))
    verification = {"hash": "sha256-" + hashlib.sha256(child).hexdigest()}
    result = translated(
        merging({"source": data_url(gzip.compress(child)), "compression": "gzip", "verification": verification}), minor
    )
    assert result["ignition"]["config"]["merge"][0]["verification"] != verification
    assert problems(result, "2.0.0" if minor == 0 else "2.26.0") == []


def test_a_remote_child_keeps_its_hash_and_is_noted():
    reference = {"source": "http://u:CANARY@h/a", "verification": {"hash": "sha512-" + "0" * 128}}
    result = translate("a", as_bytes(merging(reference, version="2.2.0")), Spec(3, 2))
    assert json.loads(result.data) == merging(reference)
    assert "http://h/a is not translated" in result.notes[0]


def partition(**settings):
    return {"disks": [{"device": "/dev/a", "partitions": [{"number": 1, **settings}]}]}


@pytest.mark.parametrize(
    ("value", "minor", "path"),
    [
        (config("2.2.0", networkd={"units": [{"name": "a.network", "contents": "#CANARY"}]}), 2, "$.networkd"),
        (with_files({**FILE, "filesystem": "data"}, version="2.2.0"), 2, "$.storage.files[0].filesystem"),
        (with_files(FILE, FILE, version="2.2.0"), 2, "$.storage.files[1]"),
        (with_files({**FILE, "path": "/b/../a"}, version="2.2.0"), 2, "$.storage.files[0].path"),
        (
            with_files({**FILE, "contents": {"source": "oem:///a"}}, version="2.2.0"),
            2,
            "$.storage.files[0].contents.source",
        ),
        (config("2.2.0", storage=partition(size=2048)), 2, "$.storage.disks[0].partitions[0].size"),
        (config("2.4.0", {"proxy": {"httpProxy": "http://u:CANARY@h"}}), 0, "$.ignition.proxy"),
        (config("3.0.0", {"config": {"append": [{"source": "http://h"}]}}), 2, "$.ignition.config.append"),
        (config("3.3.0", kernelArguments={"shouldExist": ["CANARY"]}), 2, "$.kernelArguments"),
        (config(passwd={"users": [{"name": "a", "shouldExist": False}]}), 1, "$.passwd.users[0].shouldExist"),
        (config(comment="CANARY"), 3, "$.comment"),
        (with_files({"path": "/a", "mode": 0o4755}, version="3.6.0"), 5, "$.storage.files[0].mode"),
        (with_files({"path": "/a", "mode": 0o4755}, version="3.2.0"), 6, "$.storage.files[0].mode"),
        (merging(data_url(config("3.3.0", kernelArguments={"shouldExist": ["a"]}))), 2, "source > $.kernelArguments"),
        (
            merging({"source": data_url(config()), "verification": {"hash": "sha256-" + "0" * 64}}),
            3,
            "verification.hash",
        ),
        (merging(data_url(b"CANARY")), 3, "merge[0].source > $"),
        (
            merging(*(data_url(with_files({**FILE, "mode": n}, version="2.2.0")) for n in (0, 256)), version="2.2.0"),
            2,
            "append[1].source > $.storage.files[0].path",
        ),
        (b'{"ignition": {"version": "3.0.0"}, "passwd": {}, "passwd": {}}', 2, "$.passwd"),
        (b'{"ignition": {"version": "3.0.0"}, "passwd": {"users": [{"name": "\xe9"}]}}', 2, "$"),
    ],
)
def test_what_would_be_lost_is_refused_by_path(value, minor, path):
    with pytest.raises(Refusal) as refusal:
        translated(value, minor)
    assert path + ": " in str(refusal.value)
    assert "CANARY" not in str(refusal.value)


def effects(data):
    report, writes = examine("a", data, None)
    assert not report.rejections
    files = sorted((file.path, file.data, file.mode, file.append) for file in writes.files)
    return files, sorted((k.path, k.target) for k in writes.links), sorted((u.name, u.enabled) for u in writes.units)


@pytest.mark.parametrize("seed", range(120))
def test_a_translation_writes_the_same_is_stable_and_shows_no_secret(seed):
    rng = random.Random(seed)
    source = SPECS[seed % len(SPECS)]
    target = rng.choice([spec for spec in SPECS if spec >= max(source, (3, 0))])
    old = as_bytes(valid_config(rng, source))
    new = translate("a", old, target).data
    assert effects(new) == effects(old)
    assert translate("a", new, target).data == new
    if source.major == 3:
        assert effects(translate("a", new, source).data) == effects(old)
    diff = json.dumps(redacted_diff(old, new))
    assert "CANARY" not in diff
    assert "base64" not in diff


def test_a_diff_marks_a_hidden_change_and_hides_a_foreign_file():
    old, new = (as_bytes(config(passwd={"users": [{"name": "core", "passwordHash": text}]})) for text in "ab")
    assert '"passwordHash": "<hidden> (changed)"' in redacted_diff(old, new)["after"]
    assert "CANARY" not in redacted_diff(b'{"name": "CANARY"}', new)["before"]


KUBEADM = {"name": "kubeadm.service", "enabled": True, "contents": "[Install]\nWantedBy=multi-user.target\n"}
DROPINS = [{"name": f"{n}.conf", "contents": "[Unit]\nAfter=containerd.service\n"} for n in range(2)]


def with_units(*units):
    return config("2.3.0", systemd={"units": list(units)})


def test_cluster_api_lists_its_unit_again_for_a_dropin():
    again = [{"name": "kubeadm.service", "enable": True, "dropins": [dropin]} for dropin in DROPINS]
    other = {"name": "other.service", "mask": True}
    units = translated(with_units(KUBEADM, other, *again))["systemd"]["units"]
    assert units == [{**KUBEADM, "dropins": DROPINS}, other]


@pytest.mark.parametrize("again", [{"enabled": False}, {"contents": "[Unit]\n"}, {"mask": True}, {"dropins": DROPINS}])
def test_entries_of_one_unit_that_disagree_are_refused(again):
    with pytest.raises(Refusal, match=r"\$\.systemd\.units\[1\]"):
        translated(with_units({**KUBEADM, "dropins": DROPINS}, {"name": "kubeadm.service", **again}))
