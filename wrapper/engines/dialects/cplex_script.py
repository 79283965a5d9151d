"""The commands of the CPLEX Interactive Optimizer that we understand, for the dialect and the runner alike."""

import os
from collections.abc import Iterable, Iterator

from .script import Words, is_number, keyword

SOLVES = ("optimize", "mipopt", "primopt", "tranopt", "baropt")
MODELS = ("lp", "mps", "sav")
_VERBS = "Read Set Write Display CHange Quit Optimize Mipopt PRimopt TRanopt Baropt Yes"
_KINDS = (*MODELS, "sol", "mst", "ord", "bas", "prm")


class Step:
    """`verb` is the command's full name, or None if we do not know it; `words` is the command as it was typed."""

    def __init__(self, verb: str | None, words: list[str]) -> None:
        self.verb = verb
        self.words = words

    def kind(self) -> str:
        """The format of the file that is read or written."""
        return self.words[2].lower() if self.words[2:] else _suffix(self.words[1])

    def sets_log(self) -> bool:
        return self.verb == "set" and bool(keyword(self.words[1], "LOgfile"))


def _suffix(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz").removesuffix(".bz2"))[1][1:]


def steps(lines: Iterable[str]) -> Iterator[Step]:
    words = Words(lines)
    while (word := words.next_or_none()) is not None:
        step = Step(keyword(word, _VERBS), [word])
        if step.verb in ("read", "write", "set", "change"):
            step.words.append(words.next())
        if step.sets_log() or step.verb == "change":
            step.words.append(words.next())
        elif step.verb == "set" and not keyword(step.words[1], "DEFaults"):
            while not _is_value(step.words[-1]) and len(step.words) < 5:
                step.words.append(words.next())
        elif step.verb in ("read", "write"):
            # CPLEX asks for the format when the name does not tell it.
            step.words += words.rest_of_line() or ([] if _suffix(step.words[1]) in _KINDS else [words.next()])
        elif step.verb in ("display", None, *SOLVES):
            step.words += words.rest_of_line()
        yield step
        if step.verb == "quit":
            return


def _is_value(word: str) -> bool:
    return is_number(word) or word.lower() in ("y", "yes", "n", "no")
