import fcntl
import os
import random
import subprocess
import sys

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply import transaction
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.collector import collect
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.paths import Paths
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.change import Change, Content, fingerprint
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.masked import mask, unmask

from tests.support.trees import write_tree

PROFILE = "/etc/NetworkManager/system-connections/eth0.nmconnection"
LINES = {
    "/etc/shadow": ["root:$6$CANARY{n}:1::::::", "user{n}:!$y$CANARY:1::::::", "$6$CANARY{n}", "CANARY{n}"],
    "/etc/gshadow": ["group{n}:CANARY::", " spaced{n}:!::"],
    "/etc/passwd": ["user{n}:$1$CANARY:{n}:0::/:/bin/sh"],
    PROFILE: ["[ipv4]", "dns=192.0.2.{n};", "[vpn-secrets]\nid=CANARY{n}", "psk=CANARY{n}", "# CANARY", "[p.CANARY]"],
    "/etc/sysconfig/network-scripts/ifcfg-eth0": ["DNS1=192.0.2.{n}", "WPA_PSK=CANARY{n}"],
    "/etc/network/interfaces": ["iface eth{n} inet dhcp", "  wpa-psk CANARY{n}"],
    "/etc/dhcp/dhclient.conf": ["supersede domain-name-servers 192.0.2.{n};", "secret CANARY{n};"],
}


def random_file(path, seed):
    dice = random.Random(seed)
    lines = [dice.choice([*LINES[path], "", "\udcff"]).format(n=dice.randrange(9)) for _ in range(dice.randrange(12))]
    return dice.choice(["\n", "\r\n"]).join(lines).encode("utf-8", "surrogateescape")


@pytest.mark.parametrize("path", LINES)
def test_a_mask_hides_every_secret_and_an_edit_loses_none(path):
    for seed in range(200):
        data = random_file(path, seed)
        masked = mask(path, data)
        assert b"CANARY" not in masked
        assert masked.count(b"\n") == data.count(b"\n")
        assert mask(path, masked) == masked
        assert unmask(path, Content(b"added\n" + masked), Content(data)) == Content(b"added\n" + data)


def test_the_collector_sends_no_secret_even_through_a_link(tmp_path):
    files = {path: "\n".join(lines).format(n=1) for path, lines in LINES.items()}
    elsewhere = {"/etc/gshadow": {"link": "/persist/hashes"}, "/persist/hashes": "group:CANARY::\n"}
    others = {
        "/etc/netplan/wifi.yaml": "network: {wifis: {w: {access-points: {home: {password: CANARY}}}}}\n",
        "/etc/NetworkManager/dispatcher.d/10-dns": "TOKEN=CANARY\necho nameserver 192.0.2.9\n",
        "/var/lib/dhcp/dhclient.leases": 'lease {\n option vendor "CANARY";\n fixed-address 192.0.2.9;\n}\n',
    }
    root = write_tree(tmp_path, {**files, **elsewhere, **others})
    reply = collect({"root": str(root), "paths": Paths(read=["/etc/netplan/*"], masked=[*files, "/etc/gshadow"])})
    assert "dns=192.0.2.1;" in reply["files"]["contents"][PROFILE]
    assert "CANARY" not in repr(reply)


def remove_orphan(root, read):
    masked = mask("/etc/shadow", read)
    change = Change("/etc/shadow", fingerprint(Content(masked)), Content(masked.replace(b"orphan:!\n", b"")))
    transactions = transaction.Transactions(str(root))
    with transactions.locked():
        transactions.apply([change], module="test")


def test_a_password_that_changes_after_the_read_is_kept(tmp_path):
    write_tree(tmp_path, {"/etc/shadow": "root:$6$new:2:\norphan:!:1:\n"})
    remove_orphan(tmp_path, b"root:$6$old:1:\norphan:!:1:\n")
    assert (tmp_path / "etc/shadow").read_text() == "root:$6$new:2:\n"


def test_an_account_that_is_added_after_the_read_stops_the_write(tmp_path):
    write_tree(tmp_path, {"/etc/shadow": "orphan:!:1:\nnew:!:1:\n"})
    with pytest.raises(transaction.Stale):
        remove_orphan(tmp_path, b"orphan:!:1:\n")


def test_nothing_is_written_while_another_process_holds_the_shadow_lock(tmp_path, monkeypatch):
    write_tree(tmp_path, {"/etc/shadow": "orphan:!:1:\n"})
    monkeypatch.setattr(transaction, "LOCK_WAIT_SECONDS", 0)
    hold = f"import fcntl; f = open({str(tmp_path / 'etc/.pwd.lock')!r}, 'w'); fcntl.lockf(f, {fcntl.LOCK_EX}); print()"
    command = [sys.executable, "-uc", f"{hold}; open(0).read()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(Refusal, match=r"/etc/\.pwd\.lock"):
            remove_orphan(tmp_path, b"orphan:!:1:\n")
        assert (tmp_path / "etc/shadow").read_text() == "orphan:!:1:\n"
    remove_orphan(tmp_path, b"orphan:!:1:\n")
    assert os.path.getsize(tmp_path / "etc/shadow") == 0
