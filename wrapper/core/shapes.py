"""The shapes of the data that is stored as JSON.

Import this module only under `TYPE_CHECKING`: loading `typing` costs a shim half a Python start-up.
"""

from typing import Any, Literal, NotRequired, TypedDict

Value = int | float | str
Configuration = dict[str, Value]
"""The values that differ from the solver's defaults. The empty one is the user's own settings."""
Features = dict[str, float]


class Parameter(TypedDict, total=False):
    """Categorical with `values`, otherwise a number in `range`: an integer if both ends are."""

    values: list[Value]
    range: list[float]
    around: float  # In a profile: stands for the range from default / around to default * around, on a log scale.
    log: bool
    default: Value
    risky: bool | list[Value]  # All, or these, of its other values lie outside the cautious part of the space.
    when: dict[str, list[Value]]  # Active only while each of these parameters has one of these values.


class Space(TypedDict):
    parameters: dict[str, Parameter]
    forbidden: list[Configuration]


class Preset(TypedDict):
    values: Configuration
    speedup: float  # Expected, over the defaults, on a family that has not been seen.
    version: NotRequired[str]  # A regular expression: the solver versions that the preset is meant for.


class Option(TypedDict, total=False):
    """What a binary's own listing says about one option."""

    low: float
    high: float
    default: Value
    valued: bool  # Its value may follow as the next argument.


class Solver(TypedDict):
    """A profile, fitted to one binary."""

    id: str
    name: str
    version: str
    dialect: str
    grammar: dict[str, Any]
    options: dict[str, Option]
    space: Space
    presets: list[Preset]
    retry_after: NotRequired[float]  # Set when the binary did not answer: when to ask again, in Unix time.


Outcome = Literal["won", "lost", "stopped", "refused", "failed", "lied", "doubted"]


class LaneRecord(TypedDict):
    configuration: Configuration
    start_seconds: float
    wall_seconds: float
    cpu_seconds: float
    outcome: Outcome
    objective: float | None
    bound: float | None
    blamed: bool  # It lied or failed where another lane showed that the solve was possible.


class Workload(TypedDict):
    """What keeps learning apart."""

    solver: str
    version: str
    name: str
    pinned: dict[str, str]


class Record(TypedDict):
    """One call that raced."""

    workload: Workload
    solver_id: str
    unix_time: float
    wall_seconds: float
    status: str
    features: Features
    deep_features: NotRequired[Features]
    deep_seconds: NotRequired[float]
    solo: NotRequired[bool]  # One lane had all the threads, where several could have shared them.
    lanes: list[LaneRecord]


class Regions(TypedDict):
    """Clusters of instances, in the units of `choose.basis.position`."""

    names: list[str]
    centres: list[list[float]]


class Basis(TypedDict):
    mean: list[float]
    regions: Regions
    deep_regions: Regions


class Entry(TypedDict):
    """A member of the pool. Coefficients times an instance's basis give its log seconds over the defaults'."""

    configuration: Configuration
    skill: float
    effect: list[float]
    draws: list[list[float]]  # Samples from the posterior of `effect`.


class Plan(TypedDict):
    """All that a call needs from what was learned."""

    basis: Basis
    level: list[float]  # Coefficients for the log seconds of the user's own settings.
    spread: float  # Standard deviation of one run's log seconds around the prediction.
    entries: list[Entry]
    deep_seconds: float  # What the deep features cost.
    deep_saving: float  # The share of a solve's time that they are expected to save.
    solo_cost: list[float]  # Log seconds of one lane with all threads over a race: mean and standard deviation.
    safe_seconds: float | None  # If all recent calls were answered, the longest of them.


class Member(TypedDict):
    configuration: Configuration
    mu: float
    sigma: float
    races: int
    wins: int


class Snapshot(TypedDict):
    """All that was learned about one workload."""

    workload: Workload
    folded: list[str]
    calls: int
    wall_seconds: float
    races: list[Record]
    solos: list[Record]
    pool: list[Member]
    inherited: list[Preset]
    quarantine: list[Configuration]
    best: list[Preset]
