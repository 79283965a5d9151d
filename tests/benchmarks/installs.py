"""Install the last commit as users would, outside the checkout, and solve with it. It needs git, man and cadical.

PYTHONPATH=tests python -m benchmarks.installs python3.14 python3.15
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
WAYS = ("pip", "wheel"), ("pipx", "git"), ("pipx", "wheel"), ("pip", "git")
USE = """printf 'p cnf 2 2\\n1 2 0\\n-1 0\\n' >f.cnf; solver-auto link bin cadical
for shim in cadical-auto sat-auto bin/cadical; do $shim f.cnf | grep -q '^s SAT'; done
solver-auto status | grep -q 'Calls: 3'; solver-auto report --out r.html; grep -q '<svg' r.html
man solver-auto | grep -q batch; man 5 solver-auto-profile >page"""


def run(*command, **options):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)


if __name__ == "__main__":
    pythons = sys.argv[1:] or [sys.executable]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, url = Path(name), f"git+{ROOT.as_uri()}"
        run(sys.executable, "-m", "venv", folder / "tools")
        run(folder / "tools/bin/pip", "install", "--quiet", "pipx")
        run(folder / "tools/bin/pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, url)
        for number, (tool, source) in enumerate(WAYS):
            python, package = pythons[number % len(pythons)], url if source == "git" else next(folder.glob("*.whl"))
            (prefix := folder / f"{tool}-{source}").mkdir()
            places = {
                "PIPX_HOME": "pipx",
                "PIPX_BIN_DIR": "bin",
                "PIPX_MAN_DIR": "share/man",
                "SOLVER_AUTO_HOME": "state",
            }
            environment = os.environ | {key: str(prefix / place) for key, place in places.items()} | {"PYTHONPATH": ""}
            if tool == "pip":
                run(python, "-m", "venv", prefix)
                run(prefix / "bin/pip", "install", "--quiet", package)
            else:
                run(folder / "tools/bin/pipx", "install", "--quiet", "--python", python, package, env=environment)
            (work := prefix / "work").mkdir()
            run("sh", "-ec", USE, cwd=work, env=environment | {"PATH": f"{prefix}/bin:/usr/bin:/bin"})
            print(f"{tool}, from {source}, on {python}: it works", flush=True)
