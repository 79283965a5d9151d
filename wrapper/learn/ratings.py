"""TrueSkill ratings of the pool's members, as in ReACTR (Fitzgerald, "Real-time Algorithm Configuration", 4.3.2)."""

from __future__ import annotations

import trueskill

from ..core.shapes import Configuration, Member, Record
from .evidence import observations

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
    seen = observations(race)
    won = min((one for one in seen if not one.is_bound), key=lambda one: one.seconds, default=None)
    if won is None:
        return
    winner = _member(pool, won.configuration)
    winner["races"] += 1
    winner["wins"] += 1
    for lost in seen:
        if lost.configuration != won.configuration and lost.seconds >= FAIR_SHARE * won.seconds:
            loser = _member(pool, lost.configuration)
            loser["races"] += 1
            before = (_RULES.create_rating(member["mu"], member["sigma"]) for member in (winner, loser))
            for member, after in zip((winner, loser), trueskill.rate_1vs1(*before, env=_RULES), strict=True):
                member["mu"], member["sigma"] = round(after.mu, 3), round(after.sigma, 3)
