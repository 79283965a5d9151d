"""Ratings of the pool's members: TrueSkill, Glicko or Elo (Fitzgerald, "Real-time Algorithm Configuration", 5.1).

All are stored on TrueSkill's scale, where a newcomer has 25 +- 25/3, so that one threshold suits each.
"""

import math
from collections.abc import Callable

from ..core.shapes import Configuration, Member, Record
from ..state.files import digest
from .evidence import observations
from .options import Options

Rating = tuple[float, float]
MU, SIGMA, BETA = 25.0, 25 / 3, 25 / 6  # TrueSkill's defaults.
POINTS = 42  # Chess points to one of ours: a newcomer's deviation is Glicko's 350.
ELO_K = 20  # As in chess, for an established player.
ELO_SETTLING = 0.975  # Elo has no deviation. This brings ours to 5 in the 20 games for which a rating is provisional.
FAIR_SHARE = 0.8  # A lane that ran for less than this share of the winner's time has not lost to it.


def _trueskill(ratings: list[Rating], ranks: list[int]) -> list[Rating]:
    import trueskill  # Its licence is not for everyone, so only this ranking loads it.

    return [(one.mu, one.sigma) for (one,) in trueskill.rate([(trueskill.Rating(*one),) for one in ratings], ranks)]


def _games(ratings: list[Rating], ranks: list[int], player: int) -> list[tuple[float, float, float]]:
    """A race as simultaneous games: the player's lead in chess points, the opponent's deviation, and the score."""
    return [
        (POINTS * (ratings[player][0] - mu), POINTS * sigma, (1 + (rank > ranks[player]) - (rank < ranks[player])) / 2)
        for other, ((mu, sigma), rank) in enumerate(zip(ratings, ranks, strict=True))
        if other != player
    ]


def _expected_score(lead: float) -> float:
    return 1 / (1 + math.pow(10, -lead / 400))


def _elo(ratings: list[Rating], ranks: list[int]) -> list[Rating]:
    return [
        (mu + ELO_K / POINTS * sum(score - _expected_score(lead) for lead, _, score in games), sigma * ELO_SETTLING)
        for player, (mu, sigma) in enumerate(ratings)
        for games in [_games(ratings, ranks, player)]
    ]


def _glicko(ratings: list[Rating], ranks: list[int]) -> list[Rating]:
    """Glickman's update, with one race as the rating period."""
    q, updated = math.log(10) / 400, []
    for player, (mu, sigma) in enumerate(ratings):
        precision, surprise = (POINTS * sigma) ** -2, 0.0
        for lead, deviation, score in _games(ratings, ranks, player):
            g = (1 + 3 * (q * deviation / math.pi) ** 2) ** -0.5
            expected = _expected_score(g * lead)
            precision += (q * g) ** 2 * expected * (1 - expected)
            surprise += g * (score - expected)
        updated.append((mu + q * surprise / precision / POINTS, precision**-0.5 / POINTS))
    return updated


RANKINGS: dict[str, Callable[[list[Rating], list[int]], list[Rating]]] = {
    "trueskill": _trueskill,
    "glicko": _glicko,
    "elo": _elo,
}


def win_probability(member: Member, rival: Member) -> float:
    spread = math.sqrt(2 * BETA**2 + member["sigma"] ** 2 + rival["sigma"] ** 2)
    return math.erfc((rival["mu"] - member["mu"]) / spread / math.sqrt(2)) / 2


def newcomer(configuration: Configuration) -> Member:
    return {
        "id": digest(configuration),
        "configuration": configuration,
        "mu": MU,
        "sigma": SIGMA,
        "races": 0,
        "wins": 0,
        "last_win": 0,
        "beat": {},
    }


def _member(pool: list[Member], configuration: Configuration) -> Member:
    """A lane may have run a configuration that has since left the pool. It then comes back."""
    for member in pool:
        if member["configuration"] == configuration:
            return member
    pool.append(newcomer(configuration))
    return pool[-1]


def rate(pool: list[Member], race: Record, call: int, options: Options) -> None:
    """The winner ranks first, with any lane that answered within the slack. All losers tie for second."""
    seen = observations(race)
    best = min((one.seconds for one in seen if not one.is_bound), default=None)
    if best is None or best < options.minimum_seconds:
        return
    seen = [one for one in seen if one.seconds >= FAIR_SHARE * best]
    members = [_member(pool, one.configuration) for one in seen]
    ranks = [int(one.is_bound or one.seconds > best + options.slack_seconds) for one in seen]
    losers = [member["id"] for member, rank in zip(members, ranks, strict=True) if rank]
    for member, rank in zip(members, ranks, strict=True):
        member["races"] += 1
        if not rank:
            member["wins"] += 1
            member["last_win"] = call
            member["beat"] |= {loser: member["beat"].get(loser, 0) + 1 for loser in losers}
    if len(members) > 1:
        ratings = RANKINGS[options.ranking]([(member["mu"], member["sigma"]) for member in members], ranks)
        for member, (mu, sigma) in zip(members, ratings, strict=True):
            member["mu"], member["sigma"] = round(mu, 3), round(sigma, 3)


def forget_departed(pool: list[Member]) -> None:
    ids = {member["id"] for member in pool}
    for member in pool:
        member["beat"] = {rival: count for rival, count in member["beat"].items() if rival in ids}
