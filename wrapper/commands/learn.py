"""`solver-auto learn`."""

from random import Random

from ..state import upkeep
from ..state.home import Home
from .options import settings_now, subcommand
from .printing import complain, counted, say


@subcommand("cadical-auto f.cnf; solver-auto learn")
def command() -> None:
    """Learn from the waiting records now.

    A learner does this unasked. Run it before you copy the state folder, as into an image or a cache.
    """
    from ..learner.fold import fold, replace_missing_plans

    home = Home(settings_now(to_write=True).home)
    solves, problems = fold(home, Random())
    replace_missing_plans(home, Random())
    upkeep.tidy(home)
    say(f"Learned from {counted(len(solves), 'new call')}.")
    for problem in problems:
        complain(f"some records are still pending: {problem}")
    if problems:
        raise SystemExit(1)
