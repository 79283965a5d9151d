"""Signals as events: a handler only wakes the loop that waits for it."""

import os
import select
import signal
from collections.abc import Callable, Sequence

from ..core.exits import Interrupted

# The signals that end a process, and that a caller or a scheduler may send to a solver.
FATAL = (
    signal.SIGINT,
    signal.SIGTERM,
    signal.SIGHUP,
    signal.SIGQUIT,
    signal.SIGALRM,
    signal.SIGUSR1,
    signal.SIGUSR2,
    signal.SIGXCPU,
)
CAUGHT = (*FATAL, signal.SIGTSTP, signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ)


class Signals:
    """While entered, signals queue up. The last two of `CAUGHT` are caught only to turn them into write errors."""

    def __init__(self) -> None:
        self.fatal: int | None = None
        self.forward: Callable[[int], None] = lambda number: None

    def __enter__(self) -> Signals:
        self._reader, self._writer = os.pipe()
        os.set_blocking(self._writer, False)
        signal.set_wakeup_fd(self._writer, warn_on_full_buffer=False)
        self._before = {number: signal.getsignal(number) for number in CAUGHT}
        for number, handler in self._before.items():
            # Under nohup a hang-up stays ignored. Solvers catch SIGINT even where the shell had it ignored.
            if handler != signal.SIG_IGN or number in (signal.SIGINT, signal.SIGCHLD):
                signal.signal(number, _note)
        return self

    def __exit__(self, *exception: object) -> None:
        self.restore()
        os.close(self._reader)
        os.close(self._writer)

    def restore(self) -> None:
        signal.set_wakeup_fd(-1)
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def wait(self, seconds: float | None, readable: Sequence[int] = (), writable: Sequence[int] = ()) -> bool:
        """Sleep until a signal comes, the time is up or a descriptor is ready. Return whether one is."""
        can_read, can_write, _ = select.select([self._reader, *readable], writable, [], seconds)
        if self._reader in can_read:
            can_read.remove(self._reader)
            for number in os.read(self._reader, 256):
                if number == signal.SIGTSTP:
                    self._suspend()
                elif number in FATAL:
                    self.fatal = number
                    self.forward(number)
        return bool(can_read or can_write)

    def raise_if_interrupted(self) -> None:
        self.wait(0)
        if self.fatal:
            raise Interrupted(self.fatal)

    def await_readable(self, descriptor: int) -> None:
        while not self.wait(None, [descriptor]) or self.fatal:
            self.raise_if_interrupted()

    def _suspend(self) -> None:
        self.forward(signal.SIGSTOP)
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, _note)
        self.forward(signal.SIGCONT)


def _note(number: int, frame: object) -> None:
    """The interpreter has already written the number to the wake-up pipe."""
