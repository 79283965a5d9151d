"""Show how many solves were recorded, what was learned from them, and why calls went to the real solver."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
from collections import Counter, defaultdict
from typing import Any

from ..core.settings import Settings
from ..core.shapes import Record, Snapshot
from ..learn.evidence import cpu_seconds
from ..state import files, snapshots
from ..state.home import ASIDES, Home

EXAMPLE = "solver-auto status --json"
PATIENCE_SECONDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    home = Home(settings.home, writable=False)
    with contextlib.ExitStack() as stack:
        # Without the lock, as in a read-only folder, a record that is being folded might be missed for a moment.
        with contextlib.suppress(OSError, snapshots.Busy):
            stack.enter_context(snapshots.folding(home, PATIENCE_SECONDS))
        status = gather(home)
    print(json.dumps(status, indent=2) if arguments.json else describe(status))
    return 0


def gather(home: Home) -> dict[str, Any]:
    pending = snapshots.pending(home)
    workloads = []
    asides: dict[str, Counter[str]] = defaultdict(Counter)
    problems = [f"damaged, and set aside: {os.path.join(home.damaged, name)}" for name in files.names(home.damaged)]
    if os.path.exists(home.log):
        problems.append(f"the learner has failed; the reason is in {home.log}")
    for key in sorted({*files.names(home.workloads), *pending}):
        try:
            snapshot = snapshots.load(home, key)
            records = [*snapshots.fresh_records(home, pending[key], snapshot).values()]
        except (files.TooNew, OSError) as error:
            problems.append(f"unreadable, or from a later release: {error}")
            continue
        if snapshot is None and set(snapshots.COPIES) & set(files.names(os.path.join(home.workloads, key))):
            problems.append(f"damaged: {os.path.join(home.workloads, key)}")
        if key == ASIDES:
            for solver, counts in (snapshot["counts"] if snapshot else {}).items():
                asides[solver].update(counts)
            for record in records:
                asides[record["solver"]][record["reason"]] += 1
        elif snapshot or records:
            workloads.append(_workload(snapshot, records))
    return {
        "home": home.path,
        "calls": sum(workload["calls"] for workload in workloads),
        "pending": sum(workload["pending"] for workload in workloads),
        "workloads": workloads,
        "stepped_aside": asides,
        "problems": problems,
    }


def _workload(snapshot: Snapshot | None, records: list[Record]) -> dict[str, Any]:
    learned: Any = snapshot or {"workload": records[0]["workload"]}
    best = learned.get("best") or [{}]
    return {
        **learned["workload"],
        "calls": learned.get("calls", 0) + len(records),
        "pending": len(records),
        "seconds": round(learned.get("wall_seconds", 0) + sum(record["wall_seconds"] for record in records), 3),
        "cpu_seconds": round(learned.get("cpu_seconds", 0) + sum(map(cpu_seconds, records)), 3),
        "champion": best[0].get("values"),
        "predicted_speedup": best[0].get("speedup"),
        "pool": learned.get("pool", []),
        "quarantined": learned.get("quarantine", []),
    }


def _values(values: dict[str, Any]) -> str:
    return _plain(" ".join(f"{name}={value}" for name, value in values.items()))


def _plain(text: str) -> str:
    """Names and settings are the user's text: they must not steer the terminal."""
    return text if text.isprintable() else ascii(text)


def describe(status: dict[str, Any]) -> str:
    lines = [f"State: {_plain(status['home'])}", f"Calls: {status['calls']} ({status['pending']} not yet learned from)"]
    for workload in status["workloads"]:
        name = f", workload {workload['name']}" if workload["name"] else ""
        lines += ["", _plain(f"{workload['solver']} {workload['version']}{name}")]
        if workload["pinned"]:
            lines.append(f"  your settings  {_values(workload['pinned'])}")
        if workload["strategy"]:
            lines.append(f"  strategy       {_values(workload['strategy'])}")
        lines.append(f"  calls          {workload['calls']}, taking {workload['seconds']:.1f} s")
        if workload["champion"] is not None:
            lines += [
                f"  champion       {_values(workload['champion']) or 'your own settings'}",
                f"  predicted      {workload['predicted_speedup']}x as fast as your own settings",
                f"  pool           {len(workload['pool'])} configurations, {len(workload['quarantined'])} quarantined",
            ]
    for solver, counts in status["stepped_aside"].items():
        lines += [
            "",
            f"Left to the real {solver}",
            *(f"  {count:>6}  {reason}" for reason, count in counts.most_common()),
        ]
    if status["problems"]:
        lines += ["", "Problems", *(f"  {_plain(problem)}" for problem in status["problems"])]
    return "\n".join(lines)
