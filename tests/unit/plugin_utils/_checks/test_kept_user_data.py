import base64
import gzip
import json
import os
import random
import time
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._secrets.user_data import Scrubber
from ansible_collections.nodeready.k8s.plugins.plugin_utils._user_data.parts import split, unwrap

from tests.support.modules import LocalTransport, audit, ids, repair
from tests.support.nodes import CONFIG_TOML, UNITS, booted
from tests.support.shell import ShellTransport
from tests.support.trees import write_tree
from tests.support.user_data import cloud_config, image, join_config, joining

FOLDER, KEPT = "/var/lib/cloud/instances/i-1", "/var/lib/cloud/instance/user-data.txt"
LATE = "[Unit]\nAfter=cloud-final.service\n[Service]\nExecStart=/usr/bin/env\n[Install]\nWantedBy=cloud-init.target\n"
KEY = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEECANARY+/\nCANARY==\n-----END EC PRIVATE KEY-----\n"
SECRET_FILES = [
    {"path": "/etc/a.key", "content": KEY},
    {"path": "/etc/b.key", "encoding": "b64", "content": base64.b64encode(KEY.encode()).decode()},
    {"path": "/etc/c.key", "encoding": "gzip", "content": gzip.compress(KEY.encode())},
    {"path": "/etc/d.conf", "content": "user:\n  client-key-data: Q0FOQVJZCANARY\n"},
]
OLD_VERSION = joining(
    *SECRET_FILES,
    config=join_config("v1beta2").replace("canary", "secret"),
    users=[{"name": "a", "passwd": "$6$salt$CANARY/hash."}],
    before=["usermod -p '$y$j9T$CANARY' a"],
)


