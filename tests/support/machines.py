"""Make a call believe that it runs on another kind of machine."""

import shutil
import sysconfig
import venv
from pathlib import Path

import pytest

_PATCHES = {
    "idle_locks": "import fcntl; fcntl.flock = lambda *arguments: None",
    "no_locks": "import fcntl\ndef flock(*arguments): raise OSError(38, 'no locks')\nfcntl.flock = flock",
    "no_priorities": "import os; os.nice = lambda increment: 0",
    "hanging_import": "import sys, time\n"
    "sys.addaudithook(lambda event, words: event == 'import' and words[0] == {!r} and time.sleep(999))",
    "interrupted_import": "import os, sys\n"
    "sys.addaudithook(lambda event, words: event == 'import' and words[0] == {!r} and os.kill(os.getpid(), 2))",
    "broken_records": "from solver_auto.state.home import Home; del Home.add_record",
    "host": "import os; real = os.uname(); os.uname = lambda: os.uname_result((real[0], {!r}, *real[2:]))",
    "clock": "import time; now = time.time_ns; time.time_ns = lambda: now() + {} * 10**9\n"
    "time.time = lambda: time.time_ns() / 1e9",
}


def machine(shim, **traits):
    """Variables that give each Python process these traits. `clock` is how many seconds it is ahead.

    Shims ignore PYTHONPATH. So they are made to start in a virtual environment that has ours in it, and the patches.
    """
    folder = shim.root / "-".join(f"{name}{value}" for name, value in traits.items())
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
    (packages / "sitecustomize.py").write_text("\n".join(_PATCHES[name].format(one) for name, one in traits.items()))
    return {"PYTHONEXECUTABLE": str(folder / "bin/python")}


def unshare(shim, flags, script, *arguments, **options):
    """Run a shell script in new namespaces, or skip the test."""
    if not shutil.which("unshare") or shim.execute("unshare", *flags.split(), "true").returncode:
        pytest.skip("cannot make namespaces")
    return shim.execute("unshare", *flags.split(), "sh", "-c", script, *arguments, **options)
