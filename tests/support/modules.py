"""Running the modules on a scratch root inside the test's own process, through the same requests as Ansible sends."""

import importlib

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.nodeready.k8s.plugins.module_utils._apply.rollback import roll_back
from ansible_collections.nodeready.k8s.plugins.module_utils._apply.writer import write
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.collector import collect
from ansible_collections.nodeready.k8s.plugins.module_utils._core import wire
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.node_half import serve
from ansible_collections.nodeready.k8s.plugins.modules._cri_wait import wait
from ansible_collections.nodeready.k8s.plugins.plugin_utils._ansible.declared import DeclaringAction, with_declared
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session

_NODE_HALVES = {"_collect": collect, "_apply": write, "_undo": roll_back, "_kubeadm": serve, "_cri_wait": wait}


class LocalTransport:
    """`facts` replaces collected facts, which lets a test stand in for a booted node."""

    def __init__(self, facts=None):
        self.calls, self.facts = [], facts or {}

    def __call__(self, module, request):
        assert request["root"] != "/", "tests never touch this machine's own root"
        self.calls.append(module)
        reply = wire.unpack(wire.answer(_NODE_HALVES[module], wire.pack(request)))
        reply.get("facts", {}).update(self.facts)
        return reply


def run_module(name, root, /, *, check=False, transport=None, **arguments):
    """The module's result, with its diff. Raises NodereadyError where the task would fail."""
    action = importlib.import_module(f"ansible_collections.nodeready.k8s.plugins.action.{name}").ActionModule
    validated = ArgumentSpecValidator(action.SPEC).validate({"root": str(root), **arguments})
    assert not validated.error_messages
    given = validated.validated_parameters
    given = with_declared(given) if issubclass(action, DeclaringAction) else given
    return action.perform(Session(transport or LocalTransport(), name, given, check, True))


def audit(root, **arguments):
    return run_module("node_audit", root, **arguments)


def repair(root, **arguments):
    return run_module("node_repair", root, **arguments)


def rollback(root, check=False, **arguments):
    return run_module("node_rollback", root, check=check, **arguments)


def with_node(root, work, **arguments):
    """`work(node)` on the resolved Node."""
    return Session(LocalTransport(), "test", {"root": str(root), **arguments}).examine(work)


def ids(result, least="warning"):
    rank = ["info", "warning", "error"].index
    return [finding["id"] for finding in result["findings"] if rank(finding["severity"]) >= rank(least)]


def drivers(result):
    return {side: result["node"][side]["cgroup_driver"]["value"] for side in ("runtime", "kubelet")}
