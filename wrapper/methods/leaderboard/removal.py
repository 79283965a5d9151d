"""Which members leave the pool (sections 4.2.3.1, 4.3.3.1 and 6.1)."""

import numpy as np

from ...core.shapes import Member
from ..ratings import win_probability
from .options import LeaderboardOptions


def weak(pool: list[Member], options: LeaderboardOptions) -> list[Member]:
    """Whatever the threshold, one member stays: the best rated, if the rule would remove them all."""
    rule, threshold, fewest = options.removal, options.threshold, options.fewest_races
    leader = max(pool, key=lambda member: member["mu"])
    if rule == "quantile":
        threshold = float(np.quantile([member["mu"] for member in pool], min(threshold, 1)))

    def dominates(rival: Member, member: Member) -> bool:
        wins = rival["beat"].get(member["id"], 0)
        return wins >= max(fewest, 1) and wins >= threshold * member["beat"].get(rival["id"], 0)

    def is_weak(member: Member) -> bool:
        if rule == "pairwise":
            return any(dominates(rival, member) for rival in pool)
        if rule == "ratio":
            return member["races"] >= fewest and member["wins"] < threshold * member["races"]
        if rule == "probability":
            return member is not leader and win_probability(member, leader) <= threshold
        return rule != "none" and member["mu"] <= threshold and member["sigma"] <= options.confidence

    found = list(filter(is_weak, pool))
    return [member for member in found if member is not leader] if len(found) == len(pool) else found
