"""DIMACS CNF with numpy: the check of a model on a large file, and the features of the whole formula.

The features are the size, graph, balance and Horn groups of Hutter and Hamadi (section 4.1), who take them from
Nudelman et al. Degrees in the variable graph come from a sample of the variables.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Features
from ..instance import Content, Unreadable
from ..statistics import summarise

Literals = NDArray[np.int32]
GRAPH_SAMPLE = 256
GRAPH_CLAUSE_LENGTH = 1000  # Longer clauses are left out of the variable graph, whose size they would square.


class Clauses(Content):
    def __init__(self, texts: Iterator[bytes], count: int) -> None:
        self._blocks: list[Literals] = []  # Each holds whole clauses, with their zeros.
        rest = np.zeros(0, np.int32)
        for text in texts:
            if text.strip():
                literals = np.concatenate([rest, _literals(text)])
                end = int(np.flatnonzero(literals == 0).max(initial=-1)) + 1
                self._blocks += [literals[:end]] if end else []
                rest = literals[end:]
        if rest.size or sum(block.size - np.count_nonzero(block) for block in self._blocks) != count:
            raise Unreadable
        self.count = count
        self.top_variable = max((int(np.abs(block).max()) for block in self._blocks), default=0)

    def check(self, solution: bytes, objective: float | None = None) -> bool:
        model = _literals(solution)
        if not model.size or model[-1]:
            raise Unreadable
        model = model[:-1]
        top = max(self.top_variable, int(np.abs(model).max(initial=0)))
        true = np.zeros(2 * top + 1, bool)  # A negative literal indexes from the end.
        true[model] = True
        if true[-model].any():
            return False
        return all(np.logical_or.reduceat(true[block], _starts(block)).all() for block in self._blocks)

    def features(self) -> Features:
        size = self.top_variable + 1
        if not self._blocks or size > 1000 + 10 * sum(block.size for block in self._blocks):
            return {}
        positive, negative, in_horn = np.zeros((3, size), np.int64)
        lengths, positives = [], []
        for block in self._blocks:
            starts = _starts(block)
            lengths.append(np.diff(starts, append=block.size).astype(np.int32) - 1)
            positives.append(np.add.reduceat(block > 0, starts, dtype=np.int32))
            np.add.at(positive, block[block > 0], 1)
            np.add.at(negative, -block[block < 0], 1)
            np.add.at(in_horn, np.abs(block[np.repeat(positives[-1] <= 1, lengths[-1] + 1)]), 1)
        length, plus = np.concatenate(lengths), np.concatenate(positives)
        used = np.flatnonzero(positive + negative)
        degree = (positive + negative)[used]
        return {
            "used_variables": used.size,
            "clauses_per_used_variable": length.size / (used.size or 1),
            **summarise("variable_degree", degree),
            **summarise("clause_degree", length),
            **summarise("variable_graph", self._neighbours(used[:: used.size // GRAPH_SAMPLE + 1])),
            **summarise("clause_balance", np.abs(2 * plus - length) / np.maximum(length, 1), "_share"),
            **summarise("variable_balance", np.abs(positive - negative)[used] / degree, "_share"),
            "binary_share": float(np.mean(length == 2)),
            "ternary_share": float(np.mean(length == 3)),
            "horn_share": float(np.mean(plus <= 1)),
            **summarise("horn_degree", in_horn[used]),
        }

    def feature_groups(self, size: str) -> Iterator[tuple[str, Features]]:
        from .paper_features import groups

        return groups(self.features(), self.count, self.as_lists, size)

    def as_lists(self, most_literals: int) -> list[list[int]]:
        """Without repeated literals, and clauses that are empty or always true. Nothing if there are too many."""
        if sum(block.size for block in self._blocks) > most_literals:
            return []
        pieces = (piece for block in self._blocks for piece in np.split(block, _starts(block)[1:]))
        clauses = (list(dict.fromkeys(piece[:-1].tolist())) for piece in pieces)
        return [clause for clause in clauses if clause and len(set(map(abs, clause))) == len(clause)]

    def _neighbours(self, sample: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each of these variables, how many others share a clause with it."""
        size = self.top_variable + 1
        sampled = np.zeros(size, bool)
        sampled[sample] = True
        edges = []
        for block in self._blocks:
            variables, starts = np.abs(block), _starts(block)
            places = np.flatnonzero(sampled[variables])
            clause = np.searchsorted(starts, places, side="right") - 1
            length = np.diff(starts, append=block.size)[clause] - 1
            length[length > GRAPH_CLAUSE_LENGTH] = 0
            offsets = np.arange(length.sum()) - np.repeat(np.cumsum(length) - length, length)
            source = np.repeat(variables[places], length).astype(np.int64)
            target = variables[np.repeat(starts[clause], length) + offsets]
            edges.append(np.unique((source * size + target)[source != target]))
        return np.bincount(np.unique(np.concatenate(edges)) // size, minlength=size)[sample]


def _literals(text: bytes) -> Literals:
    try:
        numbers = np.fromstring(text, np.int64, sep=" ")
    except ValueError:
        raise Unreadable from None
    if numbers.size and not -(1 << 31) < numbers.min() <= numbers.max() < 1 << 31:
        raise Unreadable
    return numbers.astype(np.int32)


def _starts(block: Literals) -> NDArray[np.intp]:
    return np.concatenate([[0], np.flatnonzero(block == 0)[:-1] + 1])
