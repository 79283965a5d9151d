"""Everything that a state folder holds, with the waiting records counted in. It changes nothing."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..core.shapes import Snapshot
from ..state import files, history, snapshots, upkeep
from ..state.home import LEDGER, MOST_WAITING, Home
from . import accounts, advice

MOST_SEARCHED = 200  # Of the last calls, for one that could not find its solver.


@dataclass
class Overview:
    home: Home
    workloads: list[tuple[Snapshot, int]]  # With how many of its records are waiting.
    ledger: Any
    problems: list[str]
    name: str | None = None  # Of the only workload that it covers.

    def last_calls(self) -> Iterator[Any]:
        """Records, reasons for stepping aside and uses of stored answers, the latest first."""
        recent = [record for snapshot, _ in self.workloads for record in snapshot["recent"]] + self.ledger["recent"]
        return (one for one in history.latest_first(self.home, recent) if self.name in (None, history.belongs(one)[1]))

    def summary(self) -> dict[str, Any]:
        workloads = [self._describe(*pair) for pair in self.workloads]
        retired = int(self.ledger["retired"].get("calls", 0)) if self.name is None else 0
        missing = advice.missing_solvers(itertools.islice(self.last_calls(), MOST_SEARCHED))
        return {
            "home": self.home.path,
            "calls": sum(workload["calls"] for workload in workloads) + retired,
            "pending": sum(workload["pending"] for workload in workloads),
            "workloads": workloads,
            "stepped_aside": self.ledger["counts"],
            "reused": self.ledger.get("reused", {}),
            "problems": [*missing, *self.problems],
        }

    def _describe(self, snapshot: Snapshot, pending: int) -> dict[str, Any]:
        tally = accounts.whole_tally(snapshot)
        raced = [lane["configuration"] for race in snapshot["races"] for lane in race["lanes"]]
        best: Any = next((one for one in snapshot["best"][:1] if one["values"] in raced), {})
        low, speedup, high = snapshot["memory"].get("speedup") or [None] * 3
        steering = self.home.steering(snapshot["workload"]["solver"], snapshot["workload"]["name"])
        quality = {key: tally[key] / (tally["compared"] or 1) for key in ("gap", "own_gap")}
        return {
            **snapshot["workload"],
            **{key: int(tally[key]) for key in ("calls", "stopped", "killed", "failed", "trials")},
            **{key: round(tally[key], 3) for key in ("seconds", "cpu_seconds")},
            "pending": pending,
            "speedup": speedup,
            "speedup_interval": speedup and [low, high],
            "saved": speedup and {"seconds": round((speedup - 1) * tally["seconds"], 3)},
            "notes": advice.about_workload(snapshot["recent"]),
            "quality": quality | {key: int(tally[key]) for key in ("compared", "better")}
            if tally["compared"]
            else None,
            "predictions": {"made": int(tally["predictions"]), "held": int(tally["held"])},
            "champion": best.get("values"),
            "predicted_speedup": best.get("speedup"),
            "steering": {key: value for key, value in steering.items() if key not in ("solver", "name")},
            "pool": snapshot["pool"],
            "quarantined": snapshot["quarantine"],
        }


def overview(home: Home, workload_name: str | None = None) -> Overview:
    killed = dict(upkeep.killed_calls(home))
    pending = snapshots.pending(home)
    found = Overview(home, [], accounts.ledger(snapshots.View(LEDGER, 0, None, {})), _damage(home), workload_name)
    for key in sorted({*home.names(home.workloads), *pending, *(name.partition(".")[0] for name in killed)}):
        try:
            seen = snapshots.view(home, key, pending[key])
        except files.TooNew, OSError:  # It is among the problems.
            continue
        records = [*seen.records.values()]
        # One that a learner has adopted since we looked is among the records, or in the snapshot.
        records += [
            one for name, one in killed.items() if name.startswith(key) and os.path.exists(home.marker_path(one))
        ]
        if key == LEDGER:
            found.ledger = accounts.ledger(seen)
        elif seen.snapshot or records:
            snapshot = seen.snapshot or snapshots.new_snapshot(records[0]["workload"], [])
            for record in records:
                accounts.count(snapshot, record)
            if workload_name in (None, snapshot["workload"]["name"]):
                found.workloads.append((snapshot, len(records)))
    return found


def _damage(home: Home) -> list[str]:
    problems = [
        f"damaged and set aside; delete it once you have seen this: {path}" for path in home.paths(home.damaged)
    ]
    if os.path.exists(home.log):
        problems.append(f"the learner has failed; read the reason, then delete it: {home.log}")
    if (waiting := len(home.names(home.records))) >= MOST_WAITING:
        problems.append(f"{waiting:,} records are waiting, so calls add no more; `solver-auto learn` says why")
    folders = [home.cache, home.records, home.running, home.steerings]
    paths = [path for folder in folders for path in home.paths(folder)]
    folders += [home.path, home.workloads]
    for key in home.names(home.workloads):
        copies = snapshots.copies(home, key, snapshots.generation(home, key))
        paths += [home.plan_path(key), *copies]
        folders += [os.path.join(home.workloads, key), os.path.dirname(copies[0])]
    for path in [*folders, *paths]:
        try:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.listdir(path) if path in folders else files.read(path)
        except files.TooNew:
            problems.append(f"from a later release, and left alone; upgrade solver-auto: {path}")
        except PermissionError:
            problems.append(f"not yours to read, so nothing is learned there; mend its owner or its mode: {path}")
        except files.Damaged, OSError:
            problems.append(f"damaged or unreadable; it is set aside when next needed: {path}")
    return problems
