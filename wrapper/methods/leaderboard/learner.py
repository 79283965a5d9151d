"""The loop of the ReACT framework: rate a race, remove the weak, and refill the pool."""

import itertools
from random import Random

from ...core.shapes import Record, Snapshot, Solver, Space
from ...core.space import allows, every_configuration
from ..ratings import newcomer
from . import reduction
from .generation import offspring
from .options import LeaderboardOptions
from .removal import weak
from .shapes import Board

WARM_BONUS = 0.1  # So that the warm start is among the first selected.
ATTEMPTS = 20  # For each vacancy: a small space may have nothing new to offer.


def absorb(snapshot: Snapshot, record: Record) -> None:
    reduction.remember(snapshot["memory"].setdefault("examples", {}), snapshot["pool"])


def replan(snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> Board:
    options = LeaderboardOptions(snapshot["workload"]["strategy"])
    pool = [
        member
        for member in snapshot["pool"]
        if member["configuration"] not in snapshot["quarantine"] and allows(space, member["configuration"])
    ]
    size = options.pool or options.lanes or 1
    is_founded = bool(snapshot["best"])
    if options.warm_start and not is_founded and allows(space, {}):
        if all(member["configuration"] for member in pool):
            pool.append(newcomer({}))
        next(member for member in pool if not member["configuration"])["mu"] += WARM_BONUS

    if fixed := every_configuration(space):  # A set of solvers, as in section 5.2.2: none ever leaves.
        candidates, size = iter(fixed), len(fixed)
    else:
        leaving = weak(pool, options) if pool else []
        # One that was removed while it raced has come back, and may have overfilled the pool.
        pool = sorted((member for member in pool if member not in leaving), key=lambda member: -member["mu"])[:size]
        important = []
        if options.reduction != "none" and len(pool) < size:
            examples = [*snapshot["memory"].get("examples", {}).values()][-reduction.ONLINE_EXAMPLES :]
            important = reduction.important(examples, space, options.reduction, rng.getrandbits(31))
        candidates = offspring(pool[:] if is_founded else [], space, options, rng, important)
    for candidate in itertools.islice(candidates, ATTEMPTS * size):
        if len(pool) >= size:
            break
        known = snapshot["quarantine"] + [member["configuration"] for member in pool]
        if candidate not in known and allows(space, candidate):
            pool.append(newcomer(candidate))

    snapshot["pool"] = pool
    leaders = sorted(pool, key=lambda member: -member["mu"])[:1]
    snapshot["best"] = [{"values": member["configuration"], "speedup": 1.0} for member in leaders]
    return {"pool": pool}