def node(root, data, files=None, *, finished=True, **options):
    tree = {"/var/lib/cloud/instance": {"link": FOLDER}, f"{FOLDER}/boot-finished" if finished else f"{FOLDER}/a": ""}
    image(root, {**tree, **(files or {})}, **options)
    (root / FOLDER[1:] / "user-data.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
    return root


def multipart(*parts):
    return MIMEMultipart(_subparts=parts).as_string()


class Watching(LocalTransport):
    def __call__(self, module, request):
        self.reply = super().__call__(module, request)
        return self.reply


WRAPPED = {
    "plain": OLD_VERSION,
    "crlf": OLD_VERSION.replace("\n", "\r\n"),
    "gzip": gzip.compress(OLD_VERSION.encode()),
    "base64": base64.encodebytes(gzip.compress(OLD_VERSION.encode())),
    "multipart": multipart(MIMEText(OLD_VERSION, "cloud-config", "utf-8")),
    "gzip part": multipart(MIMEApplication(gzip.compress(OLD_VERSION.encode()), "x-gzip")),
}


@pytest.mark.parametrize("form", WRAPPED)
def test_a_failed_join_is_explained_in_one_round_trip_and_keys_stay_on_the_node(tmp_path, form):
    transport = Watching()
    result = audit(node(tmp_path, WRAPPED[form]), transport=transport)
    assert (ids(result), result["unknown"], transport.calls) == (["boot.kubeadm_config_refused"], [], ["_collect"])
    line = OLD_VERSION.split("\n").index("- path: /run/kubeadm/join.yaml") + 1
    assert result["findings"][0]["remedy"].startswith(f"Change {KEPT}:{line}.")
    assert "secret" not in json.dumps(result)
    (part,) = split(unwrap(transport.reply["facts"]["kept_user_data"]["data"].encode("latin-1")))
    _, encoded, packed, *_ = (entry["content"] for entry in yaml.safe_load(part.text)["write_files"])
    for text in (part.text.encode(), base64.b64decode(encoded), gzip.decompress(packed)):
        assert (b"hidden" in text, b"CANARY" in text) == (True, False)


@pytest.mark.parametrize("joined", [False, True])
def test_a_hang_is_explained_until_a_boot_has_finished(tmp_path, joined):
    data, files = cloud_config(runcmd=["systemctl enable --now late"]), {f"{UNITS}/late.service": LATE}
    transport = LocalTransport()
    result = audit(node(tmp_path / "a", data, files, finished=False, joined=joined), transport=transport)
    assert [(each["id"], each["path"], each["line"]) for each in result["findings"]] == [("boot.deadlock", KEPT, 3)]
    assert transport.calls == ["_collect"]
    assert ids(audit(node(tmp_path / "b", data, files, joined=joined))) == []


def test_the_user_data_of_a_node_that_joined_is_history_and_does_not_travel(tmp_path):
    transport = Watching()
    result = audit(node(tmp_path, OLD_VERSION, joined=True), transport=transport)
    assert (ids(result), transport.reply["facts"]["kept_user_data"]) == ([], None)


@pytest.mark.parametrize(("days", "severity"), [(1, "error"), (300, "info")])
def test_a_node_that_was_reset_long_after_its_first_boot_raises_no_alarm(tmp_path, days, severity):
    mark = f"{FOLDER}/sem/config_scripts_user"
    root, then = node(tmp_path, OLD_VERSION, {mark: ""}), time.time() - days * 86400
    os.utime(root / mark[1:], (then, then))
    assert [each["severity"] for each in audit(root)["findings"]] == [severity]


def test_the_age_of_user_data_is_told_by_the_nodes_own_clock(tmp_path):
    """A clock that is years behind is one reason why a node does not join."""
    mark = f"{FOLDER}/sem/config_scripts_user"
    root = node(tmp_path, OLD_VERSION, {mark: ""})
    os.utime(root / mark[1:], (1000, 1000))
    findings = audit(root, transport=LocalTransport(booted(pods=False, now=2000)))["findings"]
    assert [each["severity"] for each in findings if each["id"].startswith("boot.")] == ["error"]


def test_through_sh_the_user_data_stays_on_the_node(tmp_path):
    result = audit(node(tmp_path, OLD_VERSION), transport=ShellTransport())
    assert (ids(result), [each["check"] for each in result["unknown"]]) == ([], ["boot.kept_user_data"])


def test_what_has_run_is_not_applied_twice_and_leaves_no_unknown(tmp_path):
    table = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\n'
    data = joining({"path": CONFIG_TOML, "append": True, "content": table}, before=["apt-get update"], packages=["a"])
    result = audit(node(tmp_path, data))
    assert (ids(result), result["unknown"]) == ([], [])


def test_given_user_data_and_an_image_leave_the_kept_one_alone(tmp_path):
    root = node(tmp_path, OLD_VERSION)
    assert ids(audit(root, user_data=joining())) == []
    assert ids(audit(root, purpose="image")) == ["boot.leftover_instance"]


@pytest.mark.skipif(os.getuid() != 0, reason="it gives a file away")
def test_an_owner_that_came_too_late_shows_in_the_file(tmp_path):
    data = joining({"path": "/etc/site.conf", "owner": "deploy"}, users=[{"name": "deploy"}])
    root = node(tmp_path, data, {"/etc/passwd": "deploy:x:900:900::/:/bin/sh\n", "/etc/site.conf": ""})
    assert ids(audit(root)) == ["boot.write_files_stops"]
    os.chown(root / "etc/site.conf", 900, 0)
    assert ids(audit(root)) == []


def test_user_data_for_something_else_is_only_a_warning(tmp_path):
    (finding,) = audit(node(tmp_path, "role=worker\n"))["findings"]
    assert (finding["id"], finding["severity"]) == ("boot.broken_user_data", "warning")


def test_an_include_is_followed_through_cloud_inits_copy(tmp_path):
    root = node(tmp_path, multipart(MIMEText("file:///etc/real.txt\n", "x-include-url")))
    write_tree(root, {f"{FOLDER}/user-data.txt.i": WRAPPED["multipart"]})
    assert ids(audit(root)) == ["boot.kubeadm_config_refused"]


def test_cloud_inits_own_word_counts_when_no_rule_knows_the_cause(tmp_path):
    errors = ["('scripts-user', RuntimeError('CANARY'))", "('locale', OSError())"]
    status = {"/var/lib/cloud/data/status.json": json.dumps({"v1": {"modules-final": {"errors": errors}}})}
    (finding,) = audit(node(tmp_path, joining(), status))["findings"]
    assert finding["id"] == "boot.user_data_failed"
    assert finding["message"] == "cloud-init says that scripts_user failed in the last boot."


def test_a_repair_goes_ahead_beside_it(tmp_path):
    root = node(tmp_path, OLD_VERSION, {CONFIG_TOML: "version = 2\n"})
    result = repair(root)
    assert result["changed"]
    assert [each["id"] for each in result["remaining"]] == ["boot.kubeadm_config_refused"]


def test_scrubbing_keeps_lines_and_changes_nothing_without_secrets():
    generator = random.Random(5)
    pieces = ["a" * 30, "/etc/kubernetes/manifests/long/path", "\n", "\r\n", "  ", "=", "$a", "${6}", '"', ": ", "é"]
    for _ in range(300):
        before, after = ("".join(generator.choices(pieces, k=12)).encode() for _ in range(2))
        assert Scrubber(KEPT).scrub(before) == before
        for secret in (KEY.encode(), base64.encodebytes(KEY.encode())):
            text = before + b" - \n" + secret + b"- " + after
            scrubbed = Scrubber(KEPT).scrub(text)
            assert scrubbed.count(b"\n") == text.count(b"\n")
            assert secret.split(b"\n")[1] not in scrubbed
