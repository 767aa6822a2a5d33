"""Structured settings to the text of a drop-in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils._core.errors import Refusal
from ....module_utils._systemd.directives import SECTIONS, closest, home_of, sections_of
from ....module_utils._systemd.env_file import VARIABLE_NAME
from ....module_utils._systemd.names import is_unit_name
from ....module_utils._systemd.presets import LINK_SUFFIXES
from ....module_utils._systemd.words import quote_word
from .values import FORMS
from .word_lists import WORD_LISTS, as_words

HEADER = "# Managed by nodeready.k8s.\n"
# systemd can only add to these; an empty assignment does nothing.
DEPENDENCIES = frozenset(
    """After Before Wants Requires Requisite BindsTo PartOf Upholds Conflicts OnFailure OnSuccess PropagatesReloadTo
    ReloadPropagatedFrom PropagatesStopTo StopPropagatedFrom JoinsNamespaceOf Sockets""".split()
)
_CANNOT_RESET = DEPENDENCIES | {"RequiresMountsFor", "WantsMountsFor", *LINK_SUFFIXES}
_COMMAND = re.compile(r"Exec(Condition|Start|StartPre|StartPost|Reload|Stop|StopPre|StopPost)")
# In these a percent sign is a percentage, and specifiers are not expanded.
_PERCENTAGES = re.compile(r"CPUQuota|TasksMax|(Startup|Default)?Memory[A-Z]\w*|ManagedOOM\w+")
# These take several values on one line, where a further line would replace or mean something else.
_ONE_LINE = ("Delegate", "DisableControllers", "CPUAffinity", "AllowedCPUs", "AllowedMemoryNodes")
# systemd fails to parse an empty value of these, and keeps the earlier one.
_NEVER_EMPTY = re.compile(r"Standard(Input|Output|Error)|Restart(Sec)?|Type|Limit[A-Z]+|Timeout(Start|Stop)?Sec")
_OCTAL = re.compile(r"UMask|SocketMode|\w*DirectoryMode")
_LISTS = re.compile(
    r"(Condition|Assert|Listen|On|Path|Restrict|SystemCall|IPAddress|SocketBind|IO(Read|Write|Device))\w+|Documentation"
    r"|\w*(Environment|EnvironmentFile|Paths|Directory|Directories|Credential|CredentialEncrypted|ExitStatus|MountsFor)"
    r"|DeviceAllow|SupplementaryGroups|CapabilityBoundingSet|AmbientCapabilities|TemporaryFileSystem|Symlinks"
    r"|LogExtraFields|LogFilterPatterns|OpenFile|MountImages|ExtensionImages|SecureBits|BPFProgram|NFTSet"
)
_SPECIFIER = re.compile("%[A-Za-z]")
_REPEATABLE = re.compile(r"(Condition|Assert)\w+|On\w+Sec|EnvironmentFile")


def accumulates(key: str) -> bool:
    """Whether a further line adds to the directive, where otherwise it replaces it."""
    if key in FORMS and not _REPEATABLE.fullmatch(key):
        return False
    return bool(key in DEPENDENCIES or _LISTS.fullmatch(key) or _COMMAND.fullmatch(key))


def place_settings(unit: str, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Directives by section. A section's name as a key holds directives that our table does not know."""
    placed: dict[str, dict[str, Any]] = {section: {} for section in sections_of(unit)}
    for key, value in settings.items():
        explicit = key in SECTIONS and isinstance(value, Mapping)
        for name, each in value.items() if explicit else [(key, value)]:
            section = _section(unit, str(name), key if explicit else None)
            if name in placed[section]:
                raise Refusal(f"settings: {name} is given twice")
            placed[section][name] = each
    return placed


def _section(unit: str, key: str, given: str | None) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", key):
        raise Refusal(f"settings: {key!r} is not the name of a directive")
    if given and given not in sections_of(unit):
        raise Refusal(f"settings: {unit} has no [{given}] section")
    if key in ("Alias", "Also", "DefaultInstance"):
        raise Refusal(f"settings: {key} acts only during `systemctl enable`, so it would do nothing here")
    home = given if given and key in SECTIONS[given] else home_of(key, unit)
    if home and given and home != given:
        raise Refusal(f"settings: systemd ignores {key} under [{given}]; it belongs under [{home}]")
    section = home or given
    if section is None:
        meant = closest(key, unit)
        hint = f"did you mean {meant}?" if meant else "if it is a new one, nest it under its section's name"
        raise Refusal(f"settings: {key} is not a directive of {unit}; {hint}")
    return section


