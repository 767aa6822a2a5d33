"""A program's own words: which of its lines tells why it failed, and that line as plain text."""

from __future__ import annotations

import json
import re
from typing import Sequence

MAX_QUOTE, THEN = 700, "; then: "
_KLOG = re.compile(r"([IWEF])\d{4} [\d:.]+ +\d+ [\w.-]+:\d+\] ")
_STRING = r'"(?:[^"\\]|\\.)*"?'
_FIELD = re.compile(rf"(?:^|\s)([\w.]+)=({_STRING}|\S*)")
_ERROR_FIELDS = ("err", "error")
_PLACE_FIELDS = ("path", "file", "image", "plugin", "id", "networkReady")
_WRAPPING = re.compile(r"rpc error: code = \w+ desc = |^(?:command failed|Unhandled Error|Error): | \"\*{8}\"")
_ENDS_THE_PROGRAM = re.compile(
    r"^(?:F\d{4} |panic: |fatal error: |Error: |containerd: |dockerd: |unknown (?:shorthand )?flag|flag provided but)"
    r'|level=(?:fatal|panic)|"level":"(?:fatal|panic)"|"command failed"|^SIG[A-Z]+: '
    r"|[Ff]ailed to (?:run|start) (?:Kubelet|Container)"
)
_IS_NO_ERROR = re.compile(
    r'^[IW]\d{4} |level=(?:info|debug|trace|warning)|"level":"(?:info|debug|warn)"|^\{"ts":[^{]*?"v":\d'
    # What healthy programs say too, or say of the error before it.
    r"|^Flag --\S+ has been deprecated|^modprobe: |^\[signal |^See '|^exit status|^\s"
    r"|path does not exist, ignoring|Failed to set rlimit|exiting analyzeLines|with oom score|checkpoint is not found"
    r"|failed to load cni during init|Skipping pod synchronization"
    r"|separate container filesystem|Failed creating a mirror|RuntimeConfig from runtime"
)
# The kubelet ends with its try at a second way, after it has said what is wrong with the first. C code aborts likewise.
_FOLLOWS_THE_CAUSE = re.compile(r"unable to load bootstrap kubeconfig|^SIGABRT: ")


def plain(line: str, *, whole: bool = False) -> str:
    """Without the time, the source file and the escapes of klog, logrus and JSON logs."""
    prefix = _KLOG.match(line)
    text = line[prefix.end() :] if prefix else line
    headline = re.match(_STRING, text) if prefix else None
    if text.startswith('{"'):
        text = _sentence(_json_fields(text)) or text
    elif headline or text.startswith('time="'):
        pairs = _FIELD.findall(
            re.sub(r"=<\s+(.*?)\s+>", _as_string, text[headline.end() if headline else 0 :], flags=re.S)
        )
        fields = {name: _unquoted(value) for name, value in pairs}
        text = _sentence({"msg": _unquoted(headline[0]), **fields} if headline else fields) or text
    text = " ".join(re.sub(r"\\+[nt]", " ", re.sub(r'\\+"', '"', text)).split())
    text = "".join(each for each in _WRAPPING.sub("", text) if each.isprintable())
    return text if whole or len(text) <= MAX_QUOTE else f"{text[: MAX_QUOTE // 2]} ... {text[-MAX_QUOTE // 2 :]}"


def _as_string(match: re.Match[str]) -> str:
    return "=" + json.dumps(match[1], ensure_ascii=False)


def _unquoted(value: str) -> str:
    return re.sub(r'^"|(?<!\\)"$', "", value)


def _json_fields(text: str) -> dict[str, str]:
    """By pattern, since masking may have cut the line short."""
    return {name: _unquoted(value) for name, value in reversed(re.findall(rf'"(\w+)":({_STRING})', text))}


def _sentence(fields: dict[str, str]) -> str:
    said = ": ".join(fields[name] for name in ("msg", *_ERROR_FIELDS) if fields.get(name))
    places = [f"{name} {fields[name]}" for name in _PLACE_FIELDS if fields.get(name, "") not in said]
    return said and said + (f" ({', '.join(places)})" if places else "")


def is_error(line: str) -> bool:
    return bool(_ENDS_THE_PROGRAM.search(line) or not _IS_NO_ERROR.search(line))


def fatal_words(lines: Sequence[str]) -> str | None:
    """The error that the program itself gave as its reason to stop."""
    at = next((at for at in reversed(range(len(lines))) if _ENDS_THE_PROGRAM.search(lines[at])), None)
    if at is None:
        return None
    before = [line for line in lines[:at] if is_error(line)][-1:] if _FOLLOWS_THE_CAUSE.search(lines[at]) else []
    return THEN.join(map(plain, (*before, lines[at])))


def last_words(lines: Sequence[str]) -> str | None:
    """Of a program that has exited, given the lines of that one run."""
    return fatal_words(lines) or next((plain(line) for line in reversed(lines) if is_error(line)), None)
