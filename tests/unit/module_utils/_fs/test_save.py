import os
import stat

from ansible_collections.nodeready.k8s.plugins.module_utils._apply.atomic import save


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_link_and_its_targets_mode_survive(tmp_path):
    (tmp_path / "real").touch(0o640)
    (tmp_path / "link").symlink_to("real")
    save(str(tmp_path / "link"), b"new")
    assert ((tmp_path / "real").read_bytes(), mode_of(tmp_path / "real")) == (b"new", 0o640)
    assert (tmp_path / "link").is_symlink() and sorted(os.listdir(tmp_path)) == ["link", "real"]
    save(str(tmp_path / "link"), b"secret", 0o600)
    assert mode_of(tmp_path / "real") == 0o600


def test_a_new_file_follows_the_umask(tmp_path):
    usual = os.umask(0o027)
    try:
        save(str(tmp_path / "new/file"), b"")
    finally:
        os.umask(usual)
    assert mode_of(tmp_path / "new/file") == 0o640
