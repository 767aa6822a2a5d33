import base64
import gzip
import json

import pytest
from ansible_collections.nodeready.k8s.plugins.filter.ignition_boot_order import ignition_boot_order

from lab.plays import run_playbook, run_tasks

SERVER = "http://192.0.2.10:8080"


def config(ignition=None, **parts):
    return {"ignition": {"version": "3.2.0", "timeouts": {"httpTotal": 60}, **(ignition or {})}, **parts}


def merging(source, **more):
    return config({"config": {"merge": [{"source": source, **more}]}})


def retrying(source):
    return config({"config": {"merge": [{"source": source}]}, "timeouts": {"httpTotal": 1}})


def with_file(path, **contents):
    return config(storage={"files": [{"path": path, "contents": contents}]})


def data_url(data):
    return "data:;base64," + base64.b64encode(data).decode()


def test_the_translated_pointer_writes_the_childs_files(lab):
    node = lab["machine"]
    node.run("first-boot /srv/pointer.ign")
    assert node.read("/sysroot/etc/hostname") == "worker-1\n"
    assert node.output("stat --format %a /sysroot/etc/token /sysroot/etc/key").split() == ["600", "0"]
    assert "enable hello.service" in node.read("/sysroot/etc/systemd/system-preset/20-ignition.preset")


@pytest.fixture(scope="module")
def faults(lab):
    """Configs that ignition-validate passes, each with our finding and the real program's last words."""
    pem = lab["machine"].output(
        "cd /run; openssl req -x509 -newkey ed25519 -nodes -subj /CN=lab -keyout key 2>/dev/null"
    )
    authorities = {"tls": {"certificateAuthorities": [{"source": data_url(pem.encode() + b"\n\n")}]}}
    return {
        "fetch_failed": (merging(SERVER + "/absent.ign"), "resource not found"),
        "unreachable": (retrying("http://192.0.2.10:8081/"), "unable to fetch resource in time"),
        "tls_failed": (retrying(SERVER.replace("http", "https")), "unable to fetch resource in time"),
        "hash_mismatch": (merging(SERVER + "/worker.ign", verification={"hash": "sha256-" + "0" * 64}), "hash verif"),
        "bad_contents": (with_file("/a", source=data_url(gzip.compress(b"a")[:-4]), compression="gzip"), "EOF"),
        "path_exists": (with_file("/etc/hostname", source="data:,a"), "overwrite is false"),
        "invalid_certificate": (config({"security": authorities}), "unable to decode PEM block"),
    }


def test_what_we_predict_is_what_ignition_does(lab, faults):
    node = lab["machine"]
    for name, (value, last_words) in faults.items():
        node.write(f"/srv/{name}.ign", json.dumps(value))
        node.run(f"/opt/lab/ignition-2.14/bin/ignition-validate /srv/{name}.ign")
        boot = node.run(f"first-boot /srv/{name}.ign", check=False)
        assert boot.returncode != 0, name
        assert last_words in boot.stdout, name
    options = {"src": "/srv/{{ item }}.ign", "ignition_version": "2.14.0", "root": "/sysroot", "fetch": True}
    task = {"nodeready.k8s.ignition_check": options, "loop": [*faults, "pointer"]}
    results = run_tasks(lab, ["machine"], {"check": task})["machine"]["check"]["results"]
    found = {r["item"]: [f["id"] for f in r["findings"] if f["severity"] != "info"] + r["unknown"] for r in results}
    assert found == {"pointer": [], **{name: ["ignition." + name] for name in faults}}


WANTS = "/sysroot/etc/systemd/system/multi-user.target.wants"
SERVICE = "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"
LATE = "[Unit]\nAfter=multi-user.target\nBefore=a.service\n" + SERVICE
IMAGE_WITH_A_SERVICE = f"""
mkdir -p {WANTS} /sysroot/usr/lib/systemd/system
echo '[Unit]' >/sysroot/usr/lib/systemd/system/multi-user.target
echo '{SERVICE}' >/sysroot/usr/lib/systemd/system/a.service
ln -sf /usr/lib/systemd/system/a.service {WANTS}/a.service
"""


def test_enabled_false_removes_the_images_link_and_with_it_a_cycle(lab):
    node = lab["machine"]
    late = {"name": "late.service", "enabled": True, "contents": LATE}
    configs = {"late": [late], "instead": [late, {"name": "a.service", "enabled": False}]}
    for name, units in configs.items():
        node.write(f"/srv/{name}.ign", json.dumps(config(systemd={"units": units})))
    node.write("/srv/empty.ign", json.dumps(config()))
    node.run(f"first-boot /srv/empty.ign; {IMAGE_WITH_A_SERVICE}")
    options = {"src": "/srv/{{ item }}.ign", "ignition_version": "2.14.0", "root": "/sysroot"}
    task = {"nodeready.k8s.ignition_check": options, "loop": list(configs)}
    results = run_tasks(lab, ["machine"], {"check": task})["machine"]["check"]["results"]
    assert [[finding["id"] for finding in result["findings"]] for result in results] == [
        ["ignition.ordering_cycle"],
        [],
    ]
    node.run("first-boot /srv/instead.ign keep")
    assert not node.succeeds(f"test -L {WANTS}/a.service")


def test_the_boot_order_fragment_holds_kubeadm_until_the_runtime_answers(lab):
    node = lab["machine"]
    machine = merging(data_url(json.dumps(ignition_boot_order("containerd", "3.2.0")).encode()))
    unit = "[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/test -S /run/containerd/containerd.sock\n"
    machine["systemd"] = {"units": [{"name": "kubeadm.service", "contents": unit}]}
    node.write("/srv/machine.ign", json.dumps(machine))
    node.run("systemctl stop containerd; rm -f /run/containerd/containerd.sock; first-boot /srv/machine.ign")
    node.run("cp -r /sysroot/etc/systemd /sysroot/etc/nodeready /etc; systemctl daemon-reload")
    node.run("systemctl start --no-block kubeadm")
    node.wait_for("systemctl show --property ActiveState nodeready-gate | grep -q activating")
    assert node.output("systemctl show --value --property ActiveState kubeadm") == "inactive"
    node.run("systemctl start containerd")
    node.wait_for("systemctl is-active kubeadm")
    node.wait_for("journalctl --identifier nodeready-gate | grep 'ready after'")


def test_no_secret_shows_over_ssh_or_in_the_journal(lab, tmp_path):
    url = "http://user:CANARY@192.0.2.10:8080/worker.ign?token=CANARY"
    secret = merging(url, httpHeaders=[{"name": "Token", "value": "CANARY"}])
    tasks = [
        {"nodeready.k8s.ignition_check": {"content": secret, "sources": {url: "/srv/worker.ign"}}},
        {"nodeready.k8s.ignition_check": {"content": json.dumps(secret), "fetch": True}},
        {"nodeready.k8s.ignition_config": {"src": "/srv/worker.ign", "dest": "/srv/newer.ign", "spec": "3.3"}},
    ]
    playbook = tmp_path / "play.yml"
    playbook.write_text(json.dumps([{"hosts": "machine", "become": True, "gather_facts": False, "tasks": tasks}]))
    run = run_playbook(lab, playbook, "-vvv", "--diff")
    assert "/etc/token" in run.stdout
    assert "CANARY" not in run.stdout + run.stderr
    logged = lab["machine"].output("journalctl --no-pager --output verbose --all --grep 'Invoked with'")
    assert "ignition_check" in logged
    assert "CANARY" not in logged
