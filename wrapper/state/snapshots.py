"""Fold records into a snapshot exactly once, without locks.

Each snapshot is a numbered folder, made by a rename that fails if another learner has taken the number. It names the
records that it holds, and only then do they move to the history.
"""

import contextlib
import errno
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ..core.shapes import Preset, Snapshot, Workload
from ..system import disk
from . import files, history
from .home import Home

COPIES = ("snapshot.json.gz", "twin.json.gz")


class View(NamedTuple):
    """A key's snapshot, if it has a sound one, and the sound records that are not in it yet, by name."""

    key: str
    generation: int
    snapshot: Any
    records: dict[str, Any]


def new_snapshot(workload: Workload, inherited: list[Preset]) -> Snapshot:
    return {
        "workload": workload,
        "origin": os.urandom(6).hex(),
        "folded": [],
        "calls": 0,
        "tally": {},
        "merged": {},
        "history": [],
        "recent": [],
        "races": [],
        "pool": [],
        "inherited": inherited,
        "quarantine": [],
        "best": [],
        "memory": {},
    }


def pending(home: Home) -> dict[str, list[str]]:
    """The names of the record files under each key, oldest first."""
    by_key = defaultdict(list)
    for name in home.names(home.records):
        by_key[name.partition(".")[0]].append(name)
    return by_key


def generation(home: Home, key: str) -> int:
    return max(map(int, filter(str.isdecimal, disk.names(os.path.join(home.workloads, key)))), default=0)


def copies(home: Home, key: str, number: int) -> list[str]:
    return [os.path.join(home.workloads, key, str(number), name) for name in COPIES]


def _are_equal(*paths: str) -> bool:
    try:
        return len({Path(path).read_bytes() for path in paths}) == 1
    except OSError:
        return False


def view(home: Home, key: str, names: Iterable[str] = ()) -> View:
    """As it all stood at one moment. Raises `TooNew` for a snapshot from a later release."""
    while True:
        number = generation(home, key)
        paths = copies(home, key, number)
        sound = filter(None, map(home.read, paths))
        snapshot = next(sound if _are_equal(*paths) else iter([*sound]), None)  # Reading a damaged twin tells of it.
        folded, records = set(snapshot["folded"] if snapshot else ()), {}
        for name in names:
            with contextlib.suppress(files.TooNew):
                if name not in folded and (record := home.read(os.path.join(home.records, name))):
                    records[name] = record
        if number == generation(home, key):
            return View(key, number, snapshot, records)


def keys(home: Home, solver: str) -> list[str]:
    """Those of one solver, the last to change first."""
    found = (key for key in home.names(home.workloads) if key.rpartition("-")[0] == solver)
    return sorted(found, key=lambda key: -files.changed_at(os.path.join(home.workloads, key)))


def of_solver(home: Home, solver: str, workload_name: str, most: int | None = None) -> list[Any]:
    """The snapshots of one solver and workload name, under every version, setting and strategy; the latest first."""
    found = []
    for key in keys(home, solver)[:most]:
        with contextlib.suppress(files.TooNew):
            found.append(view(home, key).snapshot)
    return [snapshot for snapshot in found if snapshot and snapshot["workload"]["name"] == workload_name]


def commit(home: Home, seen: View, snapshot: Any) -> bool:
    """Store the snapshot that was made from `seen`. False if another learner has been quicker."""
    undeleted = [name for name in snapshot["folded"] if os.path.exists(os.path.join(home.records, name))]
    snapshot["folded"] = [*undeleted, *seen.records]
    folder, number = os.path.join(home.workloads, seen.key), seen.generation + 1
    draft, content = files.draft_of(os.path.join(folder, str(number))), files.encode(snapshot, COPIES[0])
    try:
        files.make_folder(draft)
        for name in COPIES:
            files.replace(os.path.join(draft, name), content, durable=True)
        os.rename(draft, os.path.join(folder, str(number)))
    except OSError as error:
        disk.remove(draft)
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST):
            return False
        raise
    if generation(home, seen.key) != number:  # We may have been so slow that the number was free again.
        return False
    for name in snapshot["folded"]:
        history.retire(home, name, seen.records.get(name))
    for name in disk.names(folder):
        if name.isdecimal() and int(name) < number:
            disk.remove(os.path.join(folder, name))
    return True
