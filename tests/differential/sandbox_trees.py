"""Handlers and CNI files for containerd, about half of them with one fault."""

import json
import random

PLUGINS, CONF_DIR = "/usr/lib/cni", "/etc/cni/net.d"
DAMAGE = ["not executable", "empty", "cut short", "an error page", "for IBM Z", "without its interpreter"]
CRI = 'plugins."io.containerd.grpc.v1.cri"'


class Tree:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.files, self.copies = {}, {}
        self.faults = {self.dice.choice(["program", "program", "file", "file", "network", "network"])}
        self.faults = self.faults if self.dice.random() < 0.7 else set()

    def pick(self, part, good, bad):
        return self.dice.choice(bad if part in self.faults and self.dice.random() < 0.3 else good)

    def program(self, path, source):
        state = self.pick("program", ["link", "link", "none"], [*DAMAGE, "absent", "absent", "link to nothing"])
        if state.startswith("link"):
            self.files[path] = {"link": source if state == "link" else "/opt/gone"}
        elif state != "absent":
            self.copies[path] = (source, state)
        return path

    def handler(self, name):
        table = f"{CRI}.containerd.runtimes.{name}"
        kind = self.pick("program", ["io.containerd.runc.v2"], ["io.containerd.runc.v2", "io.containerd.runsc.v1"])
        lines = [f"[{table}]", f'runtime_type = "{kind}"']
        if self.dice.random() < 0.3 and "runc" in kind:
            shim = self.program(f"/opt/trial/{name}/containerd-shim-runc-v2", "/usr/bin/containerd-shim-runc-v2")
            lines.append(f'runtime_path = "{shim}"')
        lines += [f"[{table}.options]", "SystemdCgroup = true"]
        choice = self.dice.random()
        if choice < 0.5:
            lines.append(f'BinaryName = "{self.program(f"/opt/trial/{name}/oci", "/usr/sbin/runc")}"')
        elif choice < 0.7:
            lines.append(f'BinaryName = "{self.pick("program", ["runc", ""], ["crun", "Runc"])}"')
        return lines

    def network(self, is_list):
        subnet = self.pick("network", ["10.244.9.0/24"], ["10.244.9.1/24", "{{ cidr }}", "10.244.9.0/31", None])
        ranges = {} if subnet is None else self.dice.choice([{"subnet": subnet}, {"ranges": [[{"subnet": subnet}]]}])
        ipam = {"type": self.pick("network", ["host-local"], ["host-local", "whereabouts"]), **ranges}
        main = {self.pick("network", ["type", "type", "Type"], ["type", "kind"]): "bridge", "ipam": ipam}
        name = self.pick("network", ["trial", "a_b.c"], ["trial", "", "my net", None])
        version = self.pick("network", ["0.3.0", "0.3.1", "0.4.0", "1.0.0"], ["1.1.0", "1.0", "0.5.0", 0.4])
        head = {"cniVersion": version, **({} if name is None else {"name": name})}
        chained = self.dice.choice([[], [{"type": self.pick("network", ["portmap"], ["port-map"])}]])
        return {**head, "plugins": self.pick("file", [[main, *chained]], [[], main])} if is_list else {**head, **main}

    def cni_file(self, stem):
        is_list = self.dice.random() < 0.7
        right = [".conflist"] if is_list else [".conf", ".json"]
        suffix = self.pick("file", right, [".conf", ".conflist", ".conflist.bak", ".yaml"])
        text = json.dumps(self.network(is_list), indent=self.dice.choice([None, 2]))
        spoilt = ["", text[:-9], "\ufeff" + text, text[:-1] + ",}", "# mine\n" + text, text + "}", {"link": "/gone"}]
        self.files[f"{CONF_DIR}/{stem}{suffix}"] = self.pick("file", [text, text.replace("\n", "\r\n")], spoilt)


def generate(seed):
    tree = Tree(seed)
    dice = tree.dice
    for stem in dice.sample(["05-a", "10-b", "9-c", "B"], dice.choice([1, 1, 2, 3])):
        tree.cni_file(stem)
    if dice.random() < 0.3:
        tree.files[f"{CONF_DIR}/99-unused.conf"] = "{"
    lines = ["version = 2", f"[{CRI}]", "restrict_oom_score_adj = true"]
    if dice.random() < 0.6:
        lines += [f"[{CRI}.cni]", 'bin_dir = "/opt/trial/cni"']
        for name in ("bridge", "host-local", "loopback", "portmap"):
            tree.program(f"/opt/trial/cni/{name}", f"{PLUGINS}/{name}")
    lines += [f"[{CRI}.containerd]", f'default_runtime_name = "{dice.choice(["runc", "other"])}"']
    tree.files["/etc/containerd/config.toml"] = "\n".join([*lines, *tree.handler("runc"), *tree.handler("other"), ""])
    return {"files": tree.files, "copies": tree.copies}


MIRROR = '[host."http://127.0.0.1:2"]\n'
HOSTS_FILES = [
    *(MIRROR, MIRROR.replace("\n", "\r\n"), "\ufeff" + MIRROR, MIRROR[:-2], MIRROR + MIRROR, "[host.http://a]\n"),
    *('server = "http://127.0.0.1:2"\n', 'server = "http://127.0.0.1:2"\n[host]\n', "server = 5\n" + MIRROR),
    *('[host."http://127.0.0.1:port"]\n', '[host."http://{{ mirror }}"]\n', '[host."127.0.0.1:2/v2/a"]\n'),
    *(
        f"{MIRROR}{line}\n"
        for line in (
            *('capabilities = ["Pull", "resolve"]', 'capabilities = ["pull, resolve"]', 'capabilities = "pull"'),
            *("skip_verify = true", 'skip_verify = "true"', "skip-verify = true", "override_path = 1", "ca = 5"),
            *('client = [["a"]]', 'header = "a"', 'header = {a = ["b"]}', "header = {a = 5}"),
        )
    ),
]