def unit_names(key: str, value: Any, specifiers: bool = False) -> list[str]:
    items = value if isinstance(value, list) else [value]
    names = [name for item in items for name in _scalar(key, item).split()]
    for name in names:
        if not is_unit_name(re.sub(r"%\w", "x", name) if specifiers else name):
            raise Refusal(
                f"settings: {key} takes unit names with their suffix, such as containerd.service; not {name!r}"
            )
    return names


def render_dropin(
    unit: str,
    settings: Mapping[str, Any],
    *,
    oneshot: bool = False,
    specifiers: bool = False,
    release: int | None = None,
) -> str:
    """Without `specifiers`, a percent sign is text. `release` is systemd's, when it is known."""
    blocks = []
    for section, directives in place_settings(unit, settings).items():
        lines = []
        for key, value in directives.items():
            for text in _values(key, value, oneshot, specifiers):
                if text and (section, key) != ("Mount", "Type") and not (specifiers and _SPECIFIER.search(text)):
                    _require_form(key, text, release)
                literal = not specifiers and not _PERCENTAGES.fullmatch(key)
                lines.append(f"{key}={text.replace('%', '%%') if literal else text}\n")
        blocks += [f"[{section}]\n" + "".join(lines)] if lines else []
    return HEADER + "\n".join(blocks)


def _require_form(key: str, text: str, release: int | None) -> None:
    form = FORMS.get(key)
    if form and not form.accepts(text, release):
        why = f"systemd {release} is too old for" if form.accepts(text, None) else "systemd would reject"
        raise Refusal(f"settings: {why} this value of {key}; it takes {form.describe(release)}")


def _values(key: str, value: Any, oneshot: bool, specifiers: bool) -> Iterator[str]:
    items = list(value) if isinstance(value, list) else [value]
    reset = not items or items[0] in (None, "")
    items = items[1:] if reset else items
    if key in _CANNOT_RESET and reset and value != []:
        raise Refusal(f"settings: systemd cannot reset {key} in a drop-in; override the whole unit file instead")
    if not items and (_NEVER_EMPTY.fullmatch(key) or _OCTAL.fullmatch(key)):
        hint = ', or "null" in quotes' if key.startswith("Standard") else ""
        raise Refusal(f"settings: systemd ignores an empty {key}=; give the value that you want{hint}")
    if _OCTAL.fullmatch(key) and any(item and not isinstance(item, str) for item in items):
        raise Refusal(f'settings: put the value of {key} in quotes, such as "0027", since YAML reads 0027 as 23')
    if key in DEPENDENCIES or key in LINK_SUFFIXES:
        yield from [" ".join(unit_names(key, items, specifiers and key in DEPENDENCIES))] if items else []
        return
    if key == "ExecStart" and not oneshot:
        if len(items) > 1:
            raise Refusal(
                "settings: only a Type=oneshot service takes several ExecStart; nest a list to give one's words"
            )
        reset = True
    if len(items) > 1 and key not in _ONE_LINE and not accumulates(key):
        raise Refusal(f"settings: {key} takes one value, not a list")
    if reset and key not in _CANNOT_RESET:
        yield ""
    if key in _ONE_LINE and items:
        items = [" ".join(_scalar(key, item) for item in items)]
    for item in items:
        if key == "Environment":
            yield from _assignments(item)
        elif _COMMAND.fullmatch(key) and isinstance(item, list):
            yield " ".join(quote_word(_text(key, word).replace("$", "$$")) for word in item)
        elif key in WORD_LISTS and (text := _scalar(key, item)) and not (specifiers and _SPECIFIER.search(text)):
            yield as_words(key, text, is_item=isinstance(value, list))
        else:
            yield _scalar(key, item)


def _assignments(item: Any) -> Iterator[str]:
    if isinstance(item, Mapping):
        pairs = [(str(name), _text("Environment", value)) for name, value in item.items()]
    else:
        name, equals, value = _text("Environment", item).partition("=")
        pairs = [(name if equals else "", value)]
    for name, value in pairs:
        if not VARIABLE_NAME.fullmatch(name):
            raise Refusal(
                "settings: Environment takes NAME=value items or a mapping, with letters, digits and _ in names"
            )
        yield quote_word(f"{name}={value}")


def _text(key: str, value: Any) -> str:
    if value is None or isinstance(value, (list, Mapping)) or "\0" in str(value):
        raise Refusal(f"settings: {key} takes text, numbers or booleans")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _scalar(key: str, value: Any) -> str:
    text = ("yes" if value else "no") if isinstance(value, bool) else _text(key, value).strip()
    if "\n" in text or "\r" in text or (len(text) - len(text.rstrip("\\"))) % 2:
        raise Refusal(
            f"settings: a value of {key} has a line break or ends with a backslash, which would run into the next line"
        )
    return text
