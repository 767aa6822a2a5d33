"""The kinds of command and key that Cluster API's templates hold leave nothing unknown, and their twins do."""

import json

import pytest

from tests.support.ignition_configs import data_url
from tests.support.modules import audit, ids
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.user_data import image, join_config, joining

HOOKS = "/etc/site-hooks"
RUN_HOOKS = f'for hook in $(find {HOOKS} -type f | sort); do echo "$hook"; "$hook"; done'
MANIFEST = "/etc/kubernetes/manifests/balancer.yaml"
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a/b:one\n"


def outcome(root, data):
    result = audit(root, user_data=data)
    return ids(result), [each["reason"] for each in result["unknown"]]


def hook(text):
    return {"path": f"{HOOKS}/10-site.sh", "permissions": "0700", "content": f"#!/bin/bash\n{text}\n"}


@pytest.mark.parametrize(
    ("harmless", "twin"),
    [
        ("dhclient ens3", "netplan apply"),
        ("N=$(kubeadm version | cut -d. -f2)", "N=$(kubeadm reset | cut -d. -f2)"),
        ("A=`curl -fsS https://a.example | jq .a`", "curl -fsS https://a.example | sh"),
        ("curl -s https://a.example", "curl -sLo /usr/bin/runc https://a.example"),
        ("wget -qO- https://a.example", "wget https://a.example"),
        ("find /etc -name a", "find /etc -name a -delete"),
        ("sort /etc/hosts", "sort -o /etc/fstab /etc/hosts"),
        ("awk '{print $1}' /etc/hosts", "awk '{system($1)}' /etc/hosts"),
        ("echo $((1 + 2)) > /run/a", f"head /etc/hosts > {CONFIG_TOML}"),
        (RUN_HOOKS, 'for hook in $(ls /etc); do "$hook"; done'),
        (RUN_HOOKS, RUN_HOOKS.replace('; "$hook"', '; "$other"')),
    ],
)
def test_commands(tmp_path, harmless, twin):
    root = image(tmp_path)
    assert outcome(root, joining(before=[harmless])) == ([], [])
    assert outcome(root, joining(before=[twin]))[1]


@pytest.mark.parametrize(
    ("folder", "is_harmless"),
    [("/var/lib/etcd-disk", True), ("/mnt", True), ("/var/lib/containerd/", False), ("/var", False), ("none", False)],
)
def test_a_mount_matters_where_it_hides_the_images_files_or_is_swap(tmp_path, folder, is_harmless):
    assert (outcome(image(tmp_path), joining(mounts=[["LABEL=data", folder]])) == ([], [])) == is_harmless


def test_a_loop_over_a_folder_runs_the_scripts_in_it(tmp_path):
    root, pod = image(tmp_path), {"path": MANIFEST, "content": POD}
    retag = hook(f"if [ -e /run/first ]; then sed -i 's/b:one/b:two/' {MANIFEST}; fi")
    assert outcome(root, joining(pod, retag, before=[RUN_HOOKS])) == ([], [])
    _, unknown = outcome(root, joining(hook(f"echo '[' >> {CONFIG_TOML}"), before=[RUN_HOOKS]))
    assert any("10-site.sh:2 leaves in it" in reason for reason in unknown)


def flatcar_join(config, *commands):
    script = "\n".join(["#!/bin/bash", *commands, "kubeadm join --config /etc/join.yml", "mv /etc/join.yml /tmp/"])
    files = {"/etc/join.sh": script, "/etc/join.yml": config}
    unit = "[Service]\nType=oneshot\nExecStart=/bin/sh /etc/join.sh\n[Install]\nWantedBy=multi-user.target\n"
    entries = [
        {"filesystem": "root", "path": path, "mode": 448, "contents": {"source": data_url(text.encode())}}
        for path, text in files.items()
    ]
    units = [{"name": "join.service", "enabled": True, "contents": unit}]
    return json.dumps({"ignition": {"version": "2.3.0"}, "storage": {"files": entries}, "systemd": {"units": units}})


@pytest.mark.parametrize(
    "commands",
    [
        ["envsubst < /etc/join.yml > /etc/join.new", "mv /etc/join.new /etc/join.yml"],
        ['sed -i "s/NAME/$(curl -s https://a.example | jq -r .name)/" /etc/join.yml'],
    ],
)
def test_the_service_in_which_ignition_runs_kubeadm_is_followed(tmp_path, commands):
    release = {"/etc/os-release": "ID=flatcar\nVERSION_ID=3602.2.0\n"}
    root = containerd_node(tmp_path, release, joined=False, kubelet="1.34.3")
    good = join_config(nodeRegistration={"name": "${NAME}"})
    assert outcome(root, flatcar_join(good, *commands)) == ([], [])
    assert outcome(root, flatcar_join(good.replace("beta4", "beta2"), *commands))[0] == ["boot.kubeadm_config_refused"]
