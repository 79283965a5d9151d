"""TrueSkill ratings of the pool's members, as in ReACTR (Fitzgerald, "Real-time Algorithm Configuration", 4.3.2)."""

from __future__ import annotations

import trueskill

from ..core.shapes import Configuration, Member, Record

_RULES = trueskill.TrueSkill(draw_probability=0)
FAIR_SHARE = 0.8  # A lane that ran for less than this share of the winner's time has not lost to it.


def newcomer(configuration: Configuration) -> Member:
    return {"configuration": configuration, "mu": _RULES.mu, "sigma": _RULES.sigma, "races": 0, "wins": 0}


def _member(pool: list[Member], configuration: Configuration) -> Member:
    """A lane may have run a configuration that has since left the pool. It then comes back."""
    for member in pool:
        if member["configuration"] == configuration:
            return member
    pool.append(newcomer(configuration))
    return pool[-1]


def rate(pool: list[Member], race: Record) -> None:
    """The thesis ranks all losers as tied. We rate each against the winner alone, as their order is unknown."""
    for won in (lane for lane in race["lanes"] if lane["outcome"] == "won"):
        winner = _member(pool, won["configuration"])
        winner["races"] += 1
        winner["wins"] += 1
        for lane in race["lanes"]:
            if (
                lane is not won
                and lane["outcome"] == "lost"
                and lane["wall_seconds"] >= FAIR_SHARE * won["wall_seconds"]
            ):
                loser = _member(pool, lane["configuration"])
                loser["races"] += 1
                before = (_RULES.create_rating(member["mu"], member["sigma"]) for member in (winner, loser))
                for member, after in zip((winner, loser), trueskill.rate_1vs1(*before, env=_RULES), strict=True):
                    member["mu"], member["sigma"] = round(after.mu, 3), round(after.sigma, 3)
