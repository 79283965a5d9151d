"""The plan of the default method. Only the learner and the type checker import this."""

from typing import NotRequired, TypedDict

from ...core.shapes import Configuration, Embedding, Hazard


class Entry(TypedDict):
    """A member of the pool. Coefficients times an instance's embedding give its log seconds over the defaults'."""

    configuration: Configuration
    effect: list[float]
    draws: list[list[float]]  # Samples from the posterior of `effect`.


class Neighbour(TypedDict):
    """A past race. Its lanes are places in the plan's `entries`; those that have left the pool are missing."""

    place: list[float]
    seconds: float
    winner: int | None
    losers: list[int]


class Plan(TypedDict):
    """All that a call needs from what the default method has learned. `learner.planner` adds `Briefing` to any plan."""

    basis: Embedding  # Of the regression.
    level: list[float]  # Coefficients for the log seconds of the user's own settings, beyond `idle_seconds`.
    paces: dict[str, float]  # What to add to that on each host.
    errors: list[float]  # The ends of the interval, in log seconds from a prediction.
    idle_seconds: float
    spread: float  # Standard deviation of one run's log seconds around the prediction.
    own_races: list[float]  # Coefficients for how often the user's own settings have lost on like instances.
    confirming: list[float]  # Likewise; above 0 where most answers are of the kind that only those settings may give.
    entries: list[Entry]
    quarantined_presets: list[Configuration]
    neighbours: list[Neighbour]  # Empty where the model alone does better.
    winners: dict[str, tuple[int, float]]  # By fingerprint: a place in the next list, and its seconds.
    winning_configurations: list[str]  # As JSON.
    solo_cost: list[float]  # Log seconds of one lane with all threads over a race: mean and standard deviation.
    safe_seconds: float | None  # If all recent calls were answered, the longest of them.
    racing_gain: NotRequired[float | None]  # How many times as fast recent races were as their first lanes alone,
    gain_over_own: NotRequired[float | None]  # and as the caller's own settings alone.
    hazards: NotRequired[list[Hazard]]  # Of most recent instances.
    check_seconds: NotRequired[float]  # How long a tuned answer waits for its check.
