"""A shell script as a list of simple commands. Whatever the shell would expand becomes LATER."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...module_utils._core.errors import Undecidable
from .parts import LATER

_TOKEN = re.compile(
    r"[ \t]+|\\\n|#[^\n]*|(?![<>]\()(?P<operator>\d?(?:<<<|<<-?|>>|[<>]&|>\|?|<)|&>>?|&&|\|\||;;|[\n;&|()])"
)
_PLAIN = re.compile(r"""[^ \t\n;&|()<>'"\\$`*?\[{~]+""")
# bash's process substitutions and arrays.
_PARENTHESES = re.compile(r"[<>]\(|(?<==)\(")
_QUOTED = re.compile(r"""[^"\\$`]+""")
_VARIABLE = re.compile(r"\$(?:[A-Za-z_]\w*|[\d@*#?$!-])")
_ONE_VARIABLE = re.compile(r'"?\$\{?(\w+)\}?"?')
_IN_HEREDOC = re.compile(r"\\([$`\\\n])|\$[({][^)}\n]{0,200}[)}]|\$\w+|`[^`\n]{0,200}`")
_OPENS, _CLOSES = ("if", "while", "until", "for", "case", "select"), ("fi", "done", "esac")
# Their status is an answer, so what follows `&&` may well not run.
_QUESTIONS = ("[", "[[", "test", "grep", "command", "which", "type", "false", "is-active", "is-enabled")


@dataclass
class Command:
    line: int
    words: list[str] = field(default_factory=list)
    # (path, append) for each redirection of standard output.
    outputs: list[tuple[str, bool]] = field(default_factory=list)
    stdin: str | None = None
    # The separators on both sides.
    before: str = "\n"
    after: str = "\n"
    # False in a branch, a loop or a function, and after `||`.
    certain: bool = True
    # The scripts that its words run, as in `$(...)`.
    substitutions: list[str] = field(default_factory=list)
    # The file that is its standard input.
    source: str | None = None
    # The head of the `for` loop whose variable is this command's program.
    loop: Command | None = None
    # `words` as they were typed.
    typed: list[str] = field(default_factory=list)
    in_block: bool = False
    # Whether its redirections are those of the block that ends before it.
    ends_group: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether the script's own shell runs it, whatever the commands before it return."""
        return not self.in_block and self.before in ("\n", ";", "&") and self.after not in ("|", "&")


def parse_script(text: str) -> list[Command]:
    """Raises Undecidable for a quote or a substitution that is never closed."""
    commands, blocks = [], list[tuple[str, bool]]()
    chain_certain, defining, loops = True, False, dict[str, Command]()
    for command in _Scanner(text).commands():
        words, command.ends_group = command.words, command.before == ")"
        chain_certain = command.before not in ("||", "&&", "|", "(") or (chain_certain and command.before != "||")
        if command.before == "(" and not defining:
            blocks.append(("(", chain_certain))
        while words and words[0] in (*_OPENS, *_CLOSES, "then", "else", "elif", "do", "!", "{", "}", "function"):
            word = words.pop(0)
            if word in _OPENS or word == "{":
                blocks.append((word, word == "{" and chain_certain and not defining))
                defining = False
            elif blocks and word in (*_CLOSES, "}"):
                blocks.pop()
                command.ends_group = True
            if word == "for" and words:
                loops[words[0]] = command
            defining = defining or word == "function"
            del words[: 1 if word == "function" else len(words) if word in ("for", "case", "select") else 0]
        innermost = blocks[-1][0] if blocks else ""
        if words and command.after == "(":
            defining, words[:] = True, []
        elif command.after == ")" and innermost == "case":
            words.clear()
        if len(blocks) > 100:
            raise Undecidable("its blocks are nested more than 100 deep")
        command.in_block = bool(blocks)
        command.certain = chain_certain and all(certain for _, certain in blocks)
        if command.after == ")" and innermost == "(" and not defining:
            blocks.pop()
        if command.after == "&&" and any(word in _QUESTIONS for word in words[:3]):
            chain_certain = False
        if words and command.in_block and (variable := _ONE_VARIABLE.fullmatch(command.typed[-len(words)])):
            command.loop = loops.get(variable[1])
        if words or command.outputs or command.substitutions:
            commands.append(command)
    return commands


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.line, self.counted = text, 0, 1, 0
        self.command = Command(1)
        self.heredocs: list[tuple[Command, str, bool, bool]] = []

    def commands(self) -> Iterator[Command]:
        """A command's `stdin` is complete only when the scan has passed the end of its line."""
        redirection = ""
        while self.at < len(self.text):
            token = _TOKEN.match(self.text, self.at)
            operator = token["operator"] if token else None
            if token is None:
                self._take_word(redirection)
                redirection = ""
                continue
            self.at = token.end()
            if operator and ("<" in operator or ">" in operator):
                redirection = operator
            elif operator:
                if operator == "\n":
                    self._read_heredocs()
                empty = not self.command.words and not self.command.outputs
                if not (empty and operator == "\n" and self.command.before in ("&&", "||", "|")):
                    self.command.after = operator
                    yield self.command
                    self.command = Command(self.line, before=operator)
        yield self.command

    def _take_word(self, redirection: str) -> None:
        command, start = self.command, self.at
        self.line, self.counted = self.line + self.text.count("\n", self.counted, start), start
        if not command.words and not redirection:
            command.line = self.line
        word = self._word()
        if not redirection:
            command.words.append(word)
            command.typed.append(self.text[start : self.at])
        elif redirection in ("<", "0<"):
            command.source = word
        elif redirection.endswith("<<<"):
            command.stdin = word + "\n"
        elif "<<" in redirection:
            self.heredocs.append((command, word, redirection.endswith("-"), word != self.text[start : self.at]))
        elif redirection.lstrip("1&") in (">", ">|", ">>"):
            command.outputs.append((word, redirection.endswith(">>")))

    def _word(self) -> str:
        pieces, quoted, text = [], False, self.text
        while self.at < len(text):
            character = text[self.at]
            if not quoted and character in " \t\n;&|()<>":
                if not _PARENTHESES.match(text, self.at):
                    break
                piece = self._parenthesised()
            elif run := (_QUOTED if quoted else _PLAIN).match(text, self.at):
                piece, self.at = run.group(), run.end()
            elif character == '"':
                piece, quoted, self.at = "", not quoted, self.at + 1
            elif character == "'":
                piece = self._up_to("'")
            elif character == "\\":
                piece, self.at = text[self.at + 1 : self.at + 2], self.at + 2
                piece = "" if piece == "\n" else "\\" + piece if quoted and piece not in '$`"\\' else piece
            elif character in "$`":
                piece = self._expansion()
            else:
                self.at += 1
                bare = character in "[{" and text[self.at : self.at + 1] in " \t\n[}"
                piece = character if bare else LATER
            pieces.append(piece)
        if quoted:
            raise Undecidable("a quote is never closed")
        return "".join(pieces)

    def _up_to(self, mark: str) -> str:
        start, end = self.at + 1, self.text.find(mark, self.at + 1)
        if end < 0:
            raise Undecidable("a quote is never closed")
        self.at = end + 1
        return self.text[start:end]

    def _expansion(self) -> str:
        start, opening = self.at, self.text[self.at : self.at + 2]
        if opening[0] == "`":
            self.command.substitutions.append(self._up_to("`"))
        elif opening in ("$(", "${"):
            self._skip_brackets(re.compile(r"[()]" if opening == "$(" else r"[{}]"))
            if opening == "$(" and not self.text.startswith("$((", start):
                self.command.substitutions.append(self.text[start + 2 : self.at - 1])
        elif variable := _VARIABLE.match(self.text, self.at):
            self.at = variable.end()
        else:
            self.at += 1
            return LATER if opening == "$'" else "$"
        return LATER

    def _parenthesised(self) -> str:
        start = self.at
        self._skip_brackets(re.compile(r"[()]"))
        inside = self.text[start : self.at - 1].partition("(")[2]
        # The items of an array are words, which `:` expands and does not run.
        self.command.substitutions.append(inside if self.text[start] in "<>" else ": " + inside.replace("\n", " "))
        return LATER

    def _skip_brackets(self, brackets: re.Pattern[str]) -> None:
        depth = 0
        for bracket in brackets.finditer(self.text, self.at):
            depth += 1 if bracket.group() in "({" else -1
            if not depth:
                self.at = bracket.end()
                return
        raise Undecidable("a substitution is never closed")

    def _read_heredocs(self) -> None:
        for command, mark, strip_tabs, literal in self.heredocs:
            lines = []
            while self.at < len(self.text):
                end = self.text.find("\n", self.at)
                end = len(self.text) if end < 0 else end
                line, self.at = self.text[self.at : end].lstrip("\t" if strip_tabs else ""), end + 1
                if line == mark:
                    break
                lines.append(line + "\n")
            body = "".join(lines)
            command.stdin = body if literal else _IN_HEREDOC.sub(lambda m: m[1].strip("\n") if m[1] else LATER, body)
        self.heredocs.clear()
