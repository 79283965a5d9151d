"""The shapes of the data that is stored as JSON."""

from .typing import Any, Literal, NotRequired, TypedDict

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
    incomplete: list[Value]  # Only a portfolio has it: the solvers that cannot show that there is no model,
    own: Value  # and the solver that runs the caller's own settings.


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
    speedups: NotRequired[dict[str, list[float]]]  # In a portfolio: those of each solver's picks.
    is_generated: NotRequired[bool]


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


class LpProfile(TypedDict):
    """What is tuned on a model without integers."""

    space: Space
    presets: list[Preset]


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
    lp: NotRequired[LpProfile]
    problem: NotRequired[Literal["lp"]]  # Then its space and presets are those of `lp`.
    failed_at: NotRequired[float]  # When the binary did not answer, in Unix time.


class Scales(TypedDict):
    """The sizes of an instance's numbers, which tell how far floating point may lead a solver astray."""

    span: float  # The largest coefficient over the smallest, with 1 counted among them.
    magnitude: float  # The largest term or row value that the bounds force on every solution.
    resolution: float  # The least difference between two objective values that a user would care about.
    has_general_integers: bool
    sense: int  # 1 to minimise, -1 to maximise.


type Hazard = Literal["big M", "general integers"]


class Steering(TypedDict):
    """What the operator has decided for one solver and workload name."""

    solver: str
    name: str
    pinned: Configuration | None
    banned: list[Configuration]  # No lane has all the values of one of these.
    added: list[Configuration]


type Outcome = Literal["won", "tied", "lost", "stopped", "declined", "refused", "failed", "lied", "doubted"]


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
    phase_seconds: NotRequired[dict[str, float]]  # By parameter: what its log gave for the work that this could save.
    why: NotRequired[str]
    is_own: NotRequired[bool]  # In a portfolio: its solver and values came to the caller's own settings.
    published: NotRequired[bool]
    predicted_seconds: NotRequired[float]
    runs: NotRequired[tuple[str, Configuration]]  # In a portfolio: the solver and the values that it stood for.


class Workload(TypedDict):
    """What keeps learning apart."""

    solver: str
    version: str
    name: str
    pinned: dict[str, str]
    strategy: dict[str, Any]  # The options that differ from the defaults.
    problem: NotRequired[Literal["lp"]]  # Where a MIP solver has parameters of their own for these.


class Call(TypedDict):
    """How a call was made, and the room that it had."""

    instance: str
    folder: str
    arguments: list[str]
    script: str
    inputs: NotRequired[dict[str, list[int]]]  # The stamps of the files that it read.
    variables: dict[str, str]  # The solver's options that came from the environment.
    threads: int | None  # Of each lane, where we set them.
    label: NotRequired[str]
    gaps: NotRequired[list[float]]  # Relative and absolute, if the caller has set either.
    kept: NotRequired[list[int]]  # The stamp of our copy of the call.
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
    hazards: NotRequired[list[Hazard]]  # If the instance was read.
    predicted: NotRequired[tuple[float, float, float]]  # Seconds: the ends of the interval, around the prediction.
    limit_seconds: NotRequired[float]
    began_alone: NotRequired[bool]  # Further lanes were held back, since they had not paid of late.
    untunable: NotRequired[bool]  # The instance was read, and no tuned answer could have been returned.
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


class Regions(TypedDict):
    """Clusters of instances, in the units of `methods.embedding.position`."""

    names: list[str]
    centres: list[list[float]]


class Embedding(TypedDict):
    mean: list[float]
    spread: list[float]
    regions: Regions


Tally = dict[str, float]
"""Sums over calls. `learner.accounts` names them."""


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
    history: list[Moment]
    recent: list[Record]  # The last calls, whole.
    races: list[Record]
    pool: list[Member]
    inherited: list[Preset]
    quarantine: list[Configuration]
    best: list[Preset]
    memory: dict[str, Any]  # Whatever else its method keeps.
