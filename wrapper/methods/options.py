"""The options of a strategy that every method has. docs/strategies.md explains each."""

from collections.abc import Mapping, Sequence

from ..core.typing import Any, ClassVar


class Options:
    """Class attributes are the defaults. A method's own options are in a subclass, in its folder."""

    method = "model"
    priors = True
    features = "tiered"
    hatch = True
    late_lanes = True
    lanes = 0
    seed = 0
    parameters: Sequence[str] = ()
    ranking = "trueskill"
    minimum_seconds = 0.0
    slack_seconds = 0.0

    CHOICES: ClassVar[dict[str, tuple[str, ...]]] = {
        "method": ("model", "leaderboard", "regression"),
        "features": ("tiered", "none", "basic", "small", "large"),
        "ranking": ("trueskill", "glicko", "elo"),
    }
    LARGEST: ClassVar[dict[str, int]] = {"lanes": 256, "seed": 1 << 63}

    def __init__(self, strategy: Mapping[str, Any]) -> None:
        """`strategy` has the options that differ from the defaults, as a workload stores them."""
        vars(self).update(strategy)
