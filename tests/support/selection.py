"""Which tests run here: those whose solvers are on PATH, and whose public files are beside the checkout."""

import os
from pathlib import Path

import pytest

from support.harness import SHARED

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public instances are not beside the checkout")


def installed(kinds, *names):
    """One test parameter for each distinct binary on PATH, so that two versions of a solver are both tested."""
    parameters = []
    for kind in kinds:
        if not names or kind.name in names:
            paths = (Path(folder, kind.name) for folder in os.get_exec_path())
            binaries = dict.fromkeys(path.resolve() for path in paths if path.is_file() and os.access(path, os.X_OK))
            parameters += [pytest.param((kind, path), id=f"{kind.name}{index}") for index, path in enumerate(binaries)]
            if not binaries:
                skip = pytest.mark.skip(reason=f"{kind.name} is not on PATH")
                parameters.append(pytest.param(None, id=kind.name, marks=skip))
    return parameters


def each(kinds, *names):
    return pytest.mark.parametrize("shim", installed(kinds, *names), indirect=True)


def each_once(kinds, *names):
    """For behaviour that depends on the solver, but not on its version."""
    parameters = [one for kind in kinds for one in installed([kind], *names)[:1]]
    return pytest.mark.parametrize("shim", parameters, indirect=True)


def any_one(kinds):
    """For behaviour that does not depend on the solver."""
    parameters = installed(kinds)
    return pytest.mark.parametrize("shim", [p for p in parameters if not p.marks][:1] or parameters[:1], indirect=True)
