"""No old contents stay on a disk that may become an image, and a rollback still works."""

import base64
import contextlib
import json
import os
import re
import shutil
import time
import zlib

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply import atomic, held
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles

from tests.support.modules import LocalTransport, audit, ids, repair, rollback, run_module
from tests.support.nodes import CONFIG_TOML, booted, containerd_node
from tests.support.rollout import Killed, World, hurry
from tests.support.stored import stored
from tests.support.trees import LAYERS, read_tree, write_tree

AUTH = '\n[plugins."io.containerd.grpc.v1.cri".registry.configs."r.example".auth]\npassword = "CANARY"\n'
STOCK = LAYERS["containerd"][CONFIG_TOML]
WITH_PASSWORD = {CONFIG_TOML: STOCK.replace("true", "false") + AUTH}
BACKUPS = "var/lib/nodeready/backups"


@pytest.fixture(autouse=True)
def controller(tmp_path, monkeypatch):
    monkeypatch.setenv("NODEREADY_BACKUP_DIR", str(tmp_path / "controller"))
    return tmp_path / "controller"


@pytest.fixture
def image(tmp_path):
    return containerd_node(tmp_path / "image", WITH_PASSWORD, joined=False)


def gives_away(folder, secret=b"CANARY"):
    """Whether any file holds the secret, also in base64 or compressed."""
    layers = [path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    for encoded in [run for data in layers for run in re.findall(rb"[A-Za-z0-9+/]{16,}=*", data)]:
        with contextlib.suppress(ValueError, zlib.error):
            layers.append(base64.b64decode(encoded))
            layers.append(zlib.decompress(layers[-1]))
    return any(secret in data for data in layers)


def change(root, number=1, **options):
    return run_module("containerd_config", root, settings={"oom_score": -number}, **options)


@pytest.mark.parametrize(
    ("module", "joined", "arguments"),
    [
        ("node_prepare", False, {}),
        ("node_prepare", True, {}),
        ("cgroup_driver", False, {}),
        ("containerd_config", False, {"settings": {"oom_score": -1}}),
        ("node_repair", True, {"purpose": "image"}),
        ("containerd_config", True, {"settings": {"oom_score": -1}, "backup_on": "controller"}),
    ],
)
def test_a_build_can_roll_back_and_leaves_no_old_contents(tmp_path, controller, module, joined, arguments):
    root = containerd_node(tmp_path / "image", WITH_PASSWORD, joined=joined)
    before = read_tree(root)
    assert CONFIG_TOML in run_module(module, root, **arguments)["files"]
    assert not gives_away(root / "var/lib/nodeready") and not gives_away(controller)
    assert "host.baked_backup" not in ids(audit(root, purpose="image"))
    # The disk may be mounted elsewhere by now.
    moved = root.rename(tmp_path / "elsewhere")
    assert "SystemdCgroup" in str(rollback(moved, check=True)["diff"]) or module == "containerd_config"
    assert rollback(moved)["changed"]
    assert read_tree(moved) == before
    assert not gives_away(moved / "var/lib/nodeready")


@pytest.mark.parametrize(
    ("joined", "facts", "options"), [(True, None, {}), (False, booted(), {}), (False, None, {"backup_on": "node"})]
)
def test_a_node_keeps_its_own_backups_and_an_image_reports_them(tmp_path, controller, joined, facts, options):
    root = containerd_node(tmp_path / "node", WITH_PASSWORD, joined=joined)
    change(root, transport=LocalTransport(facts), **options)
    assert gives_away(root / BACKUPS) and not controller.exists()
    (finding,) = (each for each in audit(root, purpose="image")["findings"] if each["id"] == "host.baked_backup")
    assert (finding["severity"], CONFIG_TOML in finding["message"]) == ("warning", True)
    assert "host.baked_backup" not in ids(audit(root))


def test_the_backups_of_an_earlier_release_go_with_the_next_change(image):
    write_tree(image, {f"/{BACKUPS}/000001.applied.json": stored("backup.json")})
    assert "host.baked_backup" in ids(audit(image, purpose="image"))
    change(image)
    assert "host.baked_backup" not in ids(audit(image, purpose="image"))


def test_a_run_of_several_changes_is_undone(image):
    before = read_tree(image)
    assert [change(image, number, run="build")["backup"] for number in (1, 2, 3)] == ["000001", "000002", "000003"]
    assert rollback(image, run="build")["backups"] == ["000003", "000002", "000001"]
    assert read_tree(image) == before


def test_the_rollback_playbook_fetches_them_too(tmp_path, monkeypatch):
    hurry(monkeypatch)
    world = World(tmp_path / "node", driver="systemd", pods=False, joined=False)
    before = read_tree(world.root)
    change(world.root, run="r1")
    assert world.run(rollback=True, allow_disruption="restart")["status"] == "undone"
    assert read_tree(world.root) == before


def test_a_rollout_on_an_image_leaves_no_old_contents_either(tmp_path, monkeypatch):
    hurry(monkeypatch)
    world = World(tmp_path / "node", driver="systemd", pods=False, joined=False)
    before = read_tree(write_tree(world.root, WITH_PASSWORD))
    assert world.run(allow_disruption="drain")["status"] == "repaired"
    assert not gives_away(world.root / BACKUPS)
    assert world.run(rollback=True, allow_disruption="drain", restore_errors=True)["status"] == "undone"
    assert read_tree(world.root) == before


def test_a_password_hash_is_restored_and_never_readable_on_the_controller(image, controller):
    write_tree(image, {"/etc/shadow": LAYERS["os"]["/etc/shadow"] + "gone:$6$HASHED:19000::::::\n"})
    write_tree(image, {"/usr/lib/sysusers.d/gone.conf": "u gone -\n"})
    before = read_tree(image)
    assert "/etc/shadow" in repair(image, only=["accounts"])["files"]
    assert not gives_away(controller, b"HASHED") and not gives_away(image, b"HASHED")
    assert "HASHED" not in json.dumps(rollback(image))
    assert read_tree(image) == before


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_text("AAAA")], ids=["gone", "damaged"])
def test_without_its_copy_nothing_is_undone(image, controller, damage):
    change(image)
    after, (copy,) = read_tree(image), controller.iterdir()
    damage(copy)
    with pytest.raises(NodereadyError, match="damaged" if copy.exists() else f"copy the file {copy.name}"):
        rollback(image)
    assert read_tree(image) == after
    assert change(image, 2)["changed"] and rollback(image)["changed"]


