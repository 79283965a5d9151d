"""A call with the files that it names, so that it can run at another time or on another machine."""

import os
import re
from collections.abc import Collection

# A whole word may be a path. So may a quoted or bare part of it, as in `read "a b.lp"` or `--options_file=o`.
_PARTS = r"""(?s)(?<=").+?(?=")|(?<==)[^\s"']+|[^\s"'=]+"""
IMPLICIT = ("scip.set", "cplex.par")  # Solvers read these from their working folder unasked.


class Parcel:
    """`sources` tells where each file is now, by its name in the parcel's own folder."""

    def __init__(self, arguments: list[str], script: str, folder: str, outputs: Collection[str] = ()) -> None:
        self._folder, self._outputs = folder, outputs
        self.sources: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self.arguments = [self._rewrite(word) for word in arguments]
        self.script = "\n".join(map(self._rewrite, script.split("\n")))
        for name in IMPLICIT:
            self._rename(name)

    def _rewrite(self, word: str) -> str:
        flag, equals, value = word.partition("=")
        for head, path in (("", word), (flag + equals, value)):
            if self._is_named(path):
                return head + self._rename(path)
        return re.sub(_PARTS, lambda part: self._rename(part[0]), word)

    def _is_named(self, path: str) -> bool:
        return path in self._outputs or os.path.isfile(os.path.join(self._folder, path))

    def _rename(self, path: str) -> str:
        """A path within the working folder stays as it is, so the solver's output is the same."""
        if path not in self._names and self._is_named(path):
            is_outside = os.path.isabs(path) or os.pardir in path.split(os.sep) or path in self._outputs
            self._names[path] = f"{len(self._names)}-{os.path.basename(path)}" if is_outside else path
            if path not in self._outputs:
                self.sources[self._names[path]] = os.path.join(self._folder, path)
        return self._names.get(path, path)
