"""What the leaderboard method stores. Only the learner and the type checker import this."""

from typing import TypedDict

from ...core.shapes import Member


class Board(TypedDict):
    """The plan of the leaderboard method."""

    pool: list[Member]
