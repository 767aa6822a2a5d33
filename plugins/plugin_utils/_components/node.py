"""A node's effective configuration: what every check, repair and report is a function of."""

from __future__ import annotations

from functools import cached_property

from ...module_utils._core.errors import NodereadyError, NotYet, Undecidable
from ...module_utils._core.origin import Origin, Setting
from .base.daemon import Daemon
from .base.machine import Machine
from .base.provisioner import Part
from .base.runtime import DRIVERS, Runtime
from .cluster.identity import Identity
from .cluster.static_pods import USUAL_FOLDER, StaticPod, read_static_pods
from .cni.model import PodNetwork
from .host.cloud_init import CloudInit
from .kubelet.model import KUBEADM_ASKS_DOCKER_BEFORE, KUBEADM_WRITES_SYSTEMD_FROM, Kubelet
from .runtimes import runtime_of


class Node(Machine):
    def later(self, part: Part) -> str | None:
        """Who will supply this part, while the node has not joined."""
        if part not in self.provisioner.supplies or self.kubelet.joined:
            return None
        mark = self.provisioner.configured_mark
        if part in ("kubelet", "runtime", "programs") and mark and self.files.exists(mark):
            return None
        return "the network add-on" if part == "cni" and self.provisioner.uses_kubeadm else self.provisioner.title

    @cached_property
    def kubelet(self) -> Kubelet:
        return (self.provisioner.kubelet_class or Kubelet)(self)

    @cached_property
    def runtime(self) -> Runtime:
        """The one this kubelet talks to. Raises NodereadyError when that cannot be told."""
        return runtime_of(self.kubelet)

    @cached_property
    def known_runtime(self) -> Runtime | None:
        """For checks that apply to one runtime only; the `cgroup` family reports why there is none."""
        try:
            return self.runtime
        except NodereadyError:
            return None

    @property
    def has_placeholder_kubelet(self) -> bool:
        return self.provisioner.replaces_kubelet_unit and bool(self.later("kubelet"))

    @cached_property
    def identity(self) -> Identity:
        return Identity(self.kubelet)

    @cached_property
    def pod_network(self) -> PodNetwork | None:
        """None without CNI, and for an embedded runtime, which brings its own plugins."""
        runtime = self.known_runtime
        if not runtime or runtime.embedded or any(each.unit.state != "loaded" for each in (runtime, self.kubelet)):
            return None
        settings = runtime.cni(self.kubelet)
        return PodNetwork(self, settings) if settings else None

    @cached_property
    def static_pods(self) -> list[StaticPod]:
        """Those in the usual folder while the kubelet names none. An embedded kubelet's are written at every start."""
        if self.kubelet.embedded or self.kubelet.unit.state != "loaded":
            return []
        return read_static_pods(self.files, self.kubelet.static_pods or USUAL_FOLDER)

    @cached_property
    def cloud_init(self) -> CloudInit:
        return CloudInit(self)

    @property
    def daemons(self) -> list[Daemon]:
        """The installed ones, in the order to restart them, one for each unit."""
        every = [*(self.known_runtime.daemons if self.known_runtime else ()), self.kubelet]
        return list({daemon.unit.name: daemon for daemon in every if daemon.installed}.values())

    @property
    def handler_drivers(self) -> dict[str, Setting]:
        """Those beside the default handler that someone has chosen to have."""
        every = self.runtime.handler_drivers
        return {name: each for name, each in every.items() if name not in self.provisioner.spare_handlers}

    @cached_property
    def kubelet_driver(self) -> Setting:
        """What the kubelet will use, after asking the runtime; on an image, after kubeadm has written its files."""
        kubelet, runtime = self.kubelet, self.known_runtime
        if not kubelet.embedded and (tool := self.later("kubelet")):
            raise NotYet(f"{tool} sets the kubelet's cgroup driver at first boot")
        own = kubelet.own_driver
        reported = self.runtime.reported_driver if kubelet.asks_runtime else None
        if reported:
            note = f"{self.runtime.name}'s answer to the kubelet"
            return Setting(reported.value, Origin(reported.origin.path, reported.origin.line, note)).over(own)
        if own and own.value not in DRIVERS:
            note = "not exactly systemd, which the kubelet takes as cgroupfs"
            return Setting("cgroupfs", Origin(own.origin.path, own.origin.line, note), own.overridden)
        if own:
            return own
        if kubelet.embedded and (given := kubelet.driver_given(self.runtime)):
            return given
        return self._kubeadm_driver(runtime) if kubelet.pending else self._default_driver()

    def _default_driver(self) -> Setting:
        path = self.kubelet.config_path
        return Setting("cgroupfs", Origin(path, note=f"{'not set, so ' if path else ''}the kubelet's default"))

    def _kubeadm_driver(self, runtime: Runtime | None) -> Setting:
        if not self.has_program("kubeadm"):
            raise Undecidable("the kubelet has no configuration yet, and there is no kubeadm to write it")
        version = self.kubelet.require_version()
        if version < KUBEADM_ASKS_DOCKER_BEFORE and runtime and runtime.protocol == "docker":
            return Setting(runtime.cgroup_driver.value, Origin(note=f"kubeadm {version} will copy Docker's"))
        driver = "systemd" if version >= KUBEADM_WRITES_SYSTEMD_FROM else "cgroupfs"
        return Setting(driver, Origin(self.kubelet.config_path, note=f"what kubeadm {version} will write by default"))
