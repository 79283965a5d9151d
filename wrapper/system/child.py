"""A child process that cannot outlive the call, and nor can anything that it starts."""

import contextlib
import os
import signal
from collections.abc import Callable, Sequence

from . import machine, process
from .signals import CAUGHT, Signals


class Child:
    """`body` runs in a process group of its own, with no descriptor above stderr but those in `keep`."""

    def __init__(self, signals: Signals, body: Callable[[], object], keep: Sequence[int] = ()) -> None:
        self.exit_code: int | None = None
        self.cpu_seconds = 0.0
        self.waited_seconds = 0.0  # For a core, as of the last `has_ended`.
        lifeline, self._lifeline = os.pipe()

        def begin() -> None:
            process.close_descriptors([lifeline, *keep])
            process.die_with_parent(lifeline)
            signals.restore()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            body()

        # A signal that reached the child before it dropped our handlers would be lost.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, CAUGHT)
        try:
            self.pid = process.fork(begin)
            with contextlib.suppress(OSError):  # Whichever of us is first makes the group.
                os.setpgid(self.pid, self.pid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(lifeline)

    def send(self, number: int) -> None:
        if self.exit_code is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def has_ended(self, wait: bool = False) -> bool:
        if self.exit_code is None:
            self.waited_seconds = machine.waited_seconds(self.pid)  # Once it is reaped, nothing is left to ask.
            pid, status, usage = os.wait4(self.pid, 0 if wait else os.WNOHANG)
            if pid:
                self.send(signal.SIGKILL)  # Whatever it left behind.
                os.close(self._lifeline)
                self.exit_code = os.waitstatus_to_exitcode(status)
                self.cpu_seconds = usage.ru_utime + usage.ru_stime
        return self.exit_code is not None

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.has_ended(wait=True)
