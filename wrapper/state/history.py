"""The records of recent calls, a file for each. Once a record has been learned from, it moves here."""

import contextlib
import os
from collections.abc import Iterable, Iterator

from ..core.typing import Any
from ..system import disk
from . import files
from .home import LEDGER, Home

MOST_CALLS = 2000  # That raced; and as many that did not, since a library may probe its solver before each solve.


def is_call(record: Any) -> bool:
    """And not a trial of `tune`, a second record of one call, or a workload that has had to make room."""
    return bool(record) and "id" in record and not record.get("training") and not record.get("uncounted")


def retire(home: Home, name: str, record: Any = None) -> None:
    """Take a record out of those that are waiting."""
    path = os.path.join(home.records, name)
    with contextlib.suppress(OSError):
        if is_call(record or files.read_or_none(path)):
            files.make_folder(home.history)
            os.rename(path, os.path.join(home.history, name))
    disk.remove(path)


def trim(home: Home) -> None:
    names = sorted(home.names(home.history), key=_id_in)
    for is_ledger in (False, True):
        for name in [name for name in names if name.startswith(f"{LEDGER}.") == is_ledger][:-MOST_CALLS]:
            disk.remove(os.path.join(home.history, name))


def latest_first(home: Home, others: Iterable[Any] = ()) -> Iterator[Any]:
    """With those that are waiting, and with `others`. A file is read only when its turn comes."""
    names = {_id_in(name): name for folder in (home.records, home.history) for name in home.names(folder)}
    given = {record["id"]: record for record in others}
    for call_id in sorted({*names, *given}, reverse=True):
        paths = (os.path.join(folder, names[call_id]) for folder in (home.records, home.history))
        if is_call(record := given.get(call_id) or next(filter(None, map(files.read_or_none, paths)), None)):
            yield record


def belongs(record: Any) -> tuple[str, str]:
    """The solver and the workload name of a call, whether or not it raced."""
    workload = record.get("workload")
    return (workload["solver"], workload["name"]) if workload else (record["solver"], record.get("workload_name", ""))


def forget(home: Home, solver: str, workload_name: str) -> None:
    for path in home.paths(home.history):
        if (record := files.read_or_none(path)) and belongs(record) == (solver, workload_name):
            disk.remove(path)


def _id_in(name: str) -> str:
    return name.split(".")[1]
