"""Starting, becoming and mirroring other processes."""

import os
import resource
import select
import signal
import sys
from collections.abc import Callable, Collection

from ..core.typing import NoReturn
from . import machine

CANNOT_START = 127
PYTHON = [sys.executable, "-EP"]  # Neither the caller's PYTHON variables nor the working folder may supply modules.


def restore_signals() -> None:
    """Undo what Python does to signals at start-up."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Our own files must not end the call. A solver that we become does not inherit a handler.
    signal.signal(signal.SIGXFSZ, lambda *_: None)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def limit_memory(most_bytes: float) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if most_bytes < (1 << 62 if soft == resource.RLIM_INFINITY else soft):
        resource.setrlimit(resource.RLIMIT_DATA, (int(most_bytes), hard))


def use_one_thread() -> None:
    """Call this before importing numpy: its idle threads would spin on the cores that lanes need."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


def close_descriptors(keep: Collection[int]) -> None:
    """Close everything above stderr, except `keep`."""
    low = 3
    for descriptor in sorted(keep):
        os.closerange(low, descriptor)
        low = descriptor + 1
    os.closerange(low, os.sysconf("SC_OPEN_MAX"))


def redirect(descriptor: int, path: str, flags: int) -> None:
    if (opened := os.open(path, flags, 0o600)) != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)


def fork(body: Callable[[], object]) -> int:
    """Run `body` in a child that never returns into the parent's code."""
    if pid := os.fork():
        return pid
    try:
        body()
        os._exit(0)
    finally:
        os._exit(CANNOT_START)


def run_apart(body: Callable[[], object], keep: Collection[int]) -> None:
    """Run `body` to its end, in a child that has none of the caller's descriptors but those in `keep`."""

    def let_go() -> None:
        for stream in {0, 1, 2}.difference(keep):
            redirect(stream, os.devnull, os.O_RDWR)
        close_descriptors([descriptor for descriptor in keep if descriptor > 2])
        body()

    os.waitpid(fork(let_go), 0)


def detach(body: Callable[[], object], keep: Collection[int]) -> None:
    """Likewise without waiting, in a process that is not our child, so that a solver that we become never meets it."""
    run_apart(lambda: fork(body), keep)


def is_alive(pid: int) -> bool:
    """Whether this user has such a process."""
    try:
        os.kill(pid, 0)
    except ProcessLookupError, PermissionError:
        return False
    return True


def die_with_parent(lifeline: int) -> None:
    """Lead a new process group, which is killed when the other end of the pipe `lifeline` closes."""

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    os.setpgid(0, 0)
    os.set_inheritable(lifeline, True)
    if not machine.kill_group_on_close(lifeline):
        detach(watch, [lifeline])
    elif select.select([lifeline], [], [], 0)[0]:
        os._exit(CANNOT_START)  # The parent died before the lifeline was armed.


def end_like(exit_code: int) -> NoReturn:
    """Exit with this code or, if it is negative, die of that signal."""
    if exit_code < 0:
        forbid_core_dumps()
        if -exit_code != signal.SIGKILL:
            signal.signal(-exit_code, signal.SIG_DFL)
        os.kill(os.getpid(), -exit_code)
        exit_code = 128 - exit_code
    os._exit(exit_code)
