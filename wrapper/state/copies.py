"""Copy what has been learned into another state folder."""

import os

from . import files, snapshots
from .home import CONFIG_COPY, LEDGER, Home


def copy_learning(home: Home, copy: Home, with_winners: bool = True) -> None:
    """Without `with_winners`, the copy does not know which configuration has won each instance."""
    files.make_folder(copy.path)
    for key in set(home.names(home.workloads)) - {LEDGER}:
        if (seen := snapshots.view(home, key)).snapshot:
            if not with_winners:
                seen.snapshot["memory"].pop("winners", None)
            snapshots.commit(copy, seen, seen.snapshot)
    solvers = (path for path in home.paths(home.cache) if os.path.basename(path).rpartition("-")[0] != CONFIG_COPY)
    for path in [*map(home.plan_path, home.names(home.workloads)), *solvers, *home.paths(home.steerings)]:
        if content := files.read_or_none(path):
            content |= {"winners": {}} if "winners" in content and not with_winners else {}
            files.write(os.path.join(copy.path, os.path.relpath(path, home.path)), content, durable=True)
