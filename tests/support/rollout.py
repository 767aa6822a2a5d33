"""A node in service, for faults at every step: real files and steps, with stand-ins for systemd, CRI and kubectl.

The lab runs the same steps against the real ones.
"""

import json

from ansible_collections.nodeready.k8s.plugins.module_utils._apply.writer import write
from ansible_collections.nodeready.k8s.plugins.module_utils._core import wire
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._core.process import Output
from ansible_collections.nodeready.k8s.plugins.module_utils._cri.pods import Sandbox
from ansible_collections.nodeready.k8s.plugins.module_utils._switch import cluster, health
from ansible_collections.nodeready.k8s.plugins.module_utils._switch.node_half import serve

from .modules import run_module
from .nodes import CONFIG_TOML, CONFIG_YAML, KUBELET_CONFIG, booted, containerd_node
from .trees import LAYERS

RUNTIME, KUBELET = "containerd.service", "kubelet.service"
STEPS = ("count", "begin", "drain", "switch", "watch", "verify", "confirm", "release", "finish")
CGROUPFS = {
    CONFIG_TOML: LAYERS["containerd"][CONFIG_TOML].replace("true", "false"),
    CONFIG_YAML: KUBELET_CONFIG + "cgroupDriver: cgroupfs\n",
}
MIGRATE = {"only": ["cgroup.cgroupfs_under_systemd"], "allow_disruption": "drain"}
# The role's defaults for the steps that see all hosts.
ROLLOUT = {"run": "", "rollback": False, "plan": "", "save_plan": "", "skip_unavailable": False}
ROLLOUT |= {"canary": "1", "batch_size": "10%", "max_unavailable": "25%"}


class Killed(BaseException):
    """The end of a process: nothing catches it."""


def raising(error, when=lambda: True):
    def fault():
        if when():
            raise error

    return fault


def assert_in_service(world, driver):
    assert world.running == {unit: world.written(unit) for unit in world.running} == dict.fromkeys(world.pids, driver)
    assert all(world.pids.values())
    assert (world.cordoned_by, world.annotations, world.has_record()) == (None, {}, False)


def hurry(monkeypatch):
    monkeypatch.setattr(health, "POLL_SECONDS", 0)
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0)


class World:
    """`events` lists what was done to it. `on[event]` is called just before that event."""

    def __init__(self, root, files=None, *, driver="cgroupfs", pods=True, nvidia=False, joined=True):
        files = {**(CGROUPFS if driver == "cgroupfs" else {}), **(files or {})}
        self.root = containerd_node(root, files, joined=joined)
        self.running = {RUNTIME: driver, KUBELET: driver}
        self.pids = {RUNTIME: 10, KUBELET: 11 if joined else 0}
        self.pods = [Sandbox("s", "agent-uid", "default/agent", 0, True)] if pods else []
        self.nvidia, self.joined, self.events, self.on, self.notes = nvidia, joined, [], {}, []
        self.annotations, self.cordoned_by, self.renewals = {}, None, 0
        self.ready, self.renews, self.budget_blocks, self.pods_return = lambda: True, lambda: True, False, lambda: True
        self.config_map, self.machine_id, self.node_name = "cgroupDriver: systemd\n", "m1", "node-1"
        self.starts_pods, self.trials, self.others = lambda: True, [], ""
        # By unit, where they are not the usual.
        self.started, self.as_loaded, self.arguments = {}, {}, {}

    def happen(self, event):
        self.on.get(event, lambda: None)()
        self.events.append(event)

    def written(self, unit):
        text = (self.root / (CONFIG_TOML if unit == RUNTIME else CONFIG_YAML)[1:]).read_text()
        return "systemd" if "= true" in text or ": systemd" in text else "cgroupfs"

    def is_new(self):
        return self.written(RUNTIME) == "systemd"

    def has_record(self):
        return (self.root / "var/lib/nodeready/rollout.json").exists()

    def step(self, step, host=None, check=False, **options):
        options = {"name": "n", "run": "r1", "health_period": 0, "health_timeout": 1, **options}
        result = run_module("_remediate", self.root, check=check, transport=self, step=step, host=host or {}, **options)
        self.notes += result["notes"]
        return json.loads(json.dumps(result))

    def run(self, **options):
        host = self.step("inspect", self.step("survey", **options), **options)
        for step in STEPS if host["status"] == "planned" else ():
            host = self.step(step, host, **options)
        return host

    def __call__(self, module, request):
        handler = {"_apply": write, "_kubectl": self._kubectl, "_switch": self._switch}[module]
        self.on.get(f"{module} {request.get('step')}", lambda: None)()
        return wire.unpack(wire.answer(handler, wire.pack(request)))

    def _kubectl(self, request):
        # Time enough for the second look at the lease, when there will be one.
        return FakeCluster(self, {**request, "timeout": 60 if self.ready() and self.renews() else 0}).perform()

    def _switch(self, request):
        if request["step"] != "survey":
            return serve(request, lambda cycle, _timeout: FakeServices(self, cycle, 0))
        reply = serve(request)
        reply["facts"].update(booted(self.running[RUNTIME], self.running[KUBELET], pods=bool(self.pods)))
        reply["facts"]["switch"].update(nvidia=self.nvidia and bool(self.pods), hostname="Node-1", machine_id="m1")
        for unit, service in reply["facts"]["live"]["services"].items():
            service.update(started=self.started.get(unit, service["started"]), as_loaded=self.as_loaded.get(unit))
            service["argv"] += self.arguments.get(unit, [])
        for unit in (unit for unit, pid in self.pids.items() if not pid):
            reply["facts"]["live"]["services"][unit].update(pid=0, state="inactive", detail="dead", answer=None)
        return reply


