"""Fold records into a snapshot exactly once, and keep snapshots safe from damage."""

from __future__ import annotations

import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from . import files
from .home import Home

COPIES = ("snapshot.json", "snapshot.copy.json")


class Busy(Exception):
    """Another process has held the state folder for too long."""


@contextlib.contextmanager
def folding(home: Home, patience_seconds: float) -> Iterator[None]:
    """While this is held, no record moves into a snapshot."""
    deadline = time.monotonic() + patience_seconds
    while (lock := home.try_lock("fold")) is None:
        if time.monotonic() > deadline:
            raise Busy(f"another process holds {os.path.join(home.path, 'fold.lock')}")
        time.sleep(0.02)
    try:
        yield
    finally:
        os.close(lock)


def pending(home: Home) -> dict[str, list[str]]:
    """The names of the record files under each key, oldest first."""
    by_key = defaultdict(list)
    for name in files.names(home.records):
        if name.endswith(".json"):
            by_key[name.partition(".")[0]].append(name)
    return by_key


def _read(home: Home, path: str) -> Any:
    """The content, or None. A damaged file is set aside, where `status` finds it, if `home` may be written."""
    try:
        return files.read(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (files.Damaged, IsADirectoryError):
        if home.writable:
            files.make_folder(home.damaged)
            name = os.path.relpath(path, home.path).replace(os.sep, ".")
            os.replace(path, os.path.join(home.damaged, f"{time.time_ns():x}.{name}"))
        return None


def load(home: Home, key: str) -> Any:
    """The snapshot from its first sound copy, or None."""
    return next(filter(None, (_read(home, os.path.join(home.workloads, key, name)) for name in COPIES)), None)


def of_solver(home: Home, solver: str, workload_name: str) -> list[Any]:
    """The snapshots of one solver and workload name, under every version, setting and strategy."""
    found = (load(home, key) for key in files.names(home.workloads) if key.startswith(f"{solver}-"))
    return [snapshot for snapshot in found if snapshot and snapshot["workload"]["name"] == workload_name]


def fresh_records(home: Home, names: list[str], snapshot: Any) -> dict[str, Any]:
    """Those of the records that are sound and not in the snapshot yet."""
    folded = set(snapshot["folded"] if snapshot else ())
    records = {}
    for name in names:
        with contextlib.suppress(files.TooNew):
            if name not in folded and (record := _read(home, os.path.join(home.records, name))):
                records[name] = record
    return records


def commit(home: Home, key: str, snapshot: Any, names: list[str]) -> None:
    """The snapshot names the records that it holds. Only when it is safely stored are they deleted."""
    undeleted = [name for name in snapshot["folded"] if os.path.exists(os.path.join(home.records, name))]
    snapshot["folded"] = undeleted + names
    for copy in COPIES:
        files.write(os.path.join(home.workloads, key, copy), snapshot, durable=True)
    for name in snapshot["folded"]:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(home.records, name))
