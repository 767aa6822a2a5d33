import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import check
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.image import from_os, from_release, from_root

from tests.support.ignition import as_bytes, config, problems, with_files
from tests.support.trees import write_tree

TEXT = {"source": "data:,a"}


@pytest.mark.parametrize(
    ("system", "version", "severity"),
    [
        ("fcos 31.20200210.3.0", "2.1.0", "error"),
        ("fcos 31.20200210.3.0", "3.0.0", None),
        ("fcos 31.20200210.3.0", "3.1.0", "error"),
        ("fcos 37.20230303.3.0", "3.4.0", "warning"),
        ("Fedora CoreOS 39", "3.4.0", None),
        ("fcos-39", "3.5.0", "error"),
        ("rhcos 4.5", "2.2.0", None),
        ("rhcos 4.5", "3.0.0", "error"),
        ("rhcos 4.6", "2.2.0", "error"),
        ("rhcos 4.10", "3.2.0", None),
        ("rhcos 4.10", "3.4.0", "warning"),
        ("rhcos 414.92.202310170514-0", "3.4.0", None),
        ("scos 4.19", "3.5.0", None),
        ("flatcar 3033.2.0", "3.0.0", "error"),
        ("flatcar 3510.2.1", "2.3.0", None),
        ("flatcar 3510.2.1", "3.4.0", "error"),
        ("flatcar 3602.2.0", "3.4.0", None),
    ],
)
def test_which_specs_an_os_release_reads(system, version, severity):
    report = check("a", as_bytes(config(version)), from_os(system))
    assert [finding.severity for finding in report.findings] == ([severity] if severity else [])
    assert bool(report.unknown) == (severity == "warning")


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (from_os, "ubuntu 22.04"),
        (from_os, "fcos"),
        (from_os, "rhcos 9.6"),
        (from_release, "3.2.0"),
        (from_release, "x"),
    ],
)
def test_an_image_that_makes_no_sense_is_refused(read, text):
    with pytest.raises(NodereadyError):
        read(text)


@pytest.mark.parametrize(
    ("files", "newest"),
    [
        ({"/var/lib/dpkg/status": "Package: ignition\nStatus: install ok installed\nVersion: 2.14.0+ds1-1\n"}, (3, 3)),
        (
            {"/usr/lib/dracut/modules.d/30ignition/ignition": "/config/v3_4/types /config/v3_5_experimental/types"},
            (3, 4),
        ),
        ({"/usr/lib/os-release": "ID=flatcar\nVERSION_ID=3033.2.0\n"}, (2, 3)),
        ({"/etc/os-release": 'ID=fedora\nVARIANT_ID=coreos\nVERSION="39.20240128.3.0 (CoreOS)"\n'}, (3, 4)),
        ({"/etc/os-release": 'ID="rhcos"\nVERSION_ID="4.12"\n'}, (3, 2)),
    ],
)
def test_a_root_tells_its_ignition(tmp_path, files, newest):
    assert max(from_root(DiskFiles(str(write_tree(tmp_path, files)))).reads) == newest


def test_an_unknown_image_is_not_healthy(tmp_path):
    report = check("a", as_bytes(config()), from_root(DiskFiles(str(tmp_path))))
    assert [unknown.check for unknown in report.unknown] == ["ignition.version"]


@pytest.fixture
def root(tmp_path):
    files = {"/etc/hosts": "", "/etc/localtime": {"link": "../usr/UTC"}, "/var/opt/a": "", "/opt": {"link": "/var/opt"}}
    return DiskFiles(str(write_tree(tmp_path, files)))


@pytest.mark.parametrize(
    ("storage", "blocked"),
    [
        ({"files": [{"path": "/etc/hosts", "contents": TEXT}]}, True),
        ({"files": [{"path": "/opt/a", "contents": TEXT}]}, True),
        ({"files": [{"path": "/etc/localtime", "append": [TEXT]}]}, True),
        ({"directories": [{"path": "/opt"}]}, True),
        ({"links": [{"path": "/etc/localtime", "target": "/usr/CET"}]}, True),
        ({"files": [{"path": "/etc/hosts", "contents": TEXT, "overwrite": True}]}, False),
        ({"files": [{"path": "/etc/hosts", "append": [TEXT]}, {"path": "/etc/new", "contents": TEXT}]}, False),
        ({"directories": [{"path": "/etc"}], "links": [{"path": "/etc/localtime", "target": "../usr/UTC"}]}, False),
        (
            {"directories": [{"path": "/etc", "overwrite": True}], "files": [{"path": "/etc/hosts", "contents": TEXT}]},
            False,
        ),
        (
            {
                "filesystems": [{"device": "/dev/a", "format": "xfs", "path": "/var"}],
                "files": [{"path": "/opt/a", "contents": TEXT}],
            },
            False,
        ),
    ],
)
def test_a_path_that_the_image_has(root, storage, blocked):
    assert [found[0] for found in problems(config(storage=storage), root=root)] == ["path_exists"] * blocked


def test_spec_2_overwrites_unless_told_not_to(root):
    file = {"filesystem": "root", "path": "/etc/hosts", "contents": TEXT}
    assert problems(with_files(file, version="2.2.0"), "0.35.0", root=root) == []
    assert (
        problems(with_files({**file, "overwrite": False}, version="2.2.0"), "0.35.0", root=root)[0][0] == "path_exists"
    )


def test_two_paths_that_are_one_in_the_image(root):
    assert problems(with_files({"path": "/opt/b"}, {"path": "/var/opt/b"}), root=root)[0][0] == "duplicate"
