"""A profile that is fitted to its binary, from the cache or from a new survey."""

import os
import time
import zlib

from ..core.shapes import Solver
from ..engines.discovery import first_bytes, library_folder, profile_path
from ..state import files
from ..state.home import Home
from ..system.scratch import Scratch

RETRY_SECONDS = 600  # After a survey that the binary did not answer.
MOST_STAMPS = 1000  # Each host that shares the state folder adds one.


def _identify(name: str, binary: list[str]) -> tuple[str, str]:
    """The id and the stamp of a binary with its profile.

    The id rests on their content, so it holds in a copy of the state folder, as in an image. A stamp rests on their
    times, which nobody can know who made the folder elsewhere. Each host that shares the folder adds its own.
    """
    profile = profile_path(name)
    parts = (binary[0], profile, library_folder(name) if binary[1:] else None)
    found = [os.stat(path) for path in parts if path]
    solver_id = f"{name}-{zlib.crc32(first_bytes(binary[0]) + first_bytes(profile, 1 << 20), found[0].st_size):08x}"
    return solver_id, files.digest([binary, [one.st_mtime_ns for one in found]])


def _cached(home: Home, solver_id: str) -> Solver | None:
    solver: Solver | None = home.read_or_none(home.cache_path(solver_id))
    is_due = solver and "failed_at" in solver and abs(time.time() - solver["failed_at"]) > RETRY_SECONDS
    return None if is_due else solver


def known_solver(name: str, binary: list[str], home: Home) -> Solver | None:
    """The fitted profile, unless the binary or the profile is new to this state folder."""
    solver_id, stamp = _identify(name, binary)
    if not (known := _cached(home, solver_id)) or stamp in known["stamps"]:
        return known
    if home.writable and os.access(home.cache, os.W_OK):
        return None
    from ..engines.fitting import fitted
    from ..engines.profile import read_profile

    # What another machine found out may narrow our profile, but it is not believed any further.
    return fitted(read_profile(profile_path(name)), known)


def load_solver(name: str, binary: list[str], home: Home, environment: dict[str, str]) -> Solver:
    """The fitted profile, after a survey of the binary if it needs one."""
    if known := known_solver(name, binary, home):
        return known
    solver_id, stamp = _identify(name, binary)
    with home.in_turn("survey"), Scratch(is_call=False) as scratch:  # In a crowd, the first call does it for all.
        if (known := _cached(home, solver_id)) and stamp in known["stamps"]:
            return known
        spare = Home(scratch.lasting)  # A survey is too slow to repeat in each call that cannot write its state.
        if not (solver := _cached(spare, solver_id)) or stamp not in solver["stamps"]:
            from .survey import survey

            solver = survey(solver_id, profile_path(name), binary, environment)
        others = known["stamps"] if known and known["version"] == solver["version"] else []
        solver["stamps"] = [*others, stamp][-MOST_STAMPS:]
        if not home.store(home.cache_path(solver_id), solver):
            spare.store(spare.cache_path(solver_id), solver)
    return solver
