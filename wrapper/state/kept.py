"""Recent calls with their instances, for `solver-auto tune`. Nothing is kept unless the user has asked for it."""

import filecmp
import os
import shutil
from pathlib import Path

from ..system import disk
from ..system.inputs import stamp
from ..system.parcel import Parcel
from . import files
from .home import Home
from .upkeep import oldest_first

MOST_BYTES = 64 << 20  # Of one call.
CALL, STDIN = ".call.json", ".stdin"


def folder_of(home: Home, solver: str, workload_name: str) -> str:
    return os.path.join(home.kept, f"{solver}-{files.digest(workload_name)}")


def keep(folder: str, fingerprint: str, parcel: Parcel, piped: str | None, most: int) -> list[int]:
    """`piped` is our copy of an instance that came on stdin. Returns the stamp of this call's `CALL`, if it is kept."""
    sources = parcel.sources | ({STDIN: piped} if piped else {})
    target = os.path.join(folder, fingerprint)
    if sum(map(os.path.getsize, sources.values())) > MOST_BYTES:
        return []
    if _holds(target, parcel, sources):
        return stamp(os.path.join(target, CALL))
    files.make_folder(draft := files.draft_of(target))
    try:
        files.write(os.path.join(draft, CALL), parcel.arguments)
        files.replace(os.path.join(draft, STDIN), os.fsencode(parcel.script))
        for name, source in sources.items():
            files.make_folder(os.path.dirname(os.path.join(draft, name)))
            files.give_to_owner(shutil.copyfile(source, os.path.join(draft, name)))
        taken = stamp(os.path.join(draft, CALL))
        disk.remove(target)
        os.rename(draft, target)
    finally:
        disk.remove(draft)
    for path in _oldest_calls(folder)[:-most]:
        disk.remove(path)
    return taken


def _holds(target: str, parcel: Parcel, sources: dict[str, str]) -> bool:
    """Different calls may have one fingerprint."""
    if files.read_or_none(os.path.join(target, CALL)) != parcel.arguments:
        return False
    if STDIN not in sources and Path(target, STDIN).read_bytes() != os.fsencode(parcel.script):
        return False
    return all(filecmp.cmp(source, os.path.join(target, name), shallow=False) for name, source in sources.items())


def _oldest_calls(folder: str) -> list[str]:
    return oldest_first(os.path.join(folder, name) for name in disk.names(folder))


def calls(folder: str) -> dict[str, list[str]]:
    """The arguments of each kept call, by the folder in which it is to run."""
    found = {path: files.read_or_none(os.path.join(path, CALL)) for path in _oldest_calls(folder)}
    return {path: words for path, words in found.items() if words is not None and not path.endswith(files.DRAFT)}
