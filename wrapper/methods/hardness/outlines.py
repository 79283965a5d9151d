"""A longer and thinner memory of races than the model's, for `neighbours`."""

from typing import TypedDict

from ...core.shapes import Embedding, Features, Member, Record
from ...state.files import digest
from ..evidence import observations
from .chooser import FLOOR_SECONDS
from .neighbours import place
from .shapes import Neighbour

MOST_OUTLINES = 1000  # A call measures its distance to each.
FEWEST_REGIONS = 8  # With fewer, the model has races enough for each.


class Outline(TypedDict):
    features: Features
    seconds: float
    winner: str | None  # By its id in the pool.
    losers: list[str]


def remember(outlines: list[Outline], race: Record) -> None:
    if seen := observations(race):
        won = min((one for one in seen if not one.is_bound), key=lambda one: one.seconds, default=None)
        outlines.append(
            {
                "features": race["features"],
                "seconds": race["wall_seconds"] + FLOOR_SECONDS,
                "winner": digest(won.configuration) if won else None,
                "losers": [digest(one.configuration) for one in seen if one is not won],
            }
        )
        del outlines[:-MOST_OUTLINES]


def for_plan(outlines: list[Outline], embedding: Embedding, pool: list[Member]) -> list[Neighbour]:
    entries = {member["id"]: index for index, member in enumerate(pool)}
    return [
        {
            "place": [round(value, 3) for value in place(embedding, outline["features"])],
            "seconds": outline["seconds"],
            "winner": entries.get(outline["winner"] or ""),
            "losers": [entries[loser] for loser in outline["losers"] if loser in entries],
        }
        for outline in outlines
    ]
