import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import check
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.image import from_root

from tests.support.ignition import config, merging, with_files
from tests.support.modules import audit, ids
from tests.support.nodes import containerd_node

FCOS = {"/etc/os-release": "ID=fedora\nVARIANT_ID=coreos\nOSTREE_VERSION=36.20220820.3.0\n"}
MISPLACED = {"name": "a.service", "dropins": [{"name": "a.conf", "contents": "[Service]\nAfter=b.service\n"}]}
FAULTS = {
    "ignition.unsupported_version": config("3.5.0"),
    "ignition.path_exists": with_files({"path": "/etc/passwd", "contents": {"source": "data:,CANARY"}}),
    "ignition.no_timeout": merging("https://a.example/?CANARY"),
    "unit.wrong_section": config(systemd={"units": [MISPLACED]}),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_audit_says_all_that_ignition_check_says(tmp_path, name):
    root, text = containerd_node(tmp_path, FCOS, joined=False), json.dumps(FAULTS[name])
    disk = DiskFiles(str(root))
    alone = check("user_data", text.encode(), from_root(disk), root=disk).as_dict()
    result = audit(root, user_data=text)
    assert name in ids(alone, "info")
    for key, field in (("findings", "message"), ("unknown", "reason")):
        assert {each[field] for each in alone[key]} <= {
            each[field].removesuffix(" in ignition_check") for each in result[key]
        }
    assert "CANARY" not in json.dumps(result)


def test_a_good_config_is_quiet_and_an_image_that_hides_its_ignition_is_unknown(tmp_path):
    result = audit(containerd_node(tmp_path / "a", FCOS, joined=False), user_data=config())
    assert (result["findings"], result["unknown"]) == ([], [])
    result = audit(containerd_node(tmp_path / "b", joined=False), user_data=config())
    assert [each["check"] for each in result["unknown"]] == ["ignition.version"]


def test_disabling_the_runtime_is_seen(tmp_path):
    data = config(systemd={"units": [{"name": "containerd.service", "enabled": False}]})
    assert ids(audit(containerd_node(tmp_path, FCOS), user_data=data)) == ["boot.not_enabled"]
