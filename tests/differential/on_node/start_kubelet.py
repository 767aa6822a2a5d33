"""Runs on a lab node. Reads configurations and flags as JSON, and prints why the kubelet stops, or null where it runs.

Usage: start_kubelet.py PROGRAM
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# With a client, the kubelet validates all that it would in a cluster. Nothing listens there.
KUBECONFIG = {
    "current-context": "c",
    "contexts": [{"name": "c", "context": {"cluster": "c"}}],
    "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}],
}


def start(config, flags, folder):
    (folder / "config").write_text(config)
    (folder / "kubeconfig").write_text(json.dumps(KUBECONFIG))
    # On cgroup v1, a reservation needs its cgroup in every hierarchy, and systemd makes it in only some.
    for hierarchy in Path("/sys/fs/cgroup").glob("*/tasks"):
        hierarchy.with_name("system.slice").mkdir(exist_ok=True)
    places = [f"--{name}={folder / name}" for name in ("config", "kubeconfig", "root-dir")]
    with open(folder / "log", "w") as log:
        kubelet = subprocess.Popen([sys.argv[1], *places, *flags], stdout=log, stderr=log)
    deadline = time.monotonic() + 120
    while kubelet.poll() is None and time.monotonic() < deadline:
        if re.search("Starting [Kk]ubelet main sync loop", (folder / "log").read_text(errors="replace")):
            break
        time.sleep(0.03)
    ended = kubelet.poll() is not None or time.monotonic() >= deadline
    kubelet.kill()
    kubelet.wait()
    text = (folder / "log").read_text(errors="replace")
    errors = re.findall(r"(?m)^(?:[EF]\d{4}|Error|panic|unknown|invalid).*", text)
    return ("\n".join(errors[-2:]) or text[-300:])[-500:] if ended else None


def main():
    answers = []
    for config, flags in json.load(sys.stdin):
        with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as folder:
            answers.append(start(config, flags, Path(folder)))
    print(json.dumps(answers))


main()
