import base64
import json
import random

import pytest
from ansible.errors import AnsibleError
from ansible.utils.display import Display
from ansible_collections.nodeready.k8s.plugins.filter.ignition_boot_order import ignition_boot_order
from ansible_collections.nodeready.k8s.plugins.filter.ignition_guestinfo import ignition_guestinfo
from ansible_collections.nodeready.k8s.plugins.filter.ignition_pointer import ignition_pointer
from ansible_collections.nodeready.k8s.plugins.filter.ignition_translate import ignition_translate
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import examine
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.resources import digest
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.specs import SPECS

from tests.support.ignition import as_bytes, checked, config, make_certificate, merging, web_server, with_files
from tests.support.ignition_configs import data_url

URL = "http://user:CANARY@web.example/a"
KEY = "guestinfo.ignition.config.data"


@pytest.fixture
def warnings(monkeypatch):
    said = []
    monkeypatch.setattr(Display(), "warning", said.append)
    return said


def is_clean(value, spec, **options):
    report = checked(value, "0.35.0" if spec.major == 2 else "2.26.0", **options)
    return (report.findings, report.unknown) == ([], [])


@pytest.mark.parametrize("spec", SPECS[2:])
def test_a_pointer_reaches_its_config_over_https(tmp_path, spec):
    child, certificate = as_bytes(config(str(spec))), make_certificate(tmp_path)
    bundle = make_certificate(tmp_path, "other").read_text() + certificate.read_text() + "\n"
    with web_server({"/a": child}, certificate) as (base, requests):
        digits = digest("sha512", child).removeprefix("sha512-").upper()
        pointer = ignition_pointer(base + "/a", str(spec), hash=digits, authority=bundle, replace=spec.minor % 2)
        assert is_clean(pointer, spec, fetch_seconds=120)
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("2.0.0", {}),
        ("3.0.0", {"headers": {"Token": "CANARY"}}),
        ("3.0.0", {"hash": "0" * 64}),
        ("3.2.0", {"hash": ""}),
        ("3.2.0", {"hash": "CANARY"}),
        ("3.2.0", {"timeout": 0}),
        ("3.2.0", {"timeout": "soon"}),
        ("3.2.0", {"authority": "CANARY"}),
        ("3.2.0", {"authority": ""}),
    ],
)
def test_a_pointer_that_would_not_work_is_refused(spec, options):
    with pytest.raises(AnsibleError) as error:
        ignition_pointer(URL, spec, **options)
    assert "CANARY" not in str(error.value)


def test_translate_takes_text_or_a_mapping_and_warns_of_a_remote_child(warnings):
    old = merging(URL, version="2.1.0")
    assert ignition_translate(old, 3.2) == ignition_translate(json.dumps(old), "3.2.0") == merging(URL)
    assert "http://web.example/a is not translated" in warnings[0]


def test_guestinfo_keeps_the_text_and_warns_only_of_a_large_value(warnings):
    text = json.dumps(config(), indent=3)
    assert ignition_guestinfo(text, compress="false") == {
        KEY: base64.b64encode(text.encode()).decode(),
        KEY + ".encoding": "base64",
    }
    assert not warnings
    ignition_guestinfo(with_files({"path": "/a", "contents": {"source": data_url(random.Random(0).randbytes(60000))}}))
    assert "vSphere may refuse" in warnings[0]


def test_guestinfo_does_not_encode_twice():
    with pytest.raises(AnsibleError, match="is base64 of gzip"):
        ignition_guestinfo(ignition_guestinfo(config())[KEY])


@pytest.mark.parametrize("runtime", ["containerd", "crio", "cri_dockerd", "docker"])
def test_the_fragment_is_clean_in_every_spec(runtime):
    for spec in SPECS:
        assert is_clean(ignition_boot_order(runtime, str(spec), waiters=["join.service", "kubelet.service"]), spec)


def test_the_fragment_carries_its_options():
    fragment = ignition_boot_order("crio", "3.3", socket="unix:///run/mine.sock", timeout="45")
    files = {file.path: file.data.decode() for file in examine("fragment", as_bytes(fragment), None)[1].files}
    assert "socket=/run/mine.sock\nprotocol=cri\ntimeout=45\n" in files["/etc/nodeready/gate.sh"]
    assert "After=nodeready-gate.service" in files["/etc/systemd/system/kubeadm.service.d/50-nodeready-gate.conf"]
    assert "After=crio.service" in files["/etc/systemd/system/kubelet.service.d/50-nodeready-order.conf"]


@pytest.mark.parametrize(
    ("runtime", "waiters"), [("podman", "a.service"), ("crio", "crio.service"), ("crio", "a\n[b]")]
)
def test_a_fragment_that_would_not_work_is_refused(runtime, waiters):
    with pytest.raises(AnsibleError):
        ignition_boot_order(runtime, "3.3", waiters=waiters)


def test_a_token_with_its_line_end_is_refused():
    with pytest.raises(AnsibleError, match="line break") as error:
        ignition_pointer(URL, "3.2", headers={"Authorization": "Bearer CANARY\n"})
    assert "CANARY" not in str(error.value)
