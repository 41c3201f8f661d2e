"""Failures that a user can act on. Their message is one line that names the cause."""


class SpinmeterError(Exception):
    """Shown as its message, without a traceback."""


class BadInput(SpinmeterError):
    """A file, feed, page or message that can't be used as it is."""


class Unavailable(SpinmeterError):
    """The database or the broker doesn't answer; the same call may work later."""
