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
    also: list[str]  # Further settings that take its value whenever it leaves its default.
    governs: list[str]  # The starts of the names of settings that it could undo; "*" for all that are not tuned.
    when: dict[str, list[Value]]  # Active only while each of these parameters has one of these values.
    incomplete: list[Value]  # Only a portfolio has it: the solvers that cannot show that there is no model.


class Space(TypedDict):
    parameters: dict[str, Parameter]
    forbidden: list[Configuration]


class Preset(TypedDict):
    values: Configuration
    speedup: float  # Expected, over the defaults, on a family that has not been seen.
    features: NotRequired[Features]  # Of the family that it was made for, if it comes from an experience.


class Family(TypedDict):
    features: Features
    weights: list[int]


class Experience(TypedDict):
    """What an offline search found on many families. Numbers are by term, in thousandths of a log second."""

    terms: list[str]
    doubt: list[int]  # The standard deviation of a new family's weight, beyond how these families differ.
    families: list[Family]
    presets: list[Preset]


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
    experience: str  # The name of its file in `solvers/experience`, or empty.
    idle_seconds: float  # What it takes to start and to solve next to nothing. No parameter saves any of that.
    refused: list[tuple[str, Value]]  # Values of the profile that the binary did not take.
    stamps: list[str]  # Of the binary's and the profile's files, on each machine that has made this survey.
    failed_at: NotRequired[float]  # When the binary did not answer, in Unix time.


class Scales(TypedDict):
    """The sizes of an instance's numbers, which tell how far floating point may lead a solver astray."""

    span: float  # The largest coefficient over the smallest, with 1 counted among them.
    magnitude: float  # The largest term or row value that the bounds force on every solution.
    resolution: float  # The least difference between two objective values that a user would care about.
    has_general_integers: bool
    sense: int  # 1 to minimise, -1 to maximise.


class Steering(TypedDict):
    """What the operator has decided for one solver and workload name."""

    solver: str
    name: str
    pinned: Configuration | None
    banned: list[Configuration]  # No lane has all the values of one of these.
    added: list[Configuration]


Outcome = Literal["won", "tied", "lost", "stopped", "refused", "failed", "lied", "doubted"]


class LaneRecord(TypedDict):
    configuration: Configuration
    start_seconds: float
    wall_seconds: float
    cpu_seconds: float
    outcome: Outcome
    objective: float | None
    bound: float | None
    blamed: bool  # It lied or failed where another lane showed that the solve was possible.
    waited_seconds: NotRequired[float]  # The part of `wall_seconds` in which others had the cores.
    why: NotRequired[str]
    published: NotRequired[bool]
    predicted_seconds: NotRequired[float]
    runs: NotRequired[tuple[str, Configuration]]  # In a portfolio: the solver and the values that it stood for.


class Strategy(TypedDict):
    """docs/strategies.md explains each option."""

    method: str
    priors: bool
    features: str
    hatch: bool
    late_lanes: bool
    lanes: int
    seed: int
    parameters: list[str]
    ranking: str
    pool: int
    warm_start: bool
    selection: str
    removal: str
    threshold: float
    confidence: float
    fewest_races: int
    exploration: float
    parents: str
    top: int
    mutation: float
    minimum_seconds: float
    slack_seconds: float
    reduction: str
    online: bool
    joint: bool
    normalisation: str
    basis: str
    order: int
    selected: int
    ridge: float
    grid: int
    continuous: bool
    evidence: bool
    widening: float


class Workload(TypedDict):
    """What keeps learning apart."""

    solver: str
    version: str
    name: str
    pinned: dict[str, str]
    strategy: dict[str, Any]  # The options that differ from the defaults.


class Call(TypedDict):
    """How a call was made, and the room that it had."""

    instance: str
    folder: str
    arguments: list[str]
    script: str
    inputs: NotRequired[dict[str, list[int]]]  # The stamps of the files that it read.
    variables: dict[str, str]  # The solver's options that came from the environment.
    threads: int | None  # Of each lane, where we set them.
    width: str  # Why it had no more lanes.


class Record(TypedDict):
    """One call that raced."""

    id: str
    workload: Workload
    solver_id: str
    host: str
    unix_time: float
    wall_seconds: float  # From the start of the race to its answer.
    startup_seconds: NotRequired[float]  # What the caller waited before that.
    status: str
    fingerprint: str  # A checksum of the instance.
    features: Features
    deep_features: NotRequired[Features]
    deep_seconds: NotRequired[float]
    predicted: NotRequired[tuple[float, float, float]]  # Seconds: the ends of the interval, around the prediction.
    own_seconds: NotRequired[float]  # Predicted for the user's own settings.
    solo: NotRequired[bool]  # One lane had all the threads, where several could have shared them.
    training: NotRequired[bool]  # The lanes ran one after another, each to its end or to a cap.
    uncounted: NotRequired[bool]  # Another record counts the call.
    call: NotRequired[Call]
    lanes: list[LaneRecord]


