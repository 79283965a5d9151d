"""From one workload's snapshot and new records to its next snapshot and plan. Nothing here touches the state folder."""

from random import Random
from typing import Any, Protocol

from ..core.shapes import Briefing, Configuration, Record, Snapshot, Solver, Space, Steering
from ..core.space import allows, contenders, normalise, tunable
from ..methods.evidence import observations
from ..methods.hardness import learner as hardness
from ..methods.leaderboard import learner as leaderboard
from ..methods.options import Options
from ..methods.portfolio import learner as portfolio
from ..methods.ratings import forget_departed, rate
from ..methods.regression import learner as regression
from . import accounts

MOST_RACES = 240  # These are stored, and the model is fitted to them anew.
MOST_LANES = 720  # In all of them. The time for a fit grows with the cube of this.
TRIES = 3  # How many races a configuration gets that the operator has added.
OLD_SHARE = 3  # In the oldest third, the long ones are kept longest.
MOST_QUARANTINED = 500  # A snapshot must stay small, however faulty a solver is.


class Method(Protocol):
    """The `learner` module in a method's folder."""

    def absorb(self, snapshot: Snapshot, record: Record) -> None: ...
    def replan(self, snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> Any: ...


def _method(options: Options) -> Method:
    methods: dict[str, Method] = {"model": hardness, "leaderboard": leaderboard, "regression": regression}
    return methods[options.method]


def absorb(snapshot: Snapshot, record: Record) -> None:
    learn_from(snapshot, record)
    accounts.count(snapshot, record)


def learn_from(snapshot: Snapshot, record: Record) -> None:
    options = Options(snapshot["workload"]["strategy"])
    snapshot["calls"] += 1
    rate(snapshot["pool"], record, snapshot["calls"], options)
    quarantine(snapshot, [lane["configuration"] for lane in record["lanes"] if lane["blamed"]])
    races = snapshot["races"]
    # A solo call's time says more about its threads than about its configuration.
    if observations(record) and not record.get("solo"):
        races.append(race := record.copy())
        race.pop("call", None)
    while len(races) > MOST_RACES or (races[1:] and sum(len(race["lanes"]) for race in races) > MOST_LANES):
        trials = [index for index, race in enumerate(races) if race.get("training")]
        # Long races decide the total, so they stay longer; but every race goes in the end.
        shortest = min(range(len(races) // OLD_SHARE + 1), key=lambda index: races[index]["wall_seconds"])
        # However long `tune` runs, it leaves some room for what calls have shown.
        del races[trials[0] if len(trials) > 0.7 * len(races) else shortest if snapshot["calls"] % 10 else 0]
    _method(options).absorb(snapshot, record)


def quarantine(snapshot: Snapshot, configurations: list[Configuration]) -> None:
    known = snapshot["quarantine"]
    snapshot["quarantine"] = (known + [one for one in configurations if one and one not in known])[-MOST_QUARANTINED:]


def replan(snapshot: Snapshot, solver: Solver, rng: Random, steering: Steering | None = None) -> Any:
    """Renew the pool, and reduce what was learned to what a call needs. None if nothing was."""
    options = Options(snapshot["workload"]["strategy"])
    if options.seed:
        rng = Random(f"{options.seed}/{snapshot['calls']}")
    banned, added = (steering["banned"], steering["added"]) if steering else ([], [])
    space = tunable(solver["space"], snapshot["workload"]["pinned"], options.parameters, banned)
    is_portfolio = options.method == "model" and contenders(space)
    plan: Any = (portfolio.replan if is_portfolio else _method(options).replan)(snapshot, solver, space, rng)
    forget_departed(snapshot["pool"])
    raced = [lane["configuration"] for race in snapshot["races"] for lane in race["lanes"]]
    raced += snapshot["quarantine"] * TRIES
    briefing: Briefing = {
        "calls": snapshot["calls"],
        "tried": [one for one in added if raced.count(normalise(space, one)) >= TRIES],
        "yardstick": accounts.yardstick_share(snapshot) if options.hatch and allows(space, {}) else 0.0,
    }
    return plan and plan | briefing
