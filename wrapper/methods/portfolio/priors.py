"""What is expected of each contender of a portfolio before it has raced: how it did on families with like features."""

import math

from ...core.shapes import Configuration, Family, Features, Space
from ...core.space import PICK, SOLVER, contenders
from ...engines.discovery import read_experience
from ..embedding import position

REACH = 1.0  # In the units of `position`: a family this far away counts for 0.6 of one with the same features.
ELSEWHERE = 0.03  # What a real family counts for, however far away. A generated one counts only nearby.
UNKNOWN_STRENGTH = 0.8  # Of a solver that no family has seen. The user has added it for a reason.


def ranked_configurations(space: Space) -> list[Configuration]:
    """The contenders, and last the caller's own settings."""
    return [*contenders(space), {}]


def prior_strengths(experience: str, each: list[Configuration], features: Features) -> list[float]:
    """Each contender's speed as a share of the best one's, averaged over the families. The best has 1."""
    families = read_experience(experience)["families"]
    weights = [_likeness(family, features) for family in families]
    shares = [_shares(family, each) for family in families]
    strengths = [math.sumprod(weights, column) for column in zip(*shares, strict=True)] or [1.0] * len(each)
    return [strength / max(strengths) for strength in strengths]


def _likeness(family: Family, features: Features) -> float:
    names = [*family["features"]]
    distance = math.dist(position(names, family["features"]), position(names, features))
    return math.exp(-((distance / REACH) ** 2) / 2) + ELSEWHERE * (not family.get("is_generated"))


def _shares(family: Family, each: list[Configuration]) -> list[float]:
    known = family["speedups"]
    speedups = [known.get(str(one[SOLVER]), [0, 0])[int(one.get(PICK, 1)) - 1] if one else 1.0 for one in each]
    return [speedup / max(speedups) if speedup else UNKNOWN_STRENGTH for speedup in speedups]
