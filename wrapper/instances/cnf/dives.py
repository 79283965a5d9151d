"""Random dives into the DPLL tree, as features (Nudelman et al.; the size of the tree after Lobjois and Lemaitre)."""

import math
from collections import defaultdict
from random import Random

from ...core.shapes import Features

DEPTHS = (1, 4, 16, 64, 256)
DIVES = 30


def _dive(clauses: list[list[int]], occurrences: dict[int, list[list[int]]], order: list[int]) -> list[int]:
    """Decide the literals in order until a clause is false. Returns the propagations so far, at each depth."""
    true: set[int] = set()
    counts: list[int] = []
    queue = [clause[0] for clause in clauses if len(clause) == 1]
    undecided = (literal for literal in order if literal not in true and -literal not in true)
    while True:
        is_refuted = False
        while queue and not is_refuted:
            if (literal := queue.pop()) in true:
                continue
            true.add(literal)
            for clause in occurrences[-literal]:
                open_literals = [other for other in clause if -other not in true]
                is_refuted |= not open_literals
                queue += open_literals if len(open_literals) == 1 else ()
        counts.append(len(true) - len(counts))
        if is_refuted or not (decision := next(undecided, 0)):
            return counts
        queue = [decision]


def dpll_probes(clauses: list[list[int]], variables: int, rng: Random) -> Features:
    occurrences = defaultdict(list)
    for clause in clauses:
        for literal in clause:
            occurrences[literal].append(clause)
    orders = ([rng.choice((v, -v)) for v in rng.sample(range(1, variables + 1), variables)] for _ in range(DIVES))
    dives = [_dive(clauses, occurrences, order) for order in orders]
    depths = [len(counts) - 1 for counts in dives]
    deepest = max(depths)
    return {
        **{f"propagations_{depth}": sum(counts[: depth + 1][-1] for counts in dives) / DIVES for depth in DEPTHS},
        "conflict_depth": sum(depths) / DIVES,
        "log2_tree_size": deepest + math.log2(sum(2.0 ** (depth - deepest) for depth in depths) / DIVES),
    }
