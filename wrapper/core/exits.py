"""The ways in which a call ends without a winner, or a command without its result."""

import os


class StepAside(Exception):
    """Hand this call to the real solver. The reason is counted, so it never holds the user's text."""


class Interrupted(Exception):
    """A signal ended the call while there was no solver to answer it."""

    def __init__(self, number: int) -> None:
        self.number = number


class Mistake(Exception):
    """A `solver-auto` command was given something that it cannot use. The message says what to do."""


def reason_for(error: Exception) -> str:
    """A name to count. An error's own message could hold the user's paths or data."""
    if isinstance(error, StepAside):
        return str(error)
    if isinstance(error, Mistake):
        return "mistake in the profile"
    if isinstance(error, OSError):
        return f"system error: {os.strerror(error.errno or 0)}"
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"internal error: {type(error).__name__} in {trace.tb_frame.f_code.co_qualname if trace else 'shim'}"
