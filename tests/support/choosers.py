"""Choosers and records for tests that run no solver."""

from random import Random

from solver_auto.methods.chooser import Context
from solver_auto.methods.options import Options
from solver_auto.methods.registry import chooser_for


def make_chooser(plan, space, features, seed, strategy=None, **context):
    """With no seed, it is that of a frozen call."""
    random = None if seed is None else Random(seed).random
    return chooser_for(
        plan, Context(options=Options(strategy or {}), space=space, features=features, random=random, **context)
    )


def configurations(chooser, width):
    return [pick.configuration for pick in chooser.picks(width)]


def lane_record(configuration, seconds, has_won):
    times = {"start_seconds": 0, "wall_seconds": seconds, "cpu_seconds": seconds}
    answer = {"outcome": "won" if has_won else "lost", "objective": None, "bound": None, "blamed": False}
    return {"configuration": configuration, **times, **answer}