def test_a_running_machine_needs_no_controller_until_it_boots_again(image, controller, tmp_path, monkeypatch):
    class Live(DiskFiles):
        is_live = True

    run, usual = tmp_path / "run/nodeready/backups", held.SealedCopies.__init__
    monkeypatch.setattr(held, "RUN_FOLDER", str(run))
    monkeypatch.setattr(os.path, "ismount", lambda path: path == "/run")
    monkeypatch.setattr(held.SealedCopies, "__init__", lambda self, disk, sent: usual(self, Live(disk.root), sent))
    first, _ = change(image)["backup"], change(image, 2)
    away = controller.rename(tmp_path / "another")
    assert rollback(image)["changed"]
    shutil.rmtree(run)
    away.rename(controller)
    assert rollback(image, backup=first)["changed"]


def test_an_interrupted_rollback_is_finished_without_the_controller(image, controller, monkeypatch):
    def commit(path, content, usual=atomic.commit):
        if path.endswith(CONFIG_TOML):
            raise Killed
        usual(path, content)

    before = read_tree(image)
    change(image)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(atomic, "commit", commit)
        rollback(image)
    shutil.rmtree(controller)
    assert rollback(image)["changed"]
    assert read_tree(image) == before


def test_a_controller_that_cannot_keep_the_backup_changes_nothing(image, controller):
    controller.write_text("not a folder")
    before = read_tree(image)
    with pytest.raises(NodereadyError, match="NODEREADY_BACKUP_DIR"):
        change(image)
    assert read_tree(image) == before


def test_a_controller_that_fails_after_the_change_says_that_it_was_made(image, controller):
    def transport(module, request):
        if module == "_apply":
            controller.rmdir()
            controller.write_text("not a folder")
        return LocalTransport()(module, request)

    with pytest.raises(NodereadyError, match=r"the change was made, but its backup .* NODEREADY_BACKUP_DIR"):
        change(image, transport=transport)
    assert "oom_score" in read_tree(image)[CONFIG_TOML].decode()
    assert rollback(image)["changed"]


def dropping(trip, moment):
    """A connection that is lost on the way to the node, or back from it, in the given call of `_apply`."""
    local = LocalTransport()

    def transport(module, request):
        is_lost = module == "_apply" and local.calls.count("_apply") + 1 == trip
        reply = None if is_lost and moment == "there" else local(module, request)
        if is_lost:
            raise ConnectionError
        return reply

    return transport


@pytest.mark.parametrize("runs_again", [False, True])
@pytest.mark.parametrize(("trip", "moment"), [(1, "back"), (2, "there"), (2, "back")])
def test_a_lost_connection_loses_no_backup_and_the_next_run_ends_the_hand_over(image, trip, moment, runs_again):
    before = read_tree(image)
    with pytest.raises(ConnectionError):
        change(image, transport=dropping(trip, moment))
    if runs_again:
        assert change(image)["changed"] == ((trip, moment) != (2, "back"))
        assert not gives_away(image / BACKUPS)
        again = LocalTransport()
        assert not change(image, transport=again)["changed"] and again.calls == ["_collect"]
    assert rollback(image)["changed"]
    assert read_tree(image) == before


def test_a_backup_that_was_sealed_again_meanwhile_is_not_emptied_for_the_stale_copy(image, controller):
    def transport(module, request):
        if "kept" in request:
            with pytest.raises(ConnectionError):
                change(image, transport=dropping(1, "back"))
        return LocalTransport()(module, request)

    before = read_tree(image)
    change(image, transport=transport)
    assert rollback(image)["changed"]
    assert read_tree(image) == before


def test_the_controller_forgets_old_builds(image, controller):
    change(image, 2)
    (copy,) = controller.iterdir()
    old = write_tree(controller, {"0" * 32: "named by its checksum", "notes": "mine"})
    for path in old.iterdir():
        os.utime(path, (time.time() - 31 * 86400,) * 2)
    change(image)
    assert [(old / name).exists() for name in (copy.name, "0" * 32, "notes")] == [False, True, True]


def test_modules_prune_their_backups_but_not_half_a_run_or_a_rollouts(tmp_path):
    root = containerd_node(tmp_path / "node")
    write_tree(root, {f"/{BACKUPS}/000001.applied.json": stored("rollout-backup.json")})
    for number, run in enumerate(["", "a", "", "a", ""], 2):
        change(root, number, run=run, keep_backups=3 if number == 6 else 10)
    change(root, 7, keep_backups=3)
    assert sorted(int(name[:6]) for name in os.listdir(root / BACKUPS)) == [1, 3, 5, 6, 7]


def test_ten_are_kept_by_default(tmp_path):
    root = containerd_node(tmp_path / "node")
    for number in range(1, 13):
        change(root, number)
    assert sorted(int(name[:6]) for name in os.listdir(root / BACKUPS)) == list(range(3, 13))
