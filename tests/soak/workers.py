"""Spread a soak run over the cores."""

import contextlib
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from support.harness import Shim

SEEDS_AT_ONCE = 250


def _some(method, kind, binary, configurations, is_relaxed, seeds):
    with (
        tempfile.TemporaryDirectory() as root,
        contextlib.closing(shim := Shim(kind, binary, Path(root))),
        contextlib.chdir(shim.work),
    ):
        counts, faults = zip(*map(method(shim, configurations, is_relaxed).run, seeds), strict=True)
    return sum(counts, Counter()), [fault for some in faults for fault in some]


def soak(method, kind, binary, configurations, is_relaxed, seeds, jobs):
    """Yields the counts and the faults of each few seeds. `method` is `Soak` or a subclass."""
    parts = [seeds[start : start + SEEDS_AT_ONCE] for start in range(0, len(seeds), SEEDS_AT_ONCE)]
    with ProcessPoolExecutor(jobs) as pool:
        yield from pool.map(partial(_some, method, kind, binary, configurations, is_relaxed), parts)
