"""Where floating point makes a solver's "optimal" depend on its search. There, only the user's own settings count.

A check shows that a solution is feasible, but not that it is the best. The soak run has set these limits.
"""

import math
from collections.abc import Collection

from ..core.shapes import Configuration, Hazard, Scales, Solver, Space
from ..core.space import cautious, normalise
from ..engines.engine import Engine

# With big-M rows, a solver's tolerances admit solutions that are far from feasible, and cut off true optima.
DELICATE_SPAN = 1e5
UNTUNED_SPAN = 1e10  # From here, not even cautious settings are trusted.
UNTUNED_MAGNITUDE = 1e8  # From here, a double's rounding error nears the solvers' tolerance for feasibility.
# From here, rounding swallows the margin on a cutoff, so a solution that is just one step better may be lost.
HUGE_OBJECTIVE = 1e9
LEAST_STEP = 1e-7  # Of such an objective: solvers print too few digits to show a smaller one.
PRUNING_TOLERANCE = 1e-6, 0.0  # Absolute, and relative to the objective, where a profile does not say.


def rules_out_tuning(engine: Engine, scales: Scales) -> bool:
    """Under a relative gap, only an optimum can show whether the objective is too fine."""
    is_wide = scales["span"] >= engine.solver["grammar"].get("untuned_span", UNTUNED_SPAN)
    is_large = scales["magnitude"] >= UNTUNED_MAGNITUDE
    return is_wide or is_large or (not engine.relative_gap and _is_blurred(engine, scales, 0.0))


def nearest_trusted(engine: Engine, scales: Scales, configuration: Configuration) -> Configuration:
    """The nearest configuration that may answer. The empty one, the user's own settings, always may."""
    return {} if rules_out_tuning(engine, scales) else guarded(engine.solver, hazards(scales), configuration)


def hazards(scales: Scales) -> list[Hazard]:
    """What an instance has that some parameters handle badly."""
    found: dict[Hazard, bool] = {
        "big M": scales["span"] >= DELICATE_SPAN,
        "general integers": scales["has_general_integers"],
    }
    return [hazard for hazard, is_found in found.items() if is_found]


def guarded(solver: Solver, against: Collection[Hazard], configuration: Configuration) -> Configuration:
    if "big M" in against:
        configuration = cautious(solver["space"], configuration)
    if configuration and "general integers" in against:
        return {**configuration, **solver["grammar"].get("with_general_integers", {})}
    return configuration


def guarded_within(
    space: Space, solver: Solver, expected: Collection[Hazard], configuration: Configuration
) -> Configuration:
    """Before the instance has been read. A race would have to start any other configuration again."""
    return normalise(space, guarded(solver, expected, configuration))


def is_sharp(engine: Engine, scales: Scales, optimum: float) -> bool:
    """Whether the solver would have told a better solution from this one."""
    return not _is_blurred(engine, scales, optimum) and _meets_cutoff(engine, scales["sense"], optimum)


def _is_blurred(engine: Engine, scales: Scales, objective: float) -> bool:
    """Whether the improvements that the solver ignores include some that matter, and lie beyond the user's gap."""
    absolute, relative = engine.solver["grammar"].get("pruning_tolerance", PRUNING_TOLERANCE)
    gap = engine.absolute_gap + engine.relative_gap * abs(objective)
    may_skip_step = abs(objective) >= HUGE_OBJECTIVE and max(gap, LEAST_STEP * abs(objective)) < scales["resolution"]
    is_coarse = may_skip_step and scales["resolution"] < math.inf
    return is_coarse or bool(absolute + relative * abs(objective) > max(scales["resolution"] / 2, gap))


def _meets_cutoff(engine: Engine, sense: int, optimum: float) -> bool:
    """HiGHS calls whatever it has optimal if nothing does. Solvers differ on the sign of a cutoff in a maximisation."""
    cutoff = engine.cutoff
    return cutoff is None or math.isinf(cutoff) or sense * optimum < min(cutoff, sense * cutoff)
