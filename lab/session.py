"""A lab: some nodes on one network, named so that projects and scenarios never meet."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from . import cache, container, host, network, programs, progress
from .cluster import Cluster, check_plan
from .node import Node
from .node_image import node_image, own_image
from .shell import COLLECTION, PODMAN, LabError, podman, run
from .spec import NodeSpec

SSH_CONFIG = """\
Host *
  User lab
  IdentityFile {folder}/key
  IdentitiesOnly yes
  ProxyCommand {podman} exec --interactive {name}-%h /usr/sbin/sshd -i
  StrictHostKeyChecking no
  UserKnownHostsFile /dev/null
  LogLevel ERROR
  KexAlgorithms curve25519-sha256
  ControlMaster auto
  ControlPersist 120
  ControlPath /run/{name}-%h.ssh
"""


class Lab:
    """Any process that names the same lab from the same project finds the same nodes.

    As a context manager it starts empty and is destroyed at the end.
    """

    def __init__(self, name: str) -> None:
        project = Path(os.environ.get("MOLECULE_PROJECT_DIRECTORY") or ".").resolve()
        self.name = f"nr-{cache.digest(str(project))[:6]}-{re.sub('[^a-z0-9_]+', '-', name.lower())}"
        self.folder = cache.home() / "labs" / self.name
        self.ssh_config = self.folder / "ssh_config"
        # A collections path that holds this very copy of the collection, wherever it is installed.
        self.collections = self.folder / "this_collection"
        self._label = f"nodeready.lab={self.name}"
        self._switch = f"{self.name}.switch"

    def __enter__(self) -> "Lab":
        self.destroy()
        return self

    def __exit__(self, *_: object) -> None:
        self.destroy()

    def __getitem__(self, name: str) -> Node:
        try:
            values = json.loads((self.folder / name / "spec.json").read_text())
        except FileNotFoundError:
            raise LabError(f"lab {self.name} has no node {name}") from None
        return Node(NodeSpec(**values), f"{self.name}-{name}", self._switch)

    def nodes(self) -> list[Node]:
        return [self[path.parent.name] for path in sorted(self.folder.glob("*/spec.json"))]

    def start(self, spec: NodeSpec, *, finish: bool = True) -> Node:
        return self.start_all([spec], finish=finish)[0]

    def start_all(self, specs: Iterable[NodeSpec], *, finish: bool = True) -> list[Node]:
        """Without `finish` the nodes only boot: they get no images, no pod network and no cluster."""
        specs = list(specs)
        for spec in specs:
            programs.check(spec)
        check_plan(specs)
        host.require(to_build=False)
        with cache.locked(self.name):
            self._open()
            nodes = [self._register(spec) for spec in specs]
        with progress.doing(f"starting {', '.join(node.name for node in nodes)}"), ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda node: self._create(node, finish=finish), nodes))
        if finish and (cluster := Cluster.of(nodes)):
            cluster.form(nodes)
        return nodes

    def snapshot(self, name: str) -> NodeSpec:
        """Saves a node as an image. Start the result, with any changes, for a first boot."""
        node = self[name]
        image = f"localhost/{self.name}:{name}"
        container.commit(node.container, self.folder / name, image)
        return replace(node.spec, image=image, address=None, overlays=(), files={})

    def commit(self, name: str) -> NodeSpec:
        """A snapshot of the node after a clean shutdown. The node is removed."""
        self[name].shut_down()
        spec = self.snapshot(name)
        self.remove(name)
        return spec

    def remove(self, name: str) -> None:
        container.remove(self[name].container)
        shutil.rmtree(self.folder / name)

    def destroy(self) -> None:
        if not shutil.which(PODMAN[0]) or os.geteuid():
            return  # Nothing can have been made, and creating will say what is missing.
        if names := podman("ps", "--all", "--filter", f"label={self._label}", "--format", "{{.Names}}").split():
            container.remove(*names)
        listed = podman("images", "--filter", f"label={self._label}", "--format", "{{.ID}}").split()
        if listed:
            podman("rmi", "--force", *dict.fromkeys(listed))
        shutil.rmtree(self.folder, ignore_errors=True)

    def inventory(self) -> dict[str, Any]:
        options = f"-F {shlex.quote(str(self.ssh_config))}"
        reach = {
            "ansible_user": "lab",
            "ansible_ssh_args": options,
            "ansible_ssh_common_args": options,  # testinfra reads this one
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        return {"nodeready_lab": {"vars": reach, "hosts": {node.name: None for node in self.nodes()}}}

    def ansible_environment(self) -> dict[str, str]:
        """The environment in which Ansible reaches this lab's nodes by name."""
        others = os.environ.get("ANSIBLE_COLLECTIONS_PATH", "~/.ansible/collections:/usr/share/ansible/collections")
        return {
            **os.environ,
            "ANSIBLE_COLLECTIONS_PATH": f"{self.collections}:{others}",
            "ANSIBLE_SSH_ARGS": f"-F {shlex.quote(str(self.ssh_config))}",
            "ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3",
            "ANSIBLE_PIPELINING": "true",
            "ANSIBLE_FORKS": "20",
        }

    def _open(self) -> None:
        if self.ssh_config.exists():
            return
        self.destroy()
        self.folder.mkdir(parents=True, mode=0o700)
        (self.collections / "ansible_collections/nodeready").mkdir(parents=True)
        (self.collections / "ansible_collections/nodeready/k8s").symlink_to(COLLECTION)
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / "key")
        network.create_switch(self._switch, self._label, node_image(), lifetime=4 * 3600)
        self.ssh_config.write_text(SSH_CONFIG.format(folder=self.folder, podman=shlex.join(PODMAN), name=self.name))

    def _register(self, spec: NodeSpec) -> Node:
        if (self.folder / spec.name).exists():
            raise LabError(f"lab {self.name} already has a node {spec.name}")
        taken = {node.spec.address for node in self.nodes()}
        if spec.address in taken:
            raise LabError(f"{spec.name}: address {spec.address} is taken")
        spec = replace(spec, address=spec.address or min(set(range(10, 255)) - taken))
        (self.folder / spec.name).mkdir()
        (self.folder / spec.name / "spec.json").write_text(json.dumps(asdict(spec)))
        return self[spec.name]

    def _create(self, node: Node, *, finish: bool) -> None:
        spec, key = node.spec, (self.folder / "key.pub").read_text()
        image = spec.image or (own_image(spec.base_image) if spec.base_image else node_image())
        container.create(node.container, self._label, image, spec, self.folder / spec.name, key)
        node.boot()
        if spec.base_image and spec.image is None:
            node.run("id lab || useradd --create-home --shell /bin/sh --password '*' lab; ssh-keygen -A")
        if spec.kubernetes and spec.image is None:
            # Enabled and stopped, as an image builder leaves it.
            node.run("systemctl enable --quiet kubelet")
        if finish and spec.pod_network:
            node.add_pod_network()
        if finish and spec.images:
            node.load_images()
