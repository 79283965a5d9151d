"""The feature sets of Hutter and Hamadi (section 4.1), in groups that each share one computation.

The report does not list its 46 basic features. We take as many, from the groups of Nudelman et al. that it keeps.
"""

from collections.abc import Callable, Iterator
from random import Random

from ...core.shapes import Features
from .dives import dpll_probes
from .walk import Saps, basic_probes, saps_probes

SAPS_PROBES = {"small": (10, 1000), "large": (100, 10000)}  # Runs and steps.
MOST_PROBED_LITERALS = 300_000
_LEFT_OUT = ("variable_graph_entropy", "clause_balance_min_share", "clause_balance_max_share")


def groups(
    deep: Features, count: int, as_lists: Callable[[int], list[list[int]]], size: str
) -> Iterator[tuple[str, Features]]:
    """The probes are seeded, so an instance always has the same features."""
    structure = {name: value for name, value in deep.items() if name not in _LEFT_OUT}
    yield "structure", {"clauses": count, **structure}
    if structure and (clauses := as_lists(MOST_PROBED_LITERALS)):
        rng, variables = Random(0), max(abs(literal) for clause in clauses for literal in clause)
        yield "DPLL probes", dpll_probes(clauses, variables, rng)
        saps = Saps(clauses, variables, rng)
        yield "local search probes", basic_probes(saps)
        if size in SAPS_PROBES:
            yield "SAPS probes", saps_probes(saps, *SAPS_PROBES[size])
