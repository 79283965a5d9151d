"""Which configuration won each recent instance. Most solvers are deterministic, so it will be as fast again."""

import json

from ...core.shapes import Configuration, Record
from ..evidence import net_seconds

Winners = dict[str, tuple[str, float]]  # By fingerprint, oldest first: the configuration as JSON, and its seconds.
MOST_WINNERS = 1000  # Every call reads them all.
SHORTEST_SECONDS = 0.05  # Who wins a shorter race is mostly chance.


def remember(winners: Winners, race: Record) -> None:
    won = next((lane for lane in race["lanes"] if lane["outcome"] == "won"), None)
    past = winners.pop(race["fingerprint"], None)
    if won is None or (past is None and net_seconds(won) < SHORTEST_SECONDS):
        return
    raced = [json.dumps(lane["configuration"]) for lane in race["lanes"]]
    is_unbeaten = past and past[0] not in raced and past[1] < net_seconds(won)
    winners[race["fingerprint"]] = (
        past if past and is_unbeaten else (json.dumps(won["configuration"]), net_seconds(won))
    )
    if len(winners) > MOST_WINNERS:
        del winners[next(iter(winners))]


def for_plan(winners: Winners, quarantine: list[Configuration]) -> tuple[dict[str, tuple[int, float]], list[str]]:
    """Each configuration once, and as text, so that a call parses only the one that it needs."""
    banned = set(map(json.dumps, quarantine))
    places: dict[str, int] = {}
    table = {
        fingerprint: (places.setdefault(text, len(places)), seconds)
        for fingerprint, (text, seconds) in winners.items()
        if text not in banned
    }
    return table, list(places)
