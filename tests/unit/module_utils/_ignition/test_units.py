from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import examine
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.limits import MAX_UNIT_FILES

from tests.support.ignition import as_bytes, checked, config, merging, problems, with_files
from tests.support.ignition_configs import data_url
from tests.support.trees import write_tree

SERVICE = "[Service]\nExecStart=/bin/a --token CANARY\n"
INSTALL = "[Install]\nWantedBy=multi-user.target\n"
DROPIN = "$.systemd.units[0].dropins[0].contents"


def units(*entries):
    return config(systemd={"units": list(entries)})


def dropin(name, contents):
    return {"name": name, "dropins": [{"name": "10-a.conf", "contents": contents}]}


def test_a_directive_in_the_wrong_section_has_both_lines():
    (finding,) = checked(units(dropin("a.service", "[Service]\nAfter=b.service\n"))).findings
    assert (finding.id, finding.subject, finding.line) == ("unit.wrong_section", DROPIN, 12)
    assert "/etc/systemd/system/a.service.d/10-a.conf:2: " in finding.message


def test_a_unit_written_as_a_file_is_checked_too():
    contents = {"source": data_url(b"[Service]\nExecstart=/bin/a CANARY\n")}
    report = checked(
        with_files(
            {"path": "/etc/systemd/system/a.service", "contents": contents},
            {"path": "/a.service", "contents": contents},
        )
    )
    assert [finding.id for finding in report.findings] == ["unit.misspelt_key"]


def test_a_childs_dropin_adds_a_second_command():
    parent = merging(data_url(units(dropin("a.service", SERVICE))))
    parent["systemd"] = {"units": [{"name": "a.service", "contents": SERVICE}]}
    assert problems(parent) == [("unit_refused", "error", "$.ignition.config.merge[0].source > " + DROPIN)]


def test_a_command_that_systemd_cannot_parse():
    assert (
        problems(units({"name": "a.service", "contents": "[Service]\nExecStart=bin/CANARY\n"}))[0][0] == "unit_refused"
    )


def test_dropins_are_laid_over_the_image(tmp_path):
    image = {
        "/usr/lib/systemd/system/multi-user.target": "[Unit]\nWants=containerd.service\n",
        "/usr/lib/systemd/system/containerd.service": SERVICE,
    }
    root = DiskFiles(str(write_tree(tmp_path, image)))
    assert problems(units(dropin("containerd.service", SERVICE))) == []
    assert problems(units(dropin("containerd.service", SERVICE)), root=root) == [("unit_refused", "error", DROPIN)]
    assert problems(units(dropin("containerd.service", "[Service]\nExecStart=\n" + SERVICE)), root=root) == []
    late = {"name": "late.service", "enabled": True}
    late["contents"] = "[Unit]\nAfter=multi-user.target\nBefore=containerd.service\n" + SERVICE + INSTALL
    assert problems(units(late), root=root) == [("ordering_cycle", "error", "$.systemd.units[0].contents")]
    assert problems(units({**late, "enabled": False}), root=root) == []


def test_a_cycle_among_the_configs_own_units():
    entries = [
        {"name": f"{name}.service", "enabled": True, "contents": f"[Unit]\nAfter={other}.service\n{SERVICE}{INSTALL}"}
        for name, other in ("ab", "ba")
    ]
    assert [found[0] for found in problems(units(*entries))] == ["ordering_cycle"]


def test_too_many_units_are_unknown():
    report = checked(units(*({"name": f"{n}.service", "contents": SERVICE} for n in range(MAX_UNIT_FILES + 1))))
    assert [unknown.check for unknown in report.unknown] == ["ignition.units"]


def test_too_many_unknown_directives_are_unknown():
    contents = SERVICE + "".join(f"Key{n}=1\n" for n in range(1001))
    assert "1000 unknown directives" in checked(units({"name": "a.service", "contents": contents})).unknown[0].reason


def test_a_unit_that_the_config_disables_is_not_enabled_by_the_images_preset(tmp_path):
    image = {
        "/usr/lib/systemd/system/multi-user.target": "[Unit]\n",
        "/usr/lib/systemd/system/a.service": SERVICE + INSTALL,
        "/usr/lib/systemd/system-preset/90-os.preset": "enable a.service\n",
    }
    root = DiskFiles(str(write_tree(tmp_path, image)))
    late = {"name": "late.service", "enabled": True}
    late["contents"] = "[Unit]\nAfter=multi-user.target\nBefore=a.service\n" + SERVICE + INSTALL
    assert [found[0] for found in problems(units(late), root=root)] == ["ordering_cycle"]
    disabling = units(late, {"name": "a.service", "enabled": False})
    assert problems(disabling, root=root) == []
    preset = examine("node.ign", as_bytes(disabling), None)[1].files[-1]
    assert (preset.path, preset.data) == ("/etc/systemd/system-preset/20-ignition.preset", b"disable a.service\n")


LATE = "[Unit]\nAfter=multi-user.target\nBefore=a.service\n" + SERVICE + INSTALL
WANTS = "/etc/systemd/system/multi-user.target.wants/"


def image_with_a_service(tmp_path, files=None):
    image = {"/usr/lib/systemd/system/multi-user.target": "[Unit]\n", "/usr/lib/systemd/system/a.service": SERVICE}
    return DiskFiles(str(write_tree(tmp_path, {**image, **(files or {})})))


def test_disabling_removes_the_images_link_from_ignition_2_14(tmp_path):
    root = image_with_a_service(tmp_path, {WANTS + "a.service": {"link": "/usr/lib/systemd/system/a.service"}})
    disabling = units(
        {"name": "late.service", "enabled": True, "contents": LATE}, {"name": "a.service", "enabled": False}
    )
    assert problems(disabling, "2.14.0", root=root) == []
    assert [found[0] for found in problems(disabling, "2.13.0", root=root)] == ["ordering_cycle"]


def test_storage_links_enable_and_mask_units(tmp_path):
    root = image_with_a_service(tmp_path)
    late = units({"name": "late.service", "enabled": True, "contents": LATE})
    assert problems(late, root=root) == []
    late["storage"] = {"links": [{"path": WANTS + "a.service", "target": "/usr/lib/systemd/system/a.service"}]}
    assert [found[0] for found in problems(late, root=root)] == ["ordering_cycle"]
    late["storage"]["links"].append({"path": "/etc/systemd/system/a.service", "target": "/dev/null"})
    assert problems(late, root=root) == []
