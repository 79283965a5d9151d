"""Races as CSV, one row for each lane."""

import csv
import io
import json
import os

from ..core.shapes import Record

COLUMNS = "unix_time,solver,instance,lane,outcome,start_seconds,wall_seconds,cpu_seconds,configuration\r\n"


def as_cell(text: str) -> str:
    """So that a spreadsheet does not take it for a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _open_at_once(path: str, flags: int) -> int:
    """A FIFO that nobody reads must not hold up the answer."""
    return os.open(path, flags | os.O_NONBLOCK, 0o666)


def append(path: str, race: Record, instance: str) -> None:
    """One write, so that the rows of calls at the same time do not mix."""
    text = io.StringIO()
    for number, lane in enumerate(race["lanes"], 1):
        times = lane["start_seconds"], lane["wall_seconds"], lane["cpu_seconds"]
        head = race["unix_time"], race["workload"]["solver"], as_cell(instance), number, lane["outcome"]
        csv.writer(text).writerow([*head, *times, json.dumps(lane["configuration"])])
    with open(path, "ab", buffering=0, opener=_open_at_once) as file:
        file.write((COLUMNS * (file.tell() == 0) + text.getvalue()).encode(errors="surrogateescape"))
