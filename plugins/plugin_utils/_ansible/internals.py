"""Every use of what Ansible does not promise to keep. `make compat` tries each on every ansible-core that we support.

When one is gone, the task fails and says so: going on without it could print a secret or act on the wrong hosts.
"""

from __future__ import annotations

import importlib
import inspect
import posixpath
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ansible.errors import AnsibleAuthenticationFailure, AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.release import __version__
from ansible.utils.display import Display

from ...module_utils._core.errors import NodereadyError

_RAW_OUTPUT_FROM = 3  # -vvv


class Unsupported(NodereadyError):
    def __init__(self, missing: str, purpose: str) -> None:
        super().__init__(
            f"ansible-core {__version__} lacks {missing}, which nodeready.k8s needs to {purpose}. "
            "Upgrade nodeready.k8s, or use an earlier ansible-core."
        )


def _reach(owner: object, path: str, purpose: str) -> Any:
    try:
        for name in path.split("."):
            owner = getattr(owner, name)
    except AttributeError:
        raise Unsupported(path, purpose) from None
    return owner


def _imported(module: str, name: str, purpose: str) -> Any:
    try:
        return _reach(importlib.import_module(module), name, purpose)
    except ImportError:
        raise Unsupported(module, purpose) from None


@contextmanager
def quiet_connection(action: ActionBase) -> Iterator[None]:
    """Without this, the ssh plugin prints a module's raw output at -vvv."""
    purpose = "keep secrets out of -vvv"
    previous = _reach(action, "_connection._play_context.no_log", purpose)
    connection, display = action._connection, Display()
    prints = max(display.verbosity, _reach(display, "log_verbosity", purpose)) >= _RAW_OUTPUT_FROM
    # The plugin's own comments plan to take this from elsewhere, and setting it would then do nothing.
    if prints and connection.transport == "ssh" and "_play_context.no_log" not in _source_of_ssh():
        raise Unsupported("_play_context.no_log in its ssh plugin", purpose)
    connection._play_context.no_log = True
    try:
        yield
    except AnsibleConnectionFailure as error:
        # It hides ssh's own error too. A command with no output fails again and says why; a wrong password
        # is not sent twice, since that could lock the account.
        if "censored" in str(error) and not previous and not isinstance(error, AnsibleAuthenticationFailure):
            connection._play_context.no_log = previous
            connection.exec_command("true", sudoable=False)
        raise
    finally:
        connection._play_context.no_log = previous


def _source_of_ssh() -> str:
    with suppress(ImportError, OSError):
        return inspect.getsource(importlib.import_module("ansible.plugins.connection.ssh"))
    return ""


@contextmanager
def temporary_files(action: ActionBase) -> Iterator[None]:
    """Afterwards, removes the folder on the node in which modules and their arguments were put."""
    purpose = "remove its files from the node"
    _reach(action, "_connection._shell.tmpdir", purpose)
    remove = _reach(action, "_remove_tmp_path", purpose)
    try:
        yield
    finally:
        remove(action._connection._shell.tmpdir)


def run_script(action: ActionBase, script: str) -> Mapping[str, Any]:
    """As the `raw` module runs a command, with become. The script is no argument, which -vvv and sudo would log."""
    purpose = "audit a node without Python"
    execute, connection = _reach(action, "_low_level_execute_command", purpose), _reach(action, "_connection", purpose)
    become = connection.become
    if connection.has_pipelining and not (become and (become.require_tty or become.name == "su")):
        return dict(execute("/bin/sh -s", in_data=script.encode("utf-8", "surrogateescape")))
    folder = _reach(connection, "_shell.tmpdir", purpose) or _reach(action, "_make_tmp_path", purpose)()
    path = _reach(action, "_transfer_data", purpose)(posixpath.join(folder, "collect.sh"), script)
    _reach(action, "_fixup_perms2", purpose)((folder, path))
    return dict(execute(f"/bin/sh {shlex.quote(path)}"))


def abandon_temporary_files(action: ActionBase) -> None:
    """For a node that cannot be reached, where removing them would fail too."""
    _reach(action, "_connection._shell", "give up on a node that cannot be reached").tmpdir = None


def untemplated_variables(task_vars: Mapping[str, Any], host: str) -> Mapping[str, Any]:
    variables: Mapping[str, Any] = _reach(task_vars["hostvars"], "raw_get", "keep a node's text from Jinja")(host)
    return variables


def extra_variables(action: ActionBase) -> Mapping[str, Any]:
    purpose = "read the variables of -e"
    load = _imported("ansible.utils.vars", "load_extra_vars", purpose)
    variables: Mapping[str, Any] = load(_reach(action, "_loader", purpose))
    return variables


def strategy_of(action: ActionBase) -> str:
    purpose = "keep batches apart"
    return str(_reach(_reach(action, "_task.get_play", purpose)(), "strategy", purpose))


def pattern_terms(pattern: object) -> list[str]:
    return list(_imported("ansible.inventory.manager", "split_host_pattern", "check nodeready_hosts")(pattern))


def matching_hosts(lookup: object, groups: Mapping[str, list[str]], pattern: object, limit: str | None) -> list[str]:
    purpose = "check nodeready_hosts"
    manager = _imported("ansible.inventory.manager", "InventoryManager", purpose)
    inventory = manager(_reach(lookup, "_loader", purpose), parse=False)
    for group, hosts in groups.items():
        inventory.add_group(group)
        for host in hosts:
            inventory.add_host(host, group=group)
    inventory.subset(limit)
    return [host.name for host in inventory.get_hosts(pattern)]


def runs_no_task() -> bool:
    """Whether ansible-playbook only checks or lists the playbook, for which it needs no inventory."""
    options = _imported("ansible.context", "CLIARGS", "check nodeready_hosts")
    return any(options.get(each) for each in ("syntax", "listtasks", "listtags", "listhosts"))


def is_vaulted(value: object) -> bool:
    """Before ansible-core 2.19, a vaulted text is no `str`. One that is not recognised is refused as no text."""
    return bool(getattr(value, "__ENCRYPTED__", False))
