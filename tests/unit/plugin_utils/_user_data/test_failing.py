"""User data at which cloud-init or kubeadm stops.

The first_boot scenario and a differential test ask the real ones.
"""

import json

import pytest

from tests.support.modules import audit, ids
from tests.support.user_data import JOIN_FILE, cloud_config, image, join_config, joining

STOPS, REFUSED = ["boot.write_files_stops"], ["boot.kubeadm_config_refused"]
DEPLOY = {"/etc/passwd": "root:x:0:0::/root:/bin/sh\ndeploy:x:900:900::/:/bin/sh\n", "/etc/group": "deploy:x:900:\n"}
USERS = {"users": [{"name": "deploy"}]}
CLOUD_CFG = "/etc/cloud/cloud.cfg"


def owned(owner="deploy:deploy", **more):
    return {"path": "/etc/site.conf", "content": "CANARY", "owner": owner, **more}


@pytest.mark.parametrize(
    ("entry", "keys", "files", "cause"),
    [
        (owned(), USERS, {}, "the user deploy does not exist yet"),
        (owned("root:docker"), {}, {}, "the group docker does not exist in the image"),
        (owned("1000:1000"), {}, {}, "`owner` takes names"),
        (owned(1000), {}, {}, "`owner` is not text"),
        (owned("root:root"), {}, {}, None),
        (owned(), USERS, DEPLOY, None),
        (owned(), {}, {"/usr/lib/sysusers.d/site.conf": "u deploy -\n"}, None),
        (owned(), {"bootcmd": ["useradd deploy"]}, {}, None),
        (owned(defer=True), USERS, {}, None),
        (owned(), USERS, {CLOUD_CFG: "cloud_init_modules:\n - users-groups\n - write-files\n"}, None),
        (owned(), USERS, {CLOUD_CFG: "cloud_init_modules:\n - write-files\n# a\n - users-groups\n"}, "exist yet"),
        (owned(defer=True), {}, {CLOUD_CFG: "system_info:\n  default_user:\n    name: deploy\n"}, None),
        (owned(defer=True), {"packages": ["site"]}, {}, None),
    ],
)
def test_an_owner_must_exist_when_its_file_is_written(tmp_path, entry, keys, files, cause):
    result = audit(image(tmp_path, files), user_data=joining(entry, **keys))
    assert ids(result) == (STOPS if cause else [])
    if cause:
        (finding,) = result["findings"]
        assert (finding["severity"], finding["line"]) == ("error", 3)
        assert cause in finding["message"]
        assert JOIN_FILE in finding["message"]
    assert "CANARY" not in json.dumps(result)


def test_a_bad_owner_that_loses_no_file_is_a_warning(tmp_path):
    (finding,) = audit(image(tmp_path), user_data=joining(owned(defer=True)))["findings"]
    assert (finding["id"], finding["severity"]) == (STOPS[0], "warning")


@pytest.mark.parametrize(("release", "expected"), [("24.2", STOPS), ("24.3", []), (None, [])])
def test_null_content_stops_an_older_cloud_init(tmp_path, release, expected):
    root = image(tmp_path, cloud_init=release)
    result = audit(root, user_data=joining({"path": "/etc/flag", "content": None}))
    assert ids(result) == expected
    assert any("null `content`" in each["reason"] for each in result["unknown"]) == (release is None)
    assert ids(audit(root, user_data=joining({"path": "/etc/flag"}))) == []


def arguments(given):
    return {"nodeRegistration": {"kubeletExtraArgs": given}}


@pytest.mark.parametrize(
    ("kubelet", "config", "cause"),
    [
        ("1.34.3", join_config(**arguments([{"name": "v", "value": "2"}])), None),
        ("1.34.3", join_config("v1beta3", **arguments({"v": "2"})), None),
        ("1.34.3", join_config(unknownKey=1), None),
        (
            "1.34.3",
            join_config(**arguments({"v": "2"})),
            ":9: in v1beta4, nodeRegistration.kubeletExtraArgs must be a",
        ),
        ("1.34.3", join_config("v1beta3", **arguments({"max-pods": 50})), "max-pods must be text"),
        ("1.34.3", join_config("v1beta2"), ":1: release 1.34.3 takes kubeadm.k8s.io/v1beta3 or v1beta4"),
        ("1.30.4", join_config(), "and not kubeadm.k8s.io/v1beta4"),
        ("1.26.1", join_config("v1beta2"), None),
        ("1.34.3", join_config(discovery={}), "a join needs discovery"),
        ("1.34.3", join_config().replace("Join", "Init"), "finds no JoinConfiguration"),
        ("1.34.3", join_config() + "---\nmaxPods: 1\n", ":9: each document needs"),
        ("1.34.3", join_config() + "---\n" + join_config(), "two documents of one kind"),
        ("1.34.3", join_config() + " a: [CANARY\n", "not valid YAML"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_kubeadm_refuses(tmp_path, kubelet, config, cause):
    result = audit(image(tmp_path, kubelet=kubelet), user_data=joining(config=config))
    assert ids(result) == (REFUSED if cause else [])
    if cause:
        assert cause in result["findings"][0]["message"]
        assert result["findings"][0]["remedy"].startswith("Change user_data:3.")
    assert "canary" not in json.dumps(result).lower()


def test_the_upgrade_preview_finds_a_version_that_will_go(tmp_path):
    data = joining(config=join_config("v1beta3"))
    assert REFUSED[0] in ids(audit(image(tmp_path), user_data=data, versions={"kubelet": "1.37"}))


def test_a_value_that_only_the_boot_knows_has_any_shape(tmp_path):
    config = join_config(controlPlane={"localAPIEndpoint": {"bindPort": "PORT"}})
    data = "## template: jinja\n" + joining(config=config).replace("PORT", "{{port}}")
    assert audit(image(tmp_path), user_data=data)["findings"] == []


def test_a_stop_leaves_the_deferred_files_alone(tmp_path):
    late = {"path": "/etc/containerd/config.toml", "content": "[", "defer": True}
    found = ids(audit(image(tmp_path), user_data=cloud_config(write_files=[owned(), late])))
    assert {*STOPS, "containerd.broken_config"} <= set(found)
