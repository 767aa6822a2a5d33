"""A cluster of a control plane and two workers, with a workload that is probed while playbooks run."""

import json
import subprocess

from lab.cluster import KUBECTL
from lab.pod_images import WORKLOAD
from lab.shell import run

PROBE = """\
while sleep 0.3; do
  if curl -s -o /dev/null -m 10 {0}:8080 || curl -s -o /dev/null -m 10 {1}:8080; then echo up; else echo down; fi
done > /run/probe.log
"""
# On cgroup v1, systemd now and then moves a sandbox up into its pod's devices cgroup. `runc ps` then lists no process,
# so a containerd 1.7 that starts takes the sandbox for leaked, and ends it.
PLACE_SANDBOXES = """\
for pid in $(pgrep -x pause); do
  scope=/sys/fs/cgroup/devices$(sed -n 's/^[0-9]*:name=systemd://p' /proc/$pid/cgroup)
  if [ -d "$scope" ]; then echo $pid > "$scope{}/cgroup.procs"; fi
done
"""


class Fleet:
    workers = ("worker1", "worker2")

    def __init__(self, lab, inventory):
        self.lab, self.inventory, self.control = lab, inventory, lab["control"]

    def kubectl(self, arguments):
        return self.control.output(f"{KUBECTL} {arguments}")

    def command(self, playbook, *options, **variables):
        extra = json.dumps({"nodeready_hosts": "workers", **{f"nodeready_{k}": v for k, v in variables.items()}})
        return ["ansible-playbook", "-i", str(self.inventory), "-e", extra, *options, f"nodeready.k8s.{playbook}"]

    def play(self, playbook, *options, fails=False, **variables):
        result = run(
            *self.command(playbook, *options, **variables), check=False, timeout=900, env=self.lab.ansible_environment()
        )
        output = result.stdout + result.stderr
        print(output)
        assert bool(result.returncode) == fails
        return " ".join(output.split())

    def start(self, playbook, **variables):
        """A run in the background, whose output can be read as it comes."""
        command, environment = self.command(playbook, **variables), self.lab.ansible_environment()
        return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    def hang_up(self, name):
        run("ssh", "-F", self.lab.ssh_config, "-O", "exit", name, check=False)

    def cordoned(self):
        nodes = json.loads(self.kubectl("get nodes --output json"))["items"]
        return [node["metadata"]["name"] for node in nodes if node["spec"].get("unschedulable")]

    def place_sandboxes(self, name, *, astray=False):
        self.lab[name].run(PLACE_SANDBOXES.format("/.." * astray))

    def wait_for_workload(self):
        for kind, field in (("deployment/web", "readyReplicas"), ("daemonset/agent", "numberReady")):
            self.control.wait_for(f"test $({KUBECTL} get {kind} --output jsonpath={{.status.{field}}}) = 2")

    def start_probe(self):
        self.control.write("/run/probe.sh", PROBE.format(*(self.lab[name].address for name in self.workers)))
        self.control.run("systemd-run --unit probe sh /run/probe.sh")

    def probe_answers(self):
        assert self.control.succeeds("systemctl is-active probe")
        return set(self.control.read("/run/probe.log").split())

    def fingerprint(self, name):
        """Differs after any edit, restart or removal of pods."""
        return self.lab[name].output(
            "cat /etc/containerd/config.toml /var/lib/kubelet/config.yaml | sha256sum;"
            "systemctl show --property MainPID containerd kubelet; pgrep -xf 'sleep 86399'"
        )

    def has_record(self, name):
        return self.lab[name].succeeds("test -e /var/lib/nodeready/rollout.json")

    def start_pod(self, name, node, image=WORKLOAD, command="sleep 86400", **container):
        """On that node whatever the scheduler thinks, and in the node's network."""
        container |= {"name": name, "image": image, "command": ["sh", "-c", command]}
        spec = {"nodeName": node, "hostNetwork": True, "terminationGracePeriodSeconds": 1, "containers": [container]}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
        self.control.run(f"{KUBECTL} create --filename -", stdin=json.dumps(pod))

    def wait_for_pod(self, name, state):
        self.control.wait_for(f"{KUBECTL} get pod {name} --no-headers | grep -E '{state}'")
