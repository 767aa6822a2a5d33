import json

import pytest

from tests.support.modules import LocalTransport, audit
from tests.support.nodes import containerd_node
from tests.support.user_data import image, joining

LIST = "/etc/cloud/cloud.cfg.d/90-site.cfg"
STATE = {"/var/lib/cloud/instances/i-1/boot-finished": ""}


def kernel(arguments):
    return {"/boot/grub/grub.cfg": f"menuentry a {{\n linux /vmlinuz ro {arguments}\n}}\n"}


def found(root, **options):
    return [(each["id"], each["severity"], each["path"]) for each in audit(root, **options)["findings"]]


LEFTOVERS = [
    ("boot.user_data_ignored", {"/etc/cloud/cloud-init.disabled": ""}),
    ("boot.user_data_ignored", kernel("cloud-init=disabled")),
    ("boot.datasource_pinned", kernel(r"ds=nocloud-net\;s=http://192.0.2.1/CANARY")),
    ("boot.datasource_pinned", {**kernel("autoinstall ds=nocloud"), LIST: "datasource_list: [NoCloud]\n"}),
    ("boot.datasource_pinned", {**kernel("ci.ds=Ec2"), LIST: "datasource_list:\n  - Azure\n"}),
    ("boot.datasource_pinned", {"/etc/cloud/cloud.cfg.d/99-installer.cfg": "a: CANARY\ndatasource_list:\n- None\n"}),
    ("host.baked_ssh_host_keys", {"/etc/ssh/ssh_host_ed25519_key": "CANARY"}),
]


@pytest.mark.parametrize(("name", "files"), LEFTOVERS)
def test_a_leftover_is_a_warning_in_an_image_and_nothing_on_a_node(tmp_path, name, files):
    root, transport = image(tmp_path, files), LocalTransport()
    assert found(root, purpose="image", transport=transport) == [(name, "warning", next(iter(files)))]
    assert transport.calls == ["_collect"]
    assert "CANARY" not in json.dumps(audit(root, purpose="image"))
    assert found(root) == []


@pytest.mark.parametrize(
    "files",
    [
        {},
        kernel("ds=azure"),
        {**kernel("ds=nocloud"), LIST: "datasource_list: [ NoCloud, None ]\n"},
        {"/etc/cloud/cloud.cfg": "datasource_list: [None]\n", LIST: "datasource_list: [Ec2, None] # ours\n"},
        {"/etc/ssh/ssh_host_rsa_key.pub": "a", "/etc/ssh/ssh_host_rsa_key": ""},
        {"/var/lib/cloud/instances/.keep": ""},
    ],
)
def test_a_clean_image_is_quiet(tmp_path, files):
    assert found(image(tmp_path, files), purpose="image") == []


def test_an_image_without_cloud_init_is_quiet(tmp_path):
    assert found(containerd_node(tmp_path, {**STATE, **kernel("ds=nocloud")}, joined=False), purpose="image") == []


@pytest.mark.parametrize(("setting", "who"), [("false", "the same instance id"), ("True", "every clone")])
def test_the_builders_instance_folder(tmp_path, setting, who):
    root = image(tmp_path, {**STATE, LIST: f"manual_cache_clean: {setting}\n"})
    (finding,) = audit(root, purpose="image")["findings"]
    assert (finding["id"], who in finding["message"]) == ("boot.leftover_instance", True)


@pytest.mark.parametrize(("machine_id", "severity"), [("a" * 32, "info"), ("", "warning")])
def test_a_running_builder_gets_only_advice_until_it_has_cleaned_up(tmp_path, machine_id, severity):
    files = {**STATE, **LEFTOVERS[0][1], **LEFTOVERS[2][1], **LEFTOVERS[-1][1], "/etc/machine-id": machine_id}
    findings = found(image(tmp_path, files), purpose="image", transport=LocalTransport({"booted": True}))
    ours = {"boot.leftover_instance", *(name for name, _ in LEFTOVERS)}
    assert {name: level for name, level, _ in findings if name in ours} == dict.fromkeys(ours, severity)


def test_user_data_that_would_not_be_asked_for(tmp_path):
    root = image(tmp_path, kernel("ds=nocloud"))
    assert [name for name, _, _ in found(root, user_data=joining())] == ["boot.datasource_pinned"]
