import ipaddress
import random
import socket
import struct
import threading
from contextlib import contextmanager

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.leases import find_leases, parse_dhclient
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.lookup import look_up, question, read_reply
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._host.resolv_conf import address_in
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.dns.resolv_conf import parse_resolv_conf

from tests.support.trees import write_tree

A, CNAME, AAAA = 1, 5, 28


def reply_to(query, code=0, kinds=()):
    records = b"".join(b"\xc0\x0c" + struct.pack("!HHIH", kind, 1, 60, 4) + bytes(4) for kind in kinds)
    return query[:2] + struct.pack("!5H", 0x8180 | code, 1, len(kinds), 0, 0) + query[12:] + records


@contextmanager
def nameserver(answer):
    """Gives its port. `answer` takes a query and gives the reply, or None."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as channel:
        channel.bind(("127.0.0.1", 0))

        def serve():
            for query, peer in iter(lambda: channel.recvfrom(512), (b"", channel.getsockname())):
                reply = answer(query)
                if reply:
                    channel.sendto(reply, peer)

        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield channel.getsockname()[1]
        finally:
            channel.sendto(b"", channel.getsockname())
            thread.join()


def test_each_name_gets_its_own_outcome():
    def answer(query):
        label, kind = query[13 : 13 + query[12]].decode(), query[-3]
        kinds = {"four": [CNAME, A] * (kind == A), "six": [AAAA] * (kind == AAAA), "alias": [CNAME]}
        return reply_to(query, {"gone": 3, "refused": 5}.get(label, 0), kinds.get(label, ()))

    with nameserver(answer) as port:
        found = look_up(["127.0.0.1"], ["four.example", "six.example", "alias", "gone", "refused"], 60, port)
    assert list(found["127.0.0.1"].values()) == [
        "resolved",
        "resolved",
        "it has no address for the name",
        "it knows no such name (NXDOMAIN)",
        "it refused (REFUSED)",
    ]


def test_a_reply_to_another_question_does_not_count():
    with nameserver(lambda query: bytes([query[0] ^ 1]) + reply_to(query, kinds=[A])[1:]) as port:
        assert look_up(["127.0.0.1"], ["a"], 0.2, port) == {"127.0.0.1": {"a": "it did not answer in 0.2 s"}}


def test_a_lost_question_is_sent_again():
    seen = []
    with nameserver(lambda query: reply_to(query, kinds=[A]) if query in seen else seen.append(query)) as port:
        assert look_up(["127.0.0.1"], ["a"], 8, port) == {"127.0.0.1": {"a": "resolved"}}


def test_a_damaged_reply_is_never_an_exception():
    dice, query = random.Random(1), question("registry.example", A)
    for _ in range(3000):
        reply = bytearray(reply_to(query, kinds=[CNAME, CNAME, A]))
        reply[dice.randrange(2, len(reply))] = dice.randrange(256)
        outcome = read_reply(query, bytes(reply[: dice.randrange(len(reply) + 1)]))
        assert outcome is None or outcome.startswith(("resolved", "it "))


def test_addresses_are_read_in_every_notation():
    dice = random.Random(2)
    for _ in range(300):
        four = ipaddress.IPv4Address(dice.getrandbits(32))
        six = ipaddress.IPv6Address(0x2001 << 112 | dice.getrandbits(112) >> dice.randrange(100))
        suffix = dice.choice(["", "%eth0", "#dns.example", "%2#dns.example"])
        assert address_in(dice.choice([f"{four}", f"{four}:853", f"dns+tls://{four}"]) + suffix) == str(four)
        assert address_in(dice.choice([six.exploded.upper(), f"[{six}]:53"]) + suffix) == str(six)
    assert not any(map(address_in, ["", "dns.example", "192.0.2", "192.0.2.256", "1\0", "\udcff", "::::"]))


def test_resolv_conf_adds_up_nameservers_and_keeps_the_last_search():
    for seed in range(200):
        dice, lines, servers, search = random.Random(seed), [], {}, ()
        for number in range(1, dice.randrange(2, 12)):
            kind, gap, value = dice.randrange(3), dice.choice([" ", "\t", "  "]), dice.randrange(5)
            lines.append([f"nameserver{gap}192.0.2.{value}", f"search{gap}a{value}. b", "#nameserver 192.0.2.9"][kind])
            if kind == 0:
                servers.setdefault(f"192.0.2.{value}", number)
            search = (f"a{value}", "b") if kind == 1 else search
        assert parse_resolv_conf(dice.choice(["\n", "\r\n"]).join(lines))[:2] == (servers, search)


def lease(interface, server, expire="never"):
    lines = [f'interface "{interface}"', f"option domain-name-servers {server}", f"expire {expire}"]
    return "lease {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def test_the_last_dhclient_lease_of_each_interface_counts():
    for seed in range(100):
        dice = random.Random(seed)
        history = [(f"eth{dice.randrange(3)}", f"192.0.2.{number}") for number in range(dice.randrange(9))]
        found = parse_dhclient("".join(lease(*each) for each in history), 0)
        assert [each["servers"] for each in found] == [[server] for server in dict(history).values()]


@pytest.mark.parametrize("expire", ["4 2001/09/09 01:46:40", "epoch 1000000000"])
def test_an_expired_lease_counts_only_on_a_disk_that_is_not_running(expire):
    text = lease("eth0", "192.0.2.1", expire)
    assert [len(list(parse_dhclient(text, now))) for now in (1e9 - 1, 1e9 + 1, None)] == [1, 0, 1]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/run/systemd/netif/leases/2", "ADDRESS=192.0.2.9\nDNS=192.0.2.1 192.0.2.2\n"),
        ("/run/NetworkManager/devices/2", "dhcp4.domain_name_servers=192.0.2.1 192.0.2.2\ndhcp4.ip_address=192.0.2.9"),
        (
            "/var/lib/dhclient/dhclient--eth0.lease",
            "lease {\n fixed-address 192.0.2.9;\n option domain-name-servers 192.0.2.1,192.0.2.2;\n}\n",
        ),
    ],
)
def test_each_client_s_lease_is_found(tmp_path, path, text):
    found = find_leases(DiskFiles(str(write_tree(tmp_path, {path: text}))), booted=False)
    assert found == [{"path": path, "servers": ["192.0.2.1", "192.0.2.2"], "addresses": ["192.0.2.9"]}]