class FakeServices:
    def __init__(self, world, cycle, timeout):
        self.world, self.cycle, self.timeout = world, cycle, timeout

    def stop_kubelet(self):
        self.world.happen("stop kubelet")
        self.world.pids[KUBELET] = 0

    def reload(self):
        self.world.happen("reload")
        self.world.as_loaded = {}

    def restart(self, unit):
        world = self.world
        if unit in self.cycle.start or world.pids.get(unit):
            world.pids[unit] = 0
            world.happen(f"restart {unit.split('.')[0]}")
            world.pids[unit], world.running[unit] = 100 + len(world.events), world.written(unit)
            world.started.pop(unit, None)
            if unit == KUBELET and not world.pods and world.pods_return():
                world.pods = [Sandbox("t", "agent-uid", "default/agent", 0, True)]

    def runtime_answers(self):
        return bool(self.world.pids[RUNTIME])

    def wait_for_runtime(self):
        if not self.runtime_answers():
            raise NodereadyError("the runtime did not answer")

    def sandboxes(self):
        return list(self.world.pods)

    def remove_pods(self):
        self.world.happen("remove pods")
        self.world.pods = []

    def remove_checkpoints(self):
        for path in self.cycle.checkpoints:
            (self.world.root / path[1:]).unlink(missing_ok=True)

    def try_sandbox(self, pod_network):
        self.world.trials.append(pod_network)
        if not self.world.starts_pods():
            raise NodereadyError("no pod can start")

    def has_pod_processes(self):
        return bool(self.world.pods)

    def kubelet_has_pod(self, _uid):
        return True

    def processes(self):
        return {unit: self.world.pids[unit] for unit in self.cycle.watch}

    def drivers(self):
        return {unit: self.world.running[unit] for unit in self.cycle.watch}

    def last_words(self, _unit):
        return ""


class FakeCluster(cluster.Cluster):
    BUDGET = 'error when evicting pods/"web-1" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod\'s disruption budget.\n'  # noqa: E501

    def __init__(self, world, request):
        super().__init__(request)
        self.world = world

    def _run(self, verb, *arguments, timeout=0):
        world = self.world
        if verb == "drain":
            world.happen("drain" + (" unconfirmed" if "--skip-wait-for-delete-timeout=1" in arguments else ""))
            return Output(int(world.budget_blocks), "", self.BUDGET)
        if verb == "patch":
            patch = json.loads(arguments[arguments.index("--patch") + 1])
            if patch["spec"]:
                world.happen("cordon" if patch["spec"]["unschedulable"] else "uncordon")
                world.cordoned_by = "nodeready" if patch["spec"]["unschedulable"] else None
            world.annotations = {key: value for key, value in patch["metadata"]["annotations"].items() if value}
            return Output(0, "", "")
        if arguments == ("nodes", "--no-headers"):
            return Output(0, f"{world.node_name} Ready <none> 1d v1.29.4\n{world.others}", "")
        if arguments[0] == "nodes":
            return Output(0, f"other m2\n{world.node_name} {world.machine_id}\n", "")
        found = self._object(*arguments[1].split("/")[-2:])
        return Output(0, json.dumps(found), "") if found else Output(1, "", "Error from server (NotFound): no")

    def _object(self, kind, name):
        world = self.world
        if kind == "configmaps":
            return {"data": {"kubelet": world.config_map}} if world.config_map else None
        if kind == "leases":
            world.renewals += world.renews()
            return {"spec": {"renewTime": world.renewals}}
        managers = [{"manager": world.cordoned_by, "fieldsV1": {"f:spec": {"f:unschedulable": {}}}}]
        ready = {"type": "Ready", "status": str(world.ready()), "message": "network plugin is not ready"}
        return name == world.node_name and {
            "metadata": {"resourceVersion": "1", "annotations": world.annotations, "managedFields": managers},
            "spec": {"unschedulable": bool(world.cordoned_by)},
            "status": {"conditions": [ready], "nodeInfo": {"machineID": world.machine_id}},
        }
