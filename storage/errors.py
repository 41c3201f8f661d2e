"""Failures that a user can act on. Their message is one line that names the cause."""

from collections.abc import Mapping
from typing import Any, TypeVar

Error = TypeVar("Error", bound=BaseException)


class SpinmeterError(Exception):
    """Shown as its message, without a traceback."""


class BadInput(SpinmeterError):
    """A file, feed, page or message that can't be used as it is."""


class Unavailable(SpinmeterError):
    """The database or the broker doesn't answer; the same call may work later."""

    def __init__(self, message: str, service: str = "database") -> None:
        super().__init__(message)
        self.service = service  # pickle carries it, from a child process, with the other attributes


def first_of(errors: BaseExceptionGroup[Error]) -> Error:
    first = errors.exceptions[0]
    return first_of(first) if isinstance(first, BaseExceptionGroup) else first


def cause_of(fault: Mapping[str, Any], unknown: str = "unknown") -> str:
    """One of pydantic's faults, without its place or the value, which may be a secret."""
    return unknown if fault["type"] == "extra_forbidden" else str(fault["msg"]).removeprefix("Value error, ")
