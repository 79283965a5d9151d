"""DIMACS CNF with the standard library: features from a sample, and the check of a model on a small file."""

import itertools
import re
from collections.abc import Iterator
from io import BufferedIOBase

from ...core.exits import StepAside
from ...core.shapes import Features
from ..compressed import is_longer, open_instance, plain_bytes, samples
from ..instance import CHECKED_BYTES_PER_SECOND, MOST_BYTES, Content, Instance, Unreadable

BLOCK_BYTES = 1 << 20
VARIABLE_BYTES = 100  # Solvers allocate for all that the header declares.
MOST_HEADER_BYTES = 64 << 20
# What every solver takes. Some also refuse a negated 0, a lone carriage return, or a variable that is not declared.
PLAIN_HEADER = rb"(?:c.*\n)*+p cnf +\d+ +\d+ *\r?\n"
SMALL_BYTES = 2 << 20  # Up to here, a check in plain Python costs less than importing numpy.


class Cnf(Instance):
    def __init__(self, path: str) -> None:
        self._path = path
        size = plain_bytes(path)
        self._is_large: bool | None = None
        try:
            with open_instance(path) as file:
                self.comments, header, variables, self.clauses = _header(file)
                self._body_start = file.tell()
                clauses = [clause for lines in samples(file, path) for clause in _clauses_in(lines)]
        except Exception as error:  # Each decompressor has errors of its own.
            raise StepAside("not plain CNF") from error
        self._variables, self._has_plain_header = variables, bool(re.fullmatch(PLAIN_HEADER, self.comments + header))
        self.features = _features(variables, self.clauses, clauses)
        self.lane_bytes = 8 * size + VARIABLE_BYTES * variables
        self.check_seconds = size / CHECKED_BYTES_PER_SECOND

    def needs_inspector(self) -> bool:
        if self._is_large is None:
            self._is_large = is_longer(self._path, SMALL_BYTES)
        return self._is_large

    def blocks(self) -> Iterator[bytes]:
        """The clauses' text, without comments, cut between numbers."""
        if self.is_strict and not self._has_plain_header:
            raise Unreadable
        with open_instance(self._path) as file:
            file.seek(self._body_start)
            rest = b""  # The start of a number or of a comment.
            for text in itertools.chain(iter(lambda: file.read(BLOCK_BYTES), b""), [b"\n"]):
                lines, newline, last = (rest + text).rpartition(b"\n")
                last, rest, _ = last.partition(b"c")
                if not rest:
                    end = len(last.rstrip(b"-0123456789"))
                    last, rest = last[:end], last[end:]
                block = (re.sub(rb"c.*", b"", lines) if b"c" in lines else lines) + newline + last
                if file.tell() > MOST_BYTES or len(rest) > 20 or block.translate(None, b"0123456789- \t\r\n"):
                    raise Unreadable
                if self.is_strict and (b"-0" in block or re.search(rb"\r[^\n]", block)):
                    raise Unreadable
                yield block

    def require_declared(self, variable: int) -> None:
        if self.is_strict and variable > self._variables:
            raise Unreadable

    def check(self, solution: bytes) -> bool:
        model = set(_parse_model(solution))
        if any(-literal in model for literal in model):
            return False
        # Keep a 1 for each true literal and a 0 for each end of clause: a false clause leaves nothing before its 0.
        marks = dict.fromkeys(model, 1) | {0: 0}
        kept = bytearray(b"\0")
        try:
            for block in self.blocks():
                literals = list(map(int, block.split()))
                self.require_declared(max(map(abs, literals), default=0) if self.is_strict else 0)
                kept += bytes(map(marks.get, literals, itertools.repeat(2)))
        except ValueError:
            raise Unreadable from None
        if kept[-1] or kept.count(0) != self.clauses + 1:
            raise Unreadable
        return b"\0\0" not in kept.replace(b"\2", b"")

    def load(self) -> Content:
        from .arrays import Clauses

        content = Clauses(self.blocks(), self.clauses)
        self.require_declared(content.top_variable)
        return content


def _parse_model(solution: bytes) -> list[int]:
    try:
        literals = list(map(int, solution.split()))
    except ValueError:
        raise Unreadable from None
    if not literals or literals.pop() != 0:
        raise Unreadable
    return literals


def _header(file: BufferedIOBase) -> tuple[bytes, bytes, int, int]:
    comments = bytearray()
    while (line := file.readline(BLOCK_BYTES)) and line.lstrip()[:1] in (b"c", b""):
        comments += line
        if len(comments) > MOST_HEADER_BYTES:
            raise Unreadable
    p, cnf, variables, clauses = line.split()[:4]
    if (p, cnf) != (b"p", b"cnf") or not 0 <= int(variables) < 1 << 31 or not 0 <= int(clauses) < 1 << 63:
        raise Unreadable
    return bytes(comments), line, int(variables), int(clauses)


def may_start_cnf(start: bytes) -> bool:
    return (
        next((line for line in map(bytes.strip, start.split(b"\n", 200)[:200]) if line[:1] not in b"c"), b"p")[:1]
        == b"p"
    )


def _clauses_in(lines: list[bytes]) -> list[list[bytes]]:
    """A clause ends at its 0, wherever the lines end."""
    words = b" ".join([line.partition(b"c")[0] for line in lines]).split()
    ends = [index for index, word in enumerate(words) if word == b"0"]
    return [words[start + 1 : end] for start, end in itertools.pairwise([-1, *ends])]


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