class Trial(TypedDict):
    """What `tune` asks for on one instance, and what it knows of that instance so far."""

    is_judging: bool
    seconds_left: float
    cap_seconds: float  # For a run, while none has ended.
    best_seconds: float | None
    answer: tuple[str, float | None] | None  # The status and the objective.
    tried: list[str]  # Digests of configurations.


class Regions(TypedDict):
    """Clusters of instances, in the units of `choose.basis.position`."""

    names: list[str]
    centres: list[list[float]]


class Basis(TypedDict):
    mean: list[float]
    spread: list[float]
    regions: Regions
    deep_regions: Regions


class Entry(TypedDict):
    """A member of the pool. Coefficients times an instance's basis give its log seconds over the defaults'."""

    configuration: Configuration
    skill: float
    effect: list[float]
    draws: list[list[float]]  # Samples from the posterior of `effect`.


class Neighbour(TypedDict):
    """A past race. Its lanes are places in the plan's `entries`; those that have left the pool are missing."""

    place: list[float]
    seconds: float
    winner: int | None
    losers: list[int]


class Standing(TypedDict):
    """A portfolio's contenders on one kind of instance, by their places among all."""

    centre: list[float]
    seconds: float  # What its races take. The standing for all other kinds has no centre, and 0 here.
    order: list[int]  # Best first.
    tried: list[int]
    promising: list[int]


class Plan(TypedDict):
    """All that a call needs from what the default method has learned. `learn.planner` adds `Briefing` to any plan."""

    basis: Basis
    level: list[float]  # Coefficients for the log seconds of the user's own settings, beyond `idle_seconds`.
    paces: dict[str, float]  # What to add to that on each host.
    errors: list[float]  # The ends of the interval, in log seconds from a prediction.
    idle_seconds: float
    spread: float  # Standard deviation of one run's log seconds around the prediction.
    own_races: list[float]  # Coefficients for how many races on like instances ran the user's own settings.
    confirming: list[float]  # Likewise; above 0 where most answers are of the kind that only those settings may give.
    entries: list[Entry]
    quarantined_presets: list[Configuration]
    neighbours: list[Neighbour]  # Empty where the model alone does better.
    standings: list[Standing]  # Empty but for a portfolio.
    winners: dict[str, tuple[int, float]]  # By fingerprint: a place in the next list, and its seconds.
    winning_configurations: list[str]  # As JSON.
    deep_seconds: float  # What the deep features cost.
    deep_saving: float  # The share of a solve's time that they are expected to save.
    solo_cost: list[float]  # Log seconds of one lane with all threads over a race: mean and standard deviation.
    safe_seconds: float | None  # If all recent calls were answered, the longest of them.


class Briefing(TypedDict):
    calls: int
    tried: list[Configuration]  # Of those that the operator has added.
    yardstick: float  # The share of calls that are to run the user's own settings alone, to measure the saving.


class Member(TypedDict):
    id: str
    configuration: Configuration
    mu: float
    sigma: float
    races: int
    wins: int
    last_win: int  # The number of the call.
    beat: dict[str, int]  # How often it has beaten each other member, by id.


class Board(TypedDict):
    """The plan of the leaderboard method."""

    pool: list[Member]


class Sample(TypedDict):
    """An instance, and the log10 seconds of configurations on it."""

    features: Features
    runs: list[tuple[Configuration, float]]


class Fit(TypedDict):
    """One model of the regression method. `choose.polynomial` reads it, and `learn.regression.bayes` updates it."""

    names: list[str]  # Of the features, each of which is normalised by its shift and its scale.
    shift: list[float]
    scale: list[float]
    functions: list[list[int]]
    centre: float  # Added to every prediction.
    prior: float  # The variance of a weight,
    noise: float  # and of a run.
    gram: list[list[float]]  # Sums over the runs so far: of the products of two basis functions,
    moment: list[float]  # of each with the target,
    squares: float  # of the target with itself,
    count: float  # and of ones.
    mean: list[float]
    covariance: list[list[float]]


class Forecast(TypedDict):
    """The plan of the regression method."""

    candidates: list[Configuration]
    fits: list[Fit | None]  # One joint model, or one for each candidate.


Tally = dict[str, float]
"""Sums over calls. `learn.accounts` names them."""


class Moment(TypedDict):
    unix_time: float
    tally: Tally
    leaders: dict[str, float]  # The best ratings, by id.


class Snapshot(TypedDict):
    """All that was learned about one workload."""

    workload: Workload
    origin: str  # Tells its own tally from those that were merged into it.
    folded: list[str]
    calls: int  # Records of any kind.
    tally: Tally
    merged: dict[str, Tally]
    yardsticks: list[tuple[float, float, bool]]  # Seconds taken, seconds predicted, and whether it was cut short.
    history: list[Moment]
    recent: list[Record]  # The last calls, whole.
    races: list[Record]
    pool: list[Member]
    inherited: list[Preset]
    quarantine: list[Configuration]
    best: list[Preset]
    memory: dict[str, Any]  # Whatever else its method keeps.
