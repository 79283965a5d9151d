"""Where things are in the state folder, and what a call does there."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sys
import time

from ..core import process
from . import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.shapes import Plan, Record, Workload

ASIDES = "asides"
"""The key under which the reasons for stepping aside are counted."""


def key_of(workload: Workload) -> str:
    return f"{workload['solver']}-{files.digest(workload)}"


class Home:
    """No method that a call uses raises for want of a usable state folder."""

    def __init__(self, path: str, writable: bool = True) -> None:
        self.path = path
        self.writable = writable
        self.records = os.path.join(path, "records")
        self.workloads = os.path.join(path, "workloads")
        self.damaged = os.path.join(path, "damaged")
        self.log = os.path.join(path, "learner.log")

    def cache_path(self, name: str) -> str:
        return os.path.join(self.path, "cache", f"{name}.json")

    def plan_path(self, key: str) -> str:
        return os.path.join(self.workloads, key, "plan.json")

    def plan(self, key: str) -> Plan | None:
        plan: Plan | None = files.read_or_none(self.plan_path(key))
        return plan

    def store(self, path: str, value: object) -> bool:
        if self.writable:
            with contextlib.suppress(OSError):
                files.write(path, value)
                return True
        return False

    def _add(self, key: str, value: object) -> bool:
        return self.store(os.path.join(self.records, f"{key}.{time.time_ns():x}-{os.urandom(4).hex()}.json"), value)

    def add_record(self, record: Record, wake: bool = True) -> None:
        if self._add(key_of(record["workload"]), record) and wake:
            self._wake_learner()

    def count_aside(self, solver: str, reason: str) -> None:
        # These can wait for the next solve, unless they pile up.
        if self._add(ASIDES, {"solver": solver, "reason": reason}) and len(files.names(self.records)) > 100:
            self._wake_learner()

    def try_lock(self, name: str) -> int | None:
        """A descriptor that holds the lock until it is closed, or None if another process has it."""
        descriptor = os.open(os.path.join(self.path, f"{name}.lock"), os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(descriptor)
            return None
        return descriptor

    def _wake_learner(self) -> None:
        """Start the learner unless one is there. It inherits the lock, so that a crowd starts only one."""

        def become_learner(lock: int) -> None:
            os.setsid()
            os.chdir("/")
            os.dup2(lock, 0)
            os.execv(sys.executable, [sys.executable, "-P", "-m", "solver_auto.learn.background", self.path])

        with contextlib.suppress(OSError):
            if (lock := self.try_lock("learner")) is not None:
                try:
                    process.detach(lambda: become_learner(lock), [lock])
                finally:
                    os.close(lock)
