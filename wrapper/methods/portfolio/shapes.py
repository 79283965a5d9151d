"""The plan of a portfolio. Only the learner and the type checker import this."""

from typing import TypedDict

from ..hardness.shapes import Plan


class Standing(TypedDict):
    """A portfolio's contenders on one kind of instance, by their places among all."""

    centre: list[float]
    seconds: float  # What its races take. The standing for all other kinds has no centre, and 0 here.
    order: list[int]  # Best first.
    tried: list[int]
    promising: list[int]


class PortfolioPlan(Plan):
    standings: list[Standing]
