"""What may leave the machine in a dump. Each part is built from a list of allowed fields."""

import re
import zlib
from collections.abc import Mapping

from .shapes import Record, Snapshot, Steering, Workload
from .typing import Any

_NAME = r"\w[\w/-]*"
_VALUE = r"(?:[\w,+:-]|\.(?![a-zA-Z.])){0,32}|#[0-9a-f]{8}"  # Numbers and keywords, or what `_masked` gave before.
_WORKLOAD = "solver version name strategy problem"
_SNAPSHOT = "origin tally merged quarantine"
_RACE = (
    "id solver_id host unix_time wall_seconds startup_seconds status fingerprint features"
    " predicted limit_seconds began_alone training uncounted"
)
_LANE = (
    "configuration start_seconds wall_seconds cpu_seconds waited_seconds phase_seconds outcome objective bound blamed"
    " runs is_own"
)
_STEERING = "solver name pinned banned added"


def masked(settings: Mapping[str, str]) -> dict[str, str]:
    """The user's settings. Free text, such as a path, becomes a checksum, which still keeps workloads apart."""
    return {_masked(name, f"{_NAME}|{_VALUE}"): _masked(value, _VALUE) for name, value in settings.items()}


def _masked(text: str, plain: str) -> str:
    return text if re.fullmatch(plain, text) else f"#{zlib.crc32(text.encode(errors='replace')):08x}"


def _only(fields: str, source: Mapping[str, Any]) -> Any:
    return {name: source[name] for name in fields.split() if name in source}


def _workload(workload: Workload) -> Any:
    return _only(_WORKLOAD, workload) | {"pinned": masked(workload["pinned"])}


def _race(race: Record) -> Any:
    lanes = [_only(_LANE, lane) for lane in race["lanes"]]
    return _only(_RACE, race) | {"workload": _workload(race["workload"]), "lanes": lanes}


def exported_snapshot(snapshot: Snapshot) -> Any:
    races = [*map(_race, snapshot["races"])]
    return _only(_SNAPSHOT, snapshot) | {"workload": _workload(snapshot["workload"]), "races": races}


def exported_steering(steering: Steering) -> Any:
    return _only(_STEERING, steering)
