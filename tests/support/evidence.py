"""A stand-in for the evidence of a running worker. The scenario `readiness` checks the real one."""

import time
from datetime import UTC, datetime

from .modules import LocalTransport, audit
from .nodes import booted, containerd_node

KUBELET, CONTAINERD = "kubelet.service", "containerd.service"
POD = "0b6f2c1e-5d0a-4c57-9a44-3f1d2e7c8b90"
NO_ANSWER = "something listens on the socket, but did not answer in time"
_DAY = 86400


class Worker:
    """Healthy until a test changes it. Times are given as seconds ago."""

    def __init__(self, root, files=None):
        # An hour ahead, so that the files are older than every process.
        self.root, self.now = containerd_node(root, files), time.time() + 3600
        self.cri = {
            "conditions": {"RuntimeReady": "", "NetworkReady": ""},
            "images": ["registry.k8s.io/pause:3.8"],
            "sandboxes": [],
            "containers": [],
        }
        self.evidence = {
            "booted_at": self.now - _DAY,
            "load": 0.3,
            "host_name": "node-1",
            "addresses": ["127.0.0.1", "192.0.2.11"],
            "mounts": [["/", False, 2**36, 2**35, 10**6, 10**5]],
            "logs": {KUBELET: []},
            "stopped": [],
            "pods": [POD],
            "plugin_errors": {},
            "cri": {CONTAINERD: self.cri},
            "healthz": {"address": "127.0.0.1:10248", "status": 200, "text": "ok"},
        }
        self.api_comes_to("done", status=200, message="", created=self._stamp(_DAY), version="v1.29.4", conditions=[])
        self.has_condition("Ready", "True")
        self.facts = booted(now=self.now, evidence=self.evidence)
        self.services = self.facts["live"]["services"]
        for service in self.services.values():
            service.update(started=self.now - 1800, restarts=0, queued=False)

    def _stamp(self, ago):
        return datetime.fromtimestamp(self.now - ago, UTC).isoformat()

    def api_comes_to(self, step, **more):
        self.evidence["api"] = {"step": step, "server": "127.0.0.1:6443", "name": "node-1", "credentials": "token"}
        self.evidence["api"].update(more)

    def has_condition(self, kind, status, message="", ago=900):
        condition = {"type": kind, "status": status, "reason": "", "message": message}
        self.evidence["api"]["conditions"].insert(0, {**condition, "lastTransitionTime": self._stamp(ago)})

    def has_just_joined(self, ago):
        self.evidence["api"]["created"] = self._stamp(ago)

    def logs(self, text, ago=5, *, unit=KUBELET, pid=100, repeats=1, every=10):
        last = self.now - ago
        self.evidence["logs"].setdefault(unit, []).append([last, last - every * (repeats - 1), repeats, pid, text])

    def logs_error(self, text, ago=5, **more):
        self.logs(f"E0101 10:00:00.000000     100 kubelet.go:1] {text}", ago, **more)

    def fails_a_pod(self, error, ago=5, reason="CreatePodSandboxError"):
        failure = f'failed to \\"Start\\" for \\"web_shop({POD})\\" with {reason}: \\"{error}\\"'
        self.logs_error(f'"Error syncing pod, skipping" err="{failure}" pod="shop/web" podUID="{POD}"', ago)

    def has_crashed(self, words, *, unit=KUBELET, ago=(30, 20, 10), lasting=1):
        for began in ago:
            self.logs(f"Started {unit}.", began, unit=unit, pid=1)
            self.logs(words, began - lasting, unit=unit, pid=1000 + began)
            self.logs(f"{unit}: Main process exited, code=exited, status=1/FAILURE", began - lasting, unit=unit, pid=1)
        self.services[unit].update(state="activating", detail="auto-restart", pid=0, restarts=len(ago))

    def has_started(self, ago, unit=KUBELET):
        self.logs(f"Started {unit}.", ago, unit=unit, pid=1)
        self.services[unit].update(state="active", detail="running", pid=100, started=self.now - ago)

    def audit(self, **arguments):
        return audit(self.root, transport=LocalTransport(self.facts), **arguments)


def not_proved(result):
    return {each["link"]: each["state"] for each in result["readiness"] if each["state"] != "proved"}
