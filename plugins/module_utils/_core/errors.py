"""Errors that reach users as a message. Helpers raise them; entry points report them."""

from __future__ import annotations


class NodereadyError(Exception):
    """The base of every expected failure. Its text never quotes a file's contents."""


class Refusal(NodereadyError):
    """A change that would be unsafe, or would need a guess."""


class FileProblem(NodereadyError):
    """A file that its program cannot read or parse."""

    def __init__(self, path: str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}:{line}: {cause}" if line else f"{path}: {cause}")
        self.path = path
        self.cause = cause
        self.line = line


class Unreadable(FileProblem):
    """A file that we may not or will not read, although its program might: the result is unknown, not wrong."""


class Undecidable(NodereadyError):
    """A question that this node's files do not answer."""


class NotYet(Undecidable):
    """A question that the node's first boot will answer, so that it counts as neither a fault nor an unknown."""


class Invalid(NodereadyError):
    """A value that its program cannot use. The text says why and never quotes the value."""
