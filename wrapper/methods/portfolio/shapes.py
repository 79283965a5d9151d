"""The plan of a portfolio. Only the learner and the type checker import this."""

from typing import NotRequired, TypedDict

from ..hardness.shapes import Plan


class Standing(TypedDict):
    """A portfolio's contenders on one kind of instance, by their places among all."""

    centre: list[float]  # Empty in the standing for all other kinds.
    order: list[int]  # Best first.
    untried: NotRequired[list[int]]  # Those that have a chance here, and have hardly raced.


class PortfolioPlan(Plan):
    standings: list[Standing]
    has_own_won: NotRequired[bool]  # In one of the last races that the caller's own settings ran in.
