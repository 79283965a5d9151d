"""The words of a SCIP or CPLEX command script. A command may span lines, and a line may hold several."""

import re
from collections.abc import Iterable

from ...core.exits import StepAside


class Words:
    """Takes a line from `lines` only when a word is needed, so it can serve a dialogue."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._rest: list[str] = []

    def next_or_none(self) -> str | None:
        while not self._rest:
            if (line := next(self._lines, None)) is None:
                return None
            if not line.lstrip().startswith("#"):
                self._rest = ["".join(parts) for parts in re.findall(r""""([^"]*)"|'([^']*)'|(\S+)""", line)][::-1]
        return self._rest.pop()

    def next(self) -> str:
        if (word := self.next_or_none()) is None:
            raise StepAside("script ends inside a command")
        return word

    def rest_of_line(self) -> list[str]:
        rest, self._rest = self._rest[::-1], []
        return rest


def keyword(word: str, choices: str) -> str | None:
    """The choice that `word` abbreviates. `choices` shows the least that must be typed in capitals: "Quit OPtimize"."""
    for choice in choices.split():
        if choice.lower().startswith(word.lower()) and len(word) >= sum(map(str.isupper, choice)):
            return choice.lower()
    return None


def is_number(word: str) -> bool:
    return word.lstrip("+-.")[:1].isdigit()


def ends_with_quit(text: bytes) -> bool:
    return bool(re.search(rb"(?im)^\s*q(u(it?)?)?\s*\n", text))


def spell(words: list[str]) -> str:
    if any('"' in word or "\\" in word or "\n" in word for word in words):
        raise StepAside("awkward file name")
    return " ".join(f'"{word}"' if not word or " " in word or "'" in word or "\t" in word else word for word in words)
