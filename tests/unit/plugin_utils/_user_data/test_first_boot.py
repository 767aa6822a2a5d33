import base64
import gzip
import json
import random
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.modules import LocalTransport, audit, drivers, ids
from tests.support.trees import LAYERS, build_node, read_tree, write_tree

TOML = "/etc/containerd/config.toml"
STOCK = LAYERS["containerd"][TOML]
CGROUPFS = STOCK.replace("true", "false")
TABLE_AGAIN = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\nSystemdCgroup = true\n'
APPEND = {"path": TOML, "append": True, "content": TABLE_AGAIN}
RESTART = "systemctl restart containerd"
CLUSTER_API = """\
## template: jinja
#cloud-config

write_files:
-   path: /etc/kubernetes/pki/ca.key
    permissions: '0600'
    content: |
      -----BEGIN RSA PRIVATE KEY-----
      CANARYkey
-   path: /run/kubeadm/kubeadm-join-config.yaml
    content: |
      ---
      apiVersion: kubeadm.k8s.io/v1beta3
      kind: JoinConfiguration
      discovery: {bootstrapToken: {token: CANARY.token}}
      nodeRegistration:
        criSocket: unix:///var/run/containerd/containerd.sock
        name: '{{ ds.meta_data.local_hostname }}'
        kubeletExtraArgs:
          cloud-provider: external
          provider-id: example://{{ ds.meta_data["instance_id"] }}
users:
  - {name: admin, passwd: CANARYhash}
runcmd:
  - hostname "{{ ds.meta_data.hostname }}"
  - echo "127.0.0.1 {{ ds.meta_data.hostname }}" >>/etc/hosts
  - kubeadm join --config /run/kubeadm/kubeadm-join-config.yaml  &&
    echo success > /run/cluster-api/bootstrap-success.complete
"""


@pytest.fixture
def root(tmp_path):
    layers = ["os", "kubelet", "containerd", "cloud-init"]
    return build_node(tmp_path / "image", layers, {"kubelet": "1.34.3", "containerd": "1.7.24"})


def config(**keys):
    return "#cloud-config\n" + yaml.safe_dump(keys, sort_keys=False)


def multipart(*parts):
    message = MIMEMultipart()
    for part in parts:
        message.attach(MIMEText(part, "plain") if isinstance(part, str) else part)
    return message.as_string()


def reasons(result):
    return [each["reason"] for each in result["unknown"]]


def test_cluster_apis_user_data_raises_no_alarm_and_stays_on_the_controller(root):
    class Watching(LocalTransport):
        def __call__(self, module, request):
            assert "CANARY" not in json.dumps(request)
            return super().__call__(module, request)

    before, transport = read_tree(root), Watching()
    result = audit(root, user_data=CLUSTER_API, purpose="image", transport=transport)
    assert (ids(result), result["unknown"]) == ([], audit(root, purpose="image")["unknown"])
    assert "CANARY" not in json.dumps(result)
    assert read_tree(root) == before
    assert len(transport.calls) <= 3


@pytest.mark.parametrize(
    ("argument", "expected"),
    [("cgroup-driver: cgroupfs", "cgroup.driver_mismatch"), ("network-plugin: cni", "kubelet.removed_flag")],
)
def test_kubeadms_extra_arguments_are_judged(root, argument, expected):
    assert ids(audit(root, user_data=CLUSTER_API.replace("cloud-provider: external", argument))) == [expected]


def test_kubeadm_inits_kubelet_configuration_is_judged(root):
    text = (
        "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n---\n"
        + LAYERS["joined"]["/var/lib/kubelet/config.yaml"]
    )
    for driver, expected in (("systemd", []), ("cgroupfs", ["cgroup.driver_mismatch"])):
        file = {"path": "/run/k.yaml", "content": text.replace("systemd", driver)}
        assert (
            ids(audit(root, user_data=config(write_files=[file], runcmd=["kubeadm init --config=/run/k.yaml"])))
            == expected
        )


