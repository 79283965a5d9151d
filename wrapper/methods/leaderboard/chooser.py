"""Candidate selection from a leaderboard, by any mix of metrics (Fitzgerald, sections 4.3.2 and 5.2.1)."""

import re
from collections.abc import Iterator
from random import Random

from ...core.breeding import random_configuration
from ...core.shapes import Member
from ..chooser import Chooser, Context, Pick
from .options import SELECTOR, LeaderboardOptions
from .shapes import Board


class LeaderboardChooser(Chooser):
    PLAN_FIELDS = f"{Chooser.PLAN_FIELDS} pool"

    def __init__(self, plan: Board | None, context: Context) -> None:
        super().__init__(plan, context)
        self._pool, self._options = plan["pool"] if plan else [], LeaderboardOptions(vars(context.options))
        self._rng = Random(f"{context.random and context.random()}/{context.fingerprint}")

    def ranked(self, width: int) -> Iterator[Pick]:
        if self._pool:
            mix = self._options.selection or f"{max(1, round(width / 3))}TS"
            yield from (Pick(configuration=member["configuration"]) for member in select(self._pool, mix, self._rng))
        else:  # The first race's lanes found the pool.
            yield from [Pick(configuration={})] * self._options.warm_start
            for _ in range(10 * width):
                yield Pick(configuration=random_configuration(self.context.space, self._rng))


def select(pool: list[Member], mix: str, rng: Random) -> list[Member]:
    """The whole pool: first as the mix asks, then at random. A metric that has no one to offer picks at random."""
    left = rng.sample(pool, len(pool))
    chosen: list[Member] = []
    for count, metric in re.findall(SELECTOR, mix):
        rival = chosen[0]["id"] if chosen else ""
        left.sort(key=lambda member: (-_score(member, metric, rival), rng.random()))
        chosen, left = chosen + left[: int(count)], left[int(count) :]
    return chosen + rng.sample(left, len(left))


def _score(member: Member, metric: str, rival: str) -> float:
    return {
        "TS": member["mu"],
        "LW": member["last_win"],
        "WIN#": member["wins"],
        "WIN%": member["wins"] / (member["races"] or 1),
        "DEF": member["beat"].get(rival, 0),
        "RAND": 0,
    }[metric]
