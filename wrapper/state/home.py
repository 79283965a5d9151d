"""Where things are in the state folder, and what a call does there."""

import contextlib
import os
import re
import time
from collections.abc import Iterator

from ..core.shapes import Record, Steering, Workload
from ..core.typing import Any
from ..system import disk
from . import files, locks

LOCK_WAIT_SECONDS = 3
LEDGER = "ledger"
"""The key under which reasons for stepping aside are counted, and the totals of workloads that had to make room."""
CONFIG_COPY = "config"  # In the cache. It names programs to run, so it is never copied elsewhere.
NOT_FOUND = "the real solver was not found"
# While the learner is stuck, calls stop adding records at the first number, unless their own workload has few waiting.
MOST_WAITING, FEW_WAITING = 10_000, 100

# The state folder may hold the user's files too. We look only at those whose names have the form of ours.
_KEY = rf"(?:{LEDGER}|[^./]+-[0-9a-f]{{8}})"
_RECORD = rf"{_KEY}\.[0-9a-f]+-[0-9a-f]{{8}}(?:\.killed)?\.json(?:\.gz)?"
_NAMES = {
    "cache": rf"{_KEY}\.json",
    "steering": rf"{_KEY}\.json",
    "running": _RECORD,
    "records": _RECORD,
    "history": _RECORD,
    "answers": rf"{_KEY}\.[0-9a-f]{{64}}",
    "workloads": _KEY,
    "kept": _KEY,
    "starts": rf"{_KEY}\.\d+\.json",
    "damaged": r"[0-9a-f]{15,16}\.(?:cache|steering|running|records|workloads|starts)\..+",
}


def key_of(workload: Workload) -> str:
    return f"{workload['solver']}-{files.digest(workload)}"


def new_id() -> str:
    """Ids sort by time, but nothing else rests on the clock."""
    return f"{time.time_ns():x}-{os.urandom(4).hex()}"


class Home:
    """No method that a call uses raises for want of a usable state folder."""

    def __init__(self, path: str, writable: bool = True) -> None:
        self.path = path
        self.writable = writable
        self.has_learner = True  # Otherwise the process that started us sees to the records.
        self.cache = os.path.join(path, "cache")
        self.running = os.path.join(path, "running")
        self.records = os.path.join(path, "records")
        self.history = os.path.join(path, "history")
        self.answers = os.path.join(path, "answers")
        self.workloads = os.path.join(path, "workloads")
        self.steerings = os.path.join(path, "steering")
        self.kept = os.path.join(path, "kept")
        self.starts = os.path.join(path, "starts")
        self.damaged = os.path.join(path, "damaged")
        self.lock = os.path.join(path, "learner.lock")
        self.log = os.path.join(path, "learner.log")

    def names(self, folder: str) -> list[str]:
        """Of what is ours in one of these folders, in order."""
        return list(filter(re.compile(_NAMES[os.path.basename(folder)]).fullmatch, disk.names(folder)))

    def paths(self, folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in self.names(folder)]

    def cache_path(self, name: str) -> str:
        return os.path.join(self.cache, f"{name}.json")

    def plan_path(self, key: str) -> str:
        return os.path.join(self.workloads, key, "plan.json")

    def steering_path(self, solver: str, workload_name: str) -> str:
        return os.path.join(self.steerings, f"{solver}-{files.digest(workload_name)}.json")

    def read(self, path: str) -> Any:
        """The content, or None. A damaged file is set aside, where `status` finds it. Raises `TooNew`."""
        try:
            return files.read(path)
        except FileNotFoundError, NotADirectoryError:
            return None
        except files.Damaged, IsADirectoryError:
            if self.writable:
                name = os.path.relpath(path, self.path).replace(os.sep, ".")
                with contextlib.suppress(FileNotFoundError):
                    files.make_folder(self.damaged)
                    os.replace(path, os.path.join(self.damaged, f"{time.time_ns():x}.{name}"))
            return None

    def read_or_none(self, path: str) -> Any:
        try:
            return self.read(path)
        except OSError, files.TooNew:
            return None

    def store(self, path: str, value: object) -> bool:
        if self.writable:
            with contextlib.suppress(OSError, files.TooNew):
                self.read(path)  # What a later release wrote must stay, and damage must be told.
                files.write(path, value)
                return True
        return False

    @contextlib.contextmanager
    def in_turn(self, name: str) -> Iterator[None]:
        """Wait for others who do the same, but not for long."""
        lock, deadline = None, time.monotonic() + LOCK_WAIT_SECONDS
        with contextlib.suppress(OSError):
            while self.writable and time.monotonic() < deadline:
                files.make_folder(self.path)
                if (lock := locks.try_lock(os.path.join(self.path, f"{name}.lock"))) is not None:
                    break
                time.sleep(0.02)
        try:
            yield
        finally:
            if lock is not None:
                locks.release(lock)

    def steering(self, solver: str, workload_name: str) -> Steering:
        stored: Steering | None = self.read_or_none(self.steering_path(solver, workload_name))
        return stored or {"solver": solver, "name": workload_name, "pinned": None, "banned": [], "added": []}

    def _name(self, record: Record) -> str:
        return f"{key_of(record['workload'])}.{record['id']}.json"

    def marker_path(self, record: Record) -> str:
        return os.path.join(self.running, self._name(record))

    def add_record(self, record: Record) -> None:
        self._add(self._name(record), record)

    def count_aside(self, solver: str, reason: str, about: dict[str, Any] | None = None) -> None:
        self._add(
            f"{LEDGER}.{(name := new_id())}.json", {"id": name, "solver": solver, "reason": reason, **(about or {})}
        )

    def count_reuse(self, solver: str, about: dict[str, Any]) -> None:
        self._add(f"{LEDGER}.{(name := new_id())}.json", {"id": name, "solver": solver, "reused": True, **about})

    def _add(self, name: str, record: object) -> None:
        key, waiting = name.partition(".")[0], disk.names(self.records) if self.writable else []
        if len(waiting) < MOST_WAITING or sum(other.startswith(key) for other in waiting) < FEW_WAITING:
            self.store(os.path.join(self.records, name), record)
