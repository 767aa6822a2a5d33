"""Seeded containerd configurations, with the mistakes that people make."""

import random

from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.containerd.faults import find_faults
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.machine import Machine
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.options import Options

from .random_data import random_toml

MAIN = "/etc/containerd/config.toml"
SHORT, GRPC = "cri", "io.containerd.grpc.v1.cri"
RUNTIME, IMAGES = "io.containerd.cri.v1.runtime", "io.containerd.cri.v1.images"
RUNC = "io.containerd.runc.v2"
PAUSE = [f"registry.k8s.io/pause:{tag}" for tag in ("3.7", "3.9", "3.10.1")]
DRIVER_KEYS = [
    *["SystemdCgroup"] * 8,
    "systemdCgroup",
    "systemdcgroup",
    "SYSTEMDCGROUP",
    "SystemdCGroup",
    "systemd_cgroup",
]


def random_tree(seed, newest_config):
    rng = random.Random(seed)
    version = rng.choice([None, 1, 2, 2, 2, newest_config, newest_config, newest_config])
    main = _file(rng, version, newest_config)
    files = {MAIN: main}
    if rng.random() < 0.6:
        for name in rng.sample(["10-a.toml", "50-b.toml", "Z.toml", "off.conf"], rng.randrange(1, 4)):
            own = version if rng.random() < 0.7 else rng.choice([None, 2, newest_config])
            files[f"/etc/containerd/conf.d/{name}"] = _file(rng, own, newest_config)
        patterns = [*["/etc/containerd/conf.d/*.toml"] * 6, "conf.d/*.toml", "conf.d/10-a.toml", "config.toml"]
        main["imports"] = rng.sample(patterns, rng.randrange(1, 3))
        if rng.random() < 0.2:
            rng.choice(list(files.values())[1:])["imports"] = ["../last.toml"]
            files["/etc/containerd/last.toml"] = _file(rng, version, newest_config)
    if rng.random() < 0.03:
        del files[MAIN]
    dotted = rng.random() < 0.3
    return {path: _damage(rng, random_toml(rng, data, dotted)) for path, data in files.items()}


def faults_of(config):
    return find_faults(config, Machine(config.files, {}, Options.from_arguments({})))


def state_of(faults):
    """The daemon as a client finds it."""
    if any(fault.stops_daemon for fault in faults):
        return "dead"
    return "no CRI" if any(fault.effect.name.startswith("CRI") for fault in faults) else "up"


def _damage(rng, text):
    if rng.random() < 0.02:
        return "\ufeff" + text
    if rng.random() < 0.02:
        return text + "[timeouts]\n[timeouts]\n"
    return text.replace("= {", "= {\n", 1) if rng.random() < 0.05 else text


def _file(rng, version, newest_config):
    data = {"version": version} if version else {}
    if rng.random() < 0.08:
        data["disabled_plugins"] = rng.choice([[], [SHORT], [GRPC], [RUNTIME], ["io.containerd.snapshotter.v1.zfs"]])
    if rng.random() < 0.15:
        return data
    style = version or 1 if rng.random() < 0.85 else rng.randint(1, newest_config + 1)
    cri, images = _cri(rng), _images(rng)
    if style >= 3:
        sandbox = images.pop("sandbox_image", None)
        images.update({} if not sandbox else {"pinned_images": {"sandbox": sandbox}})
        plugins = {RUNTIME: cri, IMAGES: images}
    else:
        plugins = {SHORT if style == 1 else GRPC: {**cri, **images}}
    return {**data, "plugins": {name: table for name, table in plugins.items() if table or rng.random() < 0.3}}


def _sometimes(rng, choices):
    return {key: rng.choice(values) for key, (chance, *values) in choices.items() if rng.random() < chance}


def _images(rng):
    mirrors = {"docker.io": {"endpoint": ["https://mirror.lab.example"]}}
    registry = _sometimes(rng, {"config_path": (0.2, "/etc/containerd/certs.d", ""), "mirrors": (0.15, mirrors)})
    return {**_sometimes(rng, {"sandbox_image": (0.4, *PAUSE)}), **({"registry": registry} if registry else {})}


def _cri(rng):
    size = rng.choice(
        [*["max_container_log_line_size"] * 6, "MAX_CONTAINER_LOG_LINE_SIZE", "Max_Container_Log_Line_Size"]
    )
    cri = _sometimes(
        rng,
        {
            size: (0.3, *range(1000, 1020), 0, "1000"),
            "cni": (0.25, {"conf_dir": "/etc/cni/a"}, {"conf_dir": "/etc/cni/b"}, {"max_conf_num": 2}),
            "systemd_cgroup": (0.06, True, False),
        },
    )
    names = rng.choice([[], ["runc"], ["runc"], ["runc"], ["runc", "nvidia"], ["nvidia"], ["kata", "runc"]])
    containerd = _sometimes(rng, {"default_runtime_name": (0.25, "runc", *names, *names), "no_pivot": (0.02, True)})
    if names or rng.random() < 0.05:
        containerd["runtimes"] = {name: _handler(rng, name) for name in names}
    if rng.random() < 0.03:
        containerd["default_runtime"] = _handler(rng, "default")
    return {**cri, **({"containerd": containerd} if containerd else {})}


def _handler(rng, name):
    if name == "kata":
        return {"runtime_type": "io.containerd.kata.v2"}
    handler = _sometimes(rng, {"runtime_type": (0.85, RUNC), "SystemdCgroup": (0.05, True)})
    options = {
        rng.choice(DRIVER_KEYS): rng.choice([*[True] * 12, *[False] * 6, "true"])
        for _ in range(rng.choice([0, 1, 1, 1, 2]))
    }
    options.update(_sometimes(rng, {"BinaryName": (0.5 if name == "nvidia" else 0.1, "/usr/local/judge/runc")}))
    return {**handler, **({"options": options} if options or rng.random() < 0.3 else {})}