IGNITION_APPEND = {
    "path": TOML,
    "append": [{"source": "data:;base64," + base64.b64encode(TABLE_AGAIN.encode()).decode()}],
}
PACKED = gzip.compress(TABLE_AGAIN.encode())
FORMS = {
    "cloud-config": config(write_files=[APPEND]),
    "crlf": config(write_files=[APPEND]).replace("\n", "\r\n"),
    "jinja": "## template: jinja\n" + config(write_files=[APPEND]),
    "mapping": {"write_files": [APPEND]},
    "encoded": config(write_files=[{**APPEND, "encoding": "gz+b64", "content": base64.b64encode(PACKED).decode()}]),
    "binary": config(write_files=[{**APPEND, "encoding": "gzip", "content": PACKED}]),
    "base64 and gzip": base64.encodebytes(gzip.compress(config(write_files=[APPEND]).encode())).decode(),
    "multipart": multipart("#!/bin/sh\ntrue\n", config(write_files=[APPEND])),
    "gzip part": multipart(MIMEApplication(gzip.compress(config(write_files=[APPEND]).encode()), "x-gzip")),
    "script": f"#!/bin/bash\nset -eu\ncat <<'EOF' | sudo tee -a {TOML} >/dev/null\n{TABLE_AGAIN}EOF\n{RESTART}\n",
    "boothook": f"#cloud-boothook\n#!/bin/sh\ncat >>{TOML} <<'EOF'\n{TABLE_AGAIN}EOF\n",
    "written script": config(
        write_files=[{"path": "/opt/s.sh", "content": f"#!/bin/sh\nprintf '%s\\n' '{TABLE_AGAIN}' >> {TOML}\n"}],
        runcmd=["/opt/s.sh", ["sh", "-c", RESTART]],
    ),
    "ignition": {"ignition": {"version": "3.3.0"}, "storage": {"files": [IGNITION_APPEND]}},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_appended_twice_is_found_in_every_form(root, form):
    result = audit(root, user_data=FORMS[form])
    assert ids(result) == ["containerd.broken_config"]
    finding = result["findings"][0]
    assert (finding["path"], finding["line"], finding["repairable"]) == (TOML, 8, False)
    assert finding["message"].startswith("After the user data: ")
    assert finding["remedy"].startswith(("Change user_data", "Change /opt/s.sh:2"))
    assert result["repair"]["files"] == []


def test_a_gzip_file_is_read_from_the_controller(root, tmp_path):
    (path := tmp_path / "user-data.gz").write_bytes(gzip.compress(FORMS["jinja"].encode()))
    result = audit(root, user_data_file=str(path))
    assert result["findings"][0]["remedy"] == f"Change user_data:4, which writes {TOML}."
    with pytest.raises(NodereadyError, match="must be a file on the controller"):
        audit(root, user_data_file=str(tmp_path / "absent"))


@pytest.mark.parametrize(
    ("command", "hangs"),
    [
        (RESTART, "error"),
        (["/usr/bin/systemctl", "start", "containerd.service"], "error"),
        ("systemctl enable --now containerd", "error"),
        ("service containerd restart", "error"),
        (f"systemctl daemon-reload &&\n  sh -ec '{RESTART}'", "error"),
        (f"if [ -e /x ]; then {RESTART}; fi", "warning"),
        (f"test -e /x && {RESTART}", "warning"),
        ("systemctl --no-block restart containerd", None),
        (f"{RESTART} &", None),
        (f"timeout 5 {RESTART}", None),
        ("systemctl enable containerd", None),
        ("systemctl try-restart containerd", None),
        (f"echo '{RESTART}' # {RESTART}", None),
        ("systemctl start absent", None),
    ],
)
def test_bootcmd_cannot_wait_for_an_ordinary_service(root, command, hangs):
    result = audit(root, user_data=config(bootcmd=[command]))
    assert [(each["id"], each["severity"]) for each in result["findings"]] == (
        [("boot.deadlock", hangs)] if hangs else []
    )
    assert not hangs or "sysinit.target starts after cloud-init.service" in result["findings"][0]["message"]
    assert ids(audit(root, user_data=config(runcmd=[command]))) == []


def test_runcmd_cannot_wait_for_a_unit_that_follows_it(root):
    unit = {
        "path": "/etc/systemd/system/late.service",
        "content": "[Unit]\nAfter=cloud-final.service\n[Service]\nExecStart=/bin/sh",
    }
    result = audit(root, user_data=config(write_files=[unit], runcmd=["systemctl start late"]))
    assert ids(result) == ["boot.deadlock"]
    assert "late.service:2" in result["findings"][0]["message"]


def test_kubeadm_cannot_wait_for_a_kubelet_that_follows_runcmd(root):
    after = "[Unit]\nAfter=cloud-final.service multi-user.target\n"
    write_tree(root, {"/etc/systemd/system/kubelet.service.d/late.conf": after})
    assert (ids(audit(root)), ids(audit(root, user_data=CLUSTER_API))) == ([], ["boot.deadlock"])


def test_user_data_can_mend_an_image_but_only_with_a_restart(root):
    write_tree(root, {TOML: CGROUPFS})
    flip = f"sed -i 's/SystemdCgroup = false/SystemdCgroup = true/' {TOML}"
    mended = audit(root, user_data=config(runcmd=[flip, RESTART]))
    assert (ids(mended), drivers(mended)["runtime"]) == ([], "systemd")
    assert (
        ids(audit(root, user_data=config(runcmd=["systemctl stop containerd", flip, "systemctl start containerd"])))
        == []
    )
    assert ids(audit(root, user_data=config(runcmd=[RESTART, flip]))) == ["boot.written_after_start"]
    assert ids(audit(root, user_data=config(write_files=[{"path": TOML, "content": STOCK}]))) == []
    deferred = config(write_files=[{"path": TOML, "content": STOCK, "defer": True}])
    assert ids(audit(root, user_data=deferred)) == ["boot.written_after_start"]


def test_a_substitution_that_matches_nothing_mends_nothing(root):
    write_tree(root, {TOML: "version = 2\n"})
    result = audit(
        root, user_data=config(runcmd=[f"sed -i 's/SystemdCgroup = false/SystemdCgroup = true/' {TOML}", RESTART])
    )
    assert ids(result) == ["cgroup.driver_mismatch"]


def test_a_drop_in_needs_a_reload_too(root):
    file = {"path": "/etc/systemd/system/containerd.service.d/proxy.conf", "content": "[Service]\nEnvironment=A=b\n"}
    assert ids(audit(root, user_data=config(write_files=[file], runcmd=[RESTART]))) == ["boot.written_after_start"]
    assert ids(audit(root, user_data=config(write_files=[file], runcmd=["systemctl daemon-reload", RESTART]))) == []


def test_a_fault_of_the_image_stays_repairable_beside_user_data(root):
    write_tree(root, {TOML: CGROUPFS})
    result = audit(root, user_data=CLUSTER_API)
    assert [(each["id"], each["repairable"]) for each in result["findings"]] == [("cgroup.driver_mismatch", True)]
    assert result["repair"] == audit(root)["repair"]


@pytest.mark.parametrize(
    ("user_data", "reason"),
    [
        (config(runcmd=["curl -O -H 'A: CANARY' https://x.example"]), "`curl` at user_data:3 is not interpreted"),
        (config(runcmd=["CANARY", "canary --x"]), "a command at user_data:4 is not interpreted"),
        (config(packages=["containerd"]), "`packages` at user_data:2 is not interpreted"),
        (config(runcmd=[f"containerd config default > {TOML}"]), "what user_data:3 leaves in it is known only at boot"),
        (config(runcmd=[f"sed -i '/runc/a x' {TOML}"]), "leaves in it is known only at boot"),
        (config(runcmd=[f"grep -q x {TOML} || echo '[' >> {TOML}"]), "leaves in it is known only at boot"),
        (config(runcmd=[f'echo "$CANARY" >> {TOML}', RESTART]), "known only at boot"),
        (config(runcmd=["echo 'CANARY"]), "a quote is never closed"),
        (config(runcmd=["X=$(reboot)"]), "a command at user_data:3"),
        (
            "## template: jinja\n#cloud-config\n{% if CANARY %}\n{% endif %}\n",
            "user_data:3: what a Jinja statement gives",
        ),
        ("#!/usr/bin/python3\nprint('CANARY')\n", "a script that is not for sh or bash"),
        ("#include\nhttps://x.example/CANARY\n", "of a type that is not interpreted"),
        ("#!/bin/sh\n" + "true\n" * 2000, "first 1000 commands"),
        (base64.b64encode(gzip.compress(b"#" * 2_000_000)).decode(), "the limit is"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_cannot_be_followed_is_unknown_and_no_alarm(root, user_data, reason):
    result = audit(root, user_data=user_data)
    assert ids(result) == []
    assert any(reason in each for each in reasons(result)), reasons(result)
    assert "canary" not in json.dumps(result).lower()


@pytest.mark.parametrize(
    ("user_data", "line"),
    [
        ("#cloud-config\nruncmd:\n  - true\n - CANARY\n", 4),
        ("#cloud-config\nruncmd:\n  - echo CANARY: x\n", 3),
        ("#cloud-config\nruncmd: CANARY\n", 2),
        ("runcmd: [CANARY]\n", 1),
        ("\ufeff#cloud-config\nruncmd: [CANARY]\n", 1),
        ("## template: jinja\n#cloud-config\na: {{ CANARY\n", 3),
        (config(write_files=[{"path": "/x", "encoding": "gzip", "content": "CANARY"}]), 3),
    ],
)
def test_user_data_that_cloud_init_drops_is_an_error_with_its_line(root, user_data, line):
    result = audit(root, user_data=user_data)
    assert [(each["id"], each["line"]) for each in result["findings"]] == [("boot.broken_user_data", line)]
    assert "CANARY" not in json.dumps(result)


def test_a_later_part_replaces_a_list_unless_it_says_otherwise(root):
    first, second = config(write_files=[APPEND]), config(write_files=[{"path": "/x"}])
    assert ids(audit(root, user_data=multipart(first, second))) == ["boot.user_data_replaced"]
    as_list = [{"name": "list", "settings": ["append"]}, {"name": "dict", "settings": ["no_replace", "recurse_list"]}]
    for how in ("list(append)+dict(no_replace,recurse_list)", as_list):
        merged = multipart(first, second + yaml.safe_dump({"merge_how": how}))
        assert ids(audit(root, user_data=merged)) == ["containerd.broken_config"]


def test_an_image_with_cloud_init_switched_off_ignores_user_data(root):
    write_tree(root, {"/etc/cloud/cloud-init.disabled": ""})
    assert ids(audit(root, user_data=CLUSTER_API)) == ["boot.user_data_ignored"]


def test_ignitions_kubeadm_unit_is_not_held_back_by_an_unprepared_image(tmp_path):
    root = build_node(tmp_path, ["os", "kubelet", "containerd"], {"kubelet": "1.34.3", "containerd": "1.7.24"})
    contents = (
        "[Unit]\nAfter=network.target\n[Service]\nExecStart=/usr/bin/kubeadm\n[Install]\nWantedBy=multi-user.target\n"
    )
    units = [{"name": "kubeadm.service", "enabled": True, "contents": contents}]
    result = audit(root, user_data=json.dumps({"ignition": {"version": "3.3.0"}, "systemd": {"units": units}}))
    assert ids(result) == ["boot.started_before_ready"]


def test_damaged_user_data_never_raises_or_leaks(root):
    generator = random.Random(3)
    samples = [CLUSTER_API, *(text for text in FORMS.values() if isinstance(text, str))]
    marks = [*"'\"`$(){}[]<>|&;:#\\\n\t\0- é", "<<", "{{", "/..", "\udcff"]
    for _ in range(80):
        text = generator.choice(samples)
        for _ in range(generator.randint(1, 4)):
            at = generator.randrange(len(text))
            text = text[:at] + generator.choice(marks) + text[at + generator.randrange(3) :]
        assert "CANARY" not in json.dumps(audit(root, user_data=text))


def test_a_unit_that_a_preset_enables_can_be_disabled(tmp_path):
    files = {
        "/etc/systemd/system/multi-user.target.wants/containerd.service": None,
        "/usr/lib/systemd/system-preset/50-site.preset": "enable containerd.service\n",
    }
    build_node(
        tmp_path,
        ["os", "kubelet", "joined", "containerd", "cloud-init"],
        {"containerd": "1.7.24", "kubelet": "1.29.4"},
        files,
    )
    assert ids(audit(tmp_path, user_data="#!/bin/sh\ntrue\n")) == []
    assert ids(audit(tmp_path, user_data="#!/bin/sh\nsystemctl disable containerd\n")) == ["boot.not_enabled"]
