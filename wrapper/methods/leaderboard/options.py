"""The options of the leaderboard method. docs/strategies.md explains each."""

from typing import ClassVar

from ..options import Options

SELECTOR = r"(\d{1,3})(TS|LW|WIN#|WIN%|DEF|RAND)"


class LeaderboardOptions(Options):
    pool = 30
    warm_start = True  # Fitzgerald's term: the solver's defaults are in the first pool.
    selection = ""
    removal = "quantile"
    threshold = 0.5
    confidence = 5.0
    fewest_races = 10
    exploration = 0.5
    parents = "top"
    top = 5
    mutation = 0.05
    reduction = "none"

    CHOICES: ClassVar = {
        "removal": ("quantile", "score", "probability", "ratio", "pairwise", "none"),
        "parents": ("top", "roulette"),
        "reduction": ("none", "regression", "classification", "boruta"),
    }
    LARGEST: ClassVar = {"pool": 1000, "exploration": 1, "mutation": 1}
