"""`make demo`: a generated stream through clasp, bare and then as `clasp-auto`."""

import tempfile
from pathlib import Path

from benchmarks import sat_families, stream

COUNT = 50
FAMILIES = [("miter", 1.0), ("latin", 0.95)]

if __name__ == "__main__":
    print(f"Solving {COUNT} circuit miters and Latin squares with clasp, then with clasp-auto from empty state.")
    print("The instances are new, but clasp's presets were searched on families that include these two.\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{position}.cnf") for position in range(COUNT)]
        for position, path in enumerate(paths):
            family, scale = FAMILIES[position % len(FAMILIES)]
            path.write_text(sat_families.generate(family, 1000 + position, scale))
        stream.compare("clasp", paths)
