"""Runs on a lab node, beside observe.py and a copy of module_utils.

`start` lays down the tree that it reads and starts one sandbox. `collect` answers a request as the collector does.
"""

import json
import shutil
import sys
from pathlib import Path

from module_utils._collect.collector import collect
from module_utils._core import wire
from module_utils._cri import grpc
from module_utils._cri.transport import Deadline, NoAnswer
from module_utils._cri.trial_sandbox import try_sandbox
from observe import lay_down, poll, run

SOCKET = "/run/containerd/containerd.sock"
DAMAGE = {
    "none": lambda data: data,
    "not executable": lambda data: data,
    "empty": lambda data: b"",
    "cut short": lambda data: data[:100000],
    "an error page": lambda data: b"<html>Not Found</html>\n",
    "for IBM Z": lambda data: data[:18] + b"\x16\0" + data[20:],
    "without its interpreter": lambda data: b"#!/usr/bin/gone\n",
}


def answers():
    try:
        grpc.call(SOCKET, "Status", Deadline(5), b"")
    except NoAnswer:
        return False
    return True


def start(tree):
    for folder in ("/opt/trial", "/etc/cni/net.d"):
        shutil.rmtree(folder, ignore_errors=True)
    lay_down(tree["files"])
    for path, (source, damage) in tree["copies"].items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(DAMAGE[damage](Path(shutil.which(source)).read_bytes()))
        Path(path).chmod(0o644 if damage == "not executable" else 0o755)
    run("systemctl", "reset-failed", "containerd")
    run("systemctl", "restart", "containerd")
    poll(answers)
    try:
        try_sandbox(SOCKET, 60, driver="systemd", pod_network=True)
    except NoAnswer as error:
        return str(error)
    return ""


if __name__ == "__main__":
    if sys.argv[1] == "start":
        print(json.dumps(start(json.load(sys.stdin))))
    else:
        print(json.dumps(wire.answer(collect, json.load(sys.stdin))))
