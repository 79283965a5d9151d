"""Time a solver or a shim as a user's stopwatch would. `compare`, `make demo` and `make bench` all use this."""

import contextlib
import math
import os
import signal
import sysconfig
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

from ..engines.engine import STDERR, STDOUT, Command
from ..system import process
from ..system.child import Child
from ..system.signals import Signals

RESAMPLES = 2000  # Fifty then fall beyond each end of a 95% interval.


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    exit_code: int


def timed(command: Command, folder: str, environment: Mapping[str, str], deadline: float = math.inf) -> Timing | None:
    """Its output goes to `folder`. None if it has not ended by the deadline, on the monotonic clock."""

    def become() -> None:
        process.restore_signals()
        process.redirect(0, command.stdin, os.O_RDONLY)
        for stream, name in ((1, STDOUT), (2, STDERR)):
            process.redirect(stream, os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        os.chdir(command.cwd or ".")
        os.execve(command.argv[0], command.argv, environment)

    with Signals() as signals:
        started, child = time.monotonic(), Child(signals, become)
        try:
            while not child.has_ended():
                if (seconds_left := deadline - time.monotonic()) <= 0:
                    return None
                signals.wait(min(seconds_left, 1))
                signals.raise_if_interrupted()
            return Timing(time.monotonic() - started, child.cpu_seconds, child.exit_code or 0)
        finally:
            child.kill()


def shim_path(solver: str, folder: Path) -> str:
    """The installed command. A solver that the user has added gets a link in `folder`."""
    shim = Path(sysconfig.get_path("scripts"), f"{solver}-auto")
    if not shim.exists():
        (folder / shim.name).symlink_to(shim.with_name("solver-auto-shim"))
    return str(shim if shim.exists() else folder / shim.name)


class LearnerWatch:
    """The detached learner of a state folder is nobody's child, so its CPU time must be read while it lives."""

    def __init__(self, home: str) -> None:
        self._home, self._older = home, set(psutil.pids())
        self._learner: psutil.Process | None = None
        self._seconds: dict[int, float] = {}

    def look(self) -> None:
        with contextlib.suppress(psutil.Error):
            if not (self._learner and self._learner.is_running() and self._learner.status() != psutil.STATUS_ZOMBIE):
                newer = map(psutil.Process, set(psutil.pids()) - self._older)
                self._learner = next((one for one in newer if self._home in one.cmdline()), None)
            if self._learner:
                self._seconds[self._learner.pid] = sum(self._learner.cpu_times()[:2])

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """While something else is timed, so that the learner neither disturbs that nor gains time from it."""
        self.look()
        self._send(signal.SIGSTOP)
        try:
            yield
        finally:
            self._send(signal.SIGCONT)

    def _send(self, number: int) -> None:
        with contextlib.suppress(psutil.Error):
            if self._learner:
                self._learner.send_signal(number)

    def end(self) -> float:
        """Returns its CPU seconds."""
        self.look()
        self._send(signal.SIGKILL)
        return sum(self._seconds.values())


def resampled_speedups(bare_seconds: ArrayLike, our_seconds: ArrayLike) -> NDArray[np.float64]:
    """A bootstrap over the instances."""
    bare, ours = np.asarray(bare_seconds), np.asarray(our_seconds)
    chosen = np.random.default_rng(0).integers(len(bare), size=(RESAMPLES, len(bare)))
    speedups: NDArray[np.float64] = bare[chosen].sum(axis=1) / ours[chosen].sum(axis=1)
    return speedups


def interval(samples: Sequence[float] | NDArray[np.float64]) -> list[float]:
    """Of 95%."""
    return [float(end) for end in np.quantile(samples, [0.025, 0.975])]
