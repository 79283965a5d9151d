"""Candidate selection from a leaderboard, by any mix of metrics (Fitzgerald, sections 4.3.2 and 5.2.1)."""

import re
from random import Random

from ..core.breeding import random_configuration
from ..core.strategies import SELECTOR
from .chooser import Chooser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.shapes import Board, Configuration, Member
    from .chooser import Occasion


class LeaderboardChooser(Chooser):
    def __init__(self, plan: Board | None, occasion: Occasion) -> None:
        super().__init__(plan, occasion)
        self._pool = plan["pool"] if plan else []
        self._rng = Random(f"{occasion.luck}/{occasion.fingerprint}")

    def ranked(self, width: int) -> Iterator[Configuration]:
        strategy = self.occasion.strategy
        if not self._pool:  # The first race's lanes found the pool.
            yield from [{}] * strategy["warm_start"]
            yield from (random_configuration(self.occasion.space, self._rng) for _ in range(10 * width))
            return
        mix = strategy["selection"] or f"{max(1, round(width / 3))}TS"
        yield from (member["configuration"] for member in select(self._pool, mix, self._rng))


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
