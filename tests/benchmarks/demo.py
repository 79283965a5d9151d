"""`make demo`: a generated stream through clasp, bare and then as `clasp-auto`."""

import tempfile
from pathlib import Path

from benchmarks import sat_families, stream

COUNT = 40

if __name__ == "__main__":
    print(f"Solving {COUNT} random 4-SAT formulas with clasp, then with clasp-auto from empty state.\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{seed}.cnf") for seed in range(1000, 1000 + COUNT)]
        for path in paths:
            path.write_text(sat_families.generate("uniform", path.stem, 1.1))
        stream.compare("clasp", paths)
