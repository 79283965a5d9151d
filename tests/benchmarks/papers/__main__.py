"""Print the tables of docs/papers.md. Each finished part is kept in `.bench/papers`; delete it to run it again.

Only `live` measures time, and needs an idle machine.
"""

import argparse
from pathlib import Path

from benchmarks.bench.contenders import Unavailable
from benchmarks.papers import live, replays, saps

FOLDER = Path(".bench/papers").absolute()
PARTS = {"saps": saps.tables, "aslib": replays.on_aslib, "pool": replays.on_surrogates, "live": live.tables}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in parser.parse_args().parts:
        path = FOLDER / f"{name}.md"
        try:
            if not path.exists():
                path.write_text(PARTS[name](FOLDER))
            print(f"## {name}\n\n{path.read_text()}", flush=True)
        except Unavailable as reason:
            print(f"## {name}\n\nSkipped: {reason}\n", flush=True)
