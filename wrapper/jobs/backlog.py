"""The output folder of `batch`: which instances are done or being solved, under which names, and the summary."""

import contextlib
import csv
import hashlib
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engines.answer import FAILED
from ..state import files, locks
from ..state.race_log import as_cell
from ..system import disk
from ..system.parcel import IMPLICIT, Parcel
from .job import INSTANCE, LOG

Row = dict[str, Any]
COLUMNS = ("instance", "status", "objective", "seconds", "exit_code", "configuration", "output", "note")
MOST_NAME_BYTES = 200  # File systems allow 255, and we add to the name.


@dataclass
class Claim:
    """An instance that this run is solving. Its output is in the drafts until it is whole."""

    path: Path
    id: str
    stamp: str
    lock: int
    stem: Path
    drafts: dict[str, Path]


class Backlog:
    """Several runs may share the folder. A result holds for one solver and its `options`, with the files they name."""

    def __init__(self, folder: Path, solver: str, options: list[str]) -> None:
        self._folder, self._book = folder, folder / ".batch"
        named = Parcel([word for word in options if INSTANCE not in word], "", ".").sources.values()
        shared = (name for name in named if not name.endswith(LOG))
        self._task = [solver, options, [hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in shared]]
        self._templates = [word for word in options if INSTANCE in word]
        self._book.mkdir(parents=True, exist_ok=True)
        self._claims: dict[str, Claim] = {}
        # What had failed before we began gets another try. What fails in an overlapping run does not.
        self._retries = {row["run"] for row in self._rows() if row["status"] == FAILED}

    def _rows(self) -> list[Row]:
        return [row for path in sorted(self._book.glob("*.json")) if (row := files.read_or_none(str(path)))]

    def _identify(self, path: Path) -> tuple[str, str]:
        return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16], files.digest([self._task, _version(path)])

    def _companions(self, path: Path) -> list[list[int]]:
        """Of the files that are named after an instance, as in `{}.opt`. The solver may write some: ask afterwards."""
        named = Parcel([word.replace(INSTANCE, str(path)) for word in self._templates], "", ".").sources.values()
        return [_version(Path(name)) for name in named if Path(name) != path and Path(name).name not in IMPLICIT]

    def row(self, path: Path) -> Row | None:
        """The result for this file as it is now, unless it is still to be solved."""
        name, stamp = self._identify(path)
        row: Row | None = files.read_or_none(str(self._book / f"{name}.json"))
        if not row or row["stamp"] != stamp or row["run"] in self._retries:
            return None
        return row if (self._folder / row["output"]).exists() and row["companions"] == self._companions(path) else None

    def claim(self, path: Path) -> Claim | None:
        """None if it is done, or another run has it."""
        name, stamp = self._identify(path)
        if self.row(path) or (lock := locks.try_lock(str(self._book / f"{name}.lock"))) is None:
            return None
        if self.row(path):
            self._let_go(name, lock)
            return None
        drafts = {suffix: self._book / f"{name}{suffix}" for suffix in (".out", ".err")}
        self._claims[name] = Claim(path, name, stamp, lock, self._stem(path, name), drafts)
        return self._claims[name]

    def _stem(self, path: Path, name: str) -> Path:
        """The first file of a name keeps it for good. Others add a part of their id."""
        plain = os.fsdecode(os.fsencode(path.name)[:MOST_NAME_BYTES])
        owner = self._book / f"{plain}.name"
        with contextlib.suppress(FileExistsError), owner.open("x") as file:
            file.write(name)
        return self._folder / (plain if owner.read_text() == name else f"{plain}-{name[:8]}")

    def renew_claims(self) -> None:
        for claim in self._claims.values():
            locks.renew(claim.lock)

    def finish(self, claim: Claim, result: Row) -> None:
        for suffix, draft in claim.drafts.items():
            draft.touch()
            draft.replace(target := f"{claim.stem}{suffix}")
            if suffix == ".err" and not os.path.getsize(target):
                os.unlink(target)
        row = {"instance": str(claim.path), "output": f"{claim.stem.name}.out", "stamp": claim.stamp}
        known = {"companions": self._companions(claim.path), "run": os.urandom(6).hex()}
        files.write(str(self._book / f"{claim.id}.json"), row | result | known)
        self._let_go(claim.id, self._claims.pop(claim.id).lock)

    def _let_go(self, name: str, lock: int) -> None:
        disk.remove(str(self._book / f"{name}.lock"))
        locks.release(lock)

    def summarise(self) -> None:
        """Of all runs so far. If another finishes something meanwhile, ours must not be the last word."""
        written = None
        while written != (written := self._rows()):
            rows = [{name: row.get(name) for name in COLUMNS} for row in sorted(written, key=lambda r: r["instance"])]
            table = csv.writer(text := io.StringIO())
            table.writerow(COLUMNS)
            table.writerows([_cell(value) for value in row.values()] for row in rows)
            for name, content in (("summary.csv", text.getvalue()), ("summary.json", json.dumps(rows, indent=1))):
                files.replace(str(self._folder / name), content.encode(errors="surrogateescape"), mode=0o666)


def _version(path: Path) -> list[int]:
    return [(found := path.stat()).st_size, found.st_mtime_ns] if path.exists() else []


def _cell(value: object) -> object:
    return as_cell(value) if isinstance(value, str) else json.dumps(value) if isinstance(value, dict) else value
