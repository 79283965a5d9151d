"""Take up what killed processes left behind, and keep the state folder within its size."""

import contextlib
import glob
import os
from collections.abc import Iterable, Iterator

from ..core.shapes import Record
from ..system import disk, machine, process
from . import files, history, snapshots, starts
from .home import LEDGER, Home, new_id

MOST_WORKLOAD_BYTES = 32 << 20
MOST_CACHED = 100
MOST_DAMAGED = 20
SILENT_SECONDS = 120  # A running call renews its marker before its age doubles. This is the margin.
DRAFT_SECONDS = 3600


def killed_calls(home: Home) -> Iterator[tuple[str, Record]]:
    """The markers whose calls have gone, by name."""
    for name in home.names(home.running):
        path = os.path.join(home.running, name)
        if marker := home.read_or_none(path):
            space, pid = marker["process"]
            silence = files.changed_at(home.records) - files.changed_at(path)
            is_silent = silence > SILENT_SECONDS + marker["wall_seconds"]
            if not process.is_alive(pid) if space == machine.process_space() else is_silent:
                yield name, marker


def adopt_killed_calls(home: Home) -> None:
    for name, _ in killed_calls(home):
        with contextlib.suppress(OSError):
            files.make_folder(home.records)
            # Under a name of its own, in case the call is still there and goes on to write its record.
            os.rename(os.path.join(home.running, name), os.path.join(home.records, name[:-5] + ".killed.json"))


def tidy(home: Home) -> None:
    now, workloads = files.changed_at(home.records), home.paths(home.workloads)
    folders = [home.cache, home.steerings, home.running, home.records, home.starts, home.answers]
    for folder in [*folders, *workloads, *home.paths(home.kept)]:
        for path in glob.glob(os.path.join(glob.escape(folder), f"*.{'[0-9a-f]' * 8}{files.DRAFT}")):
            if now - files.changed_at(path) > DRAFT_SECONDS:
                disk.remove(path)
    surplus = filter(files.read_or_none, oldest_first(home.paths(home.cache))[:-MOST_CACHED])
    for path in [*surplus, *oldest_first(home.paths(home.damaged))[:-MOST_DAMAGED]]:
        disk.remove(path)
    history.trim(home)
    room = starts.MOST_BYTES
    for path in reversed(oldest_first(home.paths(home.starts))):
        if (room := room - disk.disk_bytes(path)) < 0:
            disk.remove(path)

    sizes = {one: disk.disk_bytes(one) for one in oldest_first(workloads) if _has_snapshot(home, os.path.basename(one))}
    listing_bytes = os.path.getsize(home.workloads) if sizes else 0
    excess, in_use = listing_bytes + sum(sizes.values()) - MOST_WORKLOAD_BYTES, {LEDGER, *snapshots.pending(home)}
    for path, size in sizes.items():
        if excess > 0 and os.path.basename(path) not in in_use:
            with contextlib.suppress(OSError, files.TooNew):
                _retire(home, os.path.basename(path))
                excess -= size


def _has_snapshot(home: Home, key: str) -> bool:
    """A name such as `run-20240101` has the form of a key, and may yet be the user's."""
    return any(map(os.path.exists, snapshots.copies(home, key, snapshots.generation(home, key))))


def oldest_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=files.changed_at)


def _retire(home: Home, key: str) -> None:
    """What was learned goes, but the counts stay: one copy of the snapshot becomes a record for the ledger."""
    seen = snapshots.view(home, key)
    if seen.snapshot:
        first, *others = filter(os.path.exists, snapshots.copies(home, key, seen.generation))
        for path in others:
            os.unlink(path)
        os.rename(first, os.path.join(home.records, f"{LEDGER}.{new_id()}.json.gz"))
    remove_workload(home, key)


def remove_workload(home: Home, key: str) -> None:
    for path in [*starts.of_workload(home, key), os.path.join(home.workloads, key)]:
        disk.remove(path)
