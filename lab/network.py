"""A lab's network: a bridge inside a container of its own, with no way out."""

from .shell import ULIMITS, podman, run

PREFIX = "192.0.2"
GATEWAY = f"{PREFIX}.1"


def create_switch(switch: str, label: str, image: str, lifetime: int) -> None:
    podman(
        *("run", "--detach", "--name", switch, "--label", label, "--network", "none", "--memory", "64m"),
        *(*ULIMITS, "--timeout", str(lifetime), image, "sleep", "infinity"),
    )
    _ip(_pid(switch), "link add lab0 type bridge", f"address add {GATEWAY}/24 dev lab0", "link set lab0 up")


def plug_in(switch: str, container: str, number: int, *, static: bool) -> None:
    node = _pid(container)
    # The old cable of a rebooted node may not have gone yet, so each boot names its own.
    port = f"port{node}"
    _ip(
        _pid(switch),
        f"link add {port} type veth peer name eth0 address 02:00:00:00:00:{number:02x} netns {node}",
        f"link set {port} master lab0 up",
    )
    # The kubelet finds its address through the default route. The gateway forwards nothing.
    addressing = (f"address add {PREFIX}.{number}/24 dev eth0", f"route add default via {GATEWAY}") if static else ()
    _ip(node, "link set eth0 up", *addressing)


def _pid(container: str) -> str:
    return podman("container", "inspect", "--format", "{{.State.Pid}}", container)


def _ip(pid: str, *commands: str) -> None:
    run("nsenter", f"--net=/proc/{pid}/ns/net", "ip", "-batch", "-", stdin="\n".join(commands) + "\n")
