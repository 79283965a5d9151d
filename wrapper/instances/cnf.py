"""DIMACS CNF with the standard library: tier 0 features, and the check of a model on a small file."""

from __future__ import annotations

import itertools
import re

from ..core.exits import StepAside
from .compressed import open_instance, plain_bytes, samples
from .instance import Content, Instance, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from ..core.shapes import Features

BLOCK_BYTES = 1 << 20
MOST_HEADER_BYTES = 64 << 20
SMALL_BYTES = 3 << 20  # Up to here, a check in plain Python costs less than importing numpy.


class Cnf(Instance):
    def __init__(self, path: str) -> None:
        self._path = path
        size = plain_bytes(path)
        self.lane_bytes = 8 * size
        self.needs_inspector = size > SMALL_BYTES
        try:
            with open_instance(path) as file:
                self.comments, variables, self.clauses = _header(file)
                self._body_start = file.tell()
                lines = [line.split() for sample in samples(file, path) for line in sample]
        except Exception as error:  # Each decompressor has errors of its own.
            raise StepAside("not plain CNF") from error
        clauses = [words[:-1] for words in lines if words[-1:] == [b"0"] and words[0] != b"c"]
        self.features = _features(variables, self.clauses, clauses)

    def blocks(self) -> Iterator[bytes]:
        """The clauses' text, without comments, cut between numbers."""
        with open_instance(self._path) as file:
            file.seek(self._body_start)
            while block := file.read(BLOCK_BYTES) + file.readline():
                if b"c" in block:
                    block = re.sub(rb"c.*", b"", block)
                if block.translate(None, b"0123456789- \t\r\n"):
                    raise Unreadable
                yield block

    def check(self, solution: bytes) -> bool:
        model = set(_parse_model(solution))
        if any(-literal in model for literal in model):
            return False
        # Keep a 1 for each true literal and a 0 for each end of clause: a false clause leaves nothing before its 0.
        marks = dict.fromkeys(model, 1) | {0: 0}
        kept = bytearray(b"\0")
        try:
            for block in self.blocks():
                literals = map(int, block.split())
                kept += bytes(map(marks.get, literals, itertools.repeat(2)))
        except ValueError:
            raise Unreadable from None
        if kept[-1] or kept.count(0) != self.clauses + 1:
            raise Unreadable
        return b"\0\0" not in kept.replace(b"\2", b"")

    def load(self) -> Content:
        from .cnf_arrays import Clauses

        return Clauses(self)


def _parse_model(solution: bytes) -> list[int]:
    try:
        literals = list(map(int, solution.split()))
    except ValueError:
        raise Unreadable from None
    if not literals or literals.pop() != 0:
        raise Unreadable
    return literals


def _header(file: BinaryIO) -> tuple[bytes, int, int]:
    comments = bytearray()
    while (line := file.readline(BLOCK_BYTES)) and line.lstrip()[:1] in (b"c", b""):
        comments += line
        if len(comments) > MOST_HEADER_BYTES:
            raise Unreadable
    p, cnf, variables, clauses = line.split()[:4]
    if (p, cnf) != (b"p", b"cnf") or not 0 <= int(variables) < 1 << 31 or not 0 <= int(clauses) < 1 << 63:
        raise Unreadable
    return bytes(comments), int(variables), int(clauses)


def _features(variables: int, clauses: int, sample: list[list[bytes]]) -> Features:
    count = len(sample) or 1
    lengths = list(map(len, sample))
    negatives = [b"".join(clause).count(b"-") for clause in sample]
    return {
        "variables": variables,
        "clauses": clauses,
        "clauses_per_variable": round(clauses / (variables or 1), 3),
        "clause_length": round(sum(lengths) / count, 3),
        "binary_share": round(lengths.count(2) / count, 3),
        "ternary_share": round(lengths.count(3) / count, 3),
        "negative_share": round(sum(negatives) / (sum(lengths) or 1), 3),
        "horn_share": round(sum(n - m <= 1 for n, m in zip(lengths, negatives, strict=True)) / count, 3),
    }
