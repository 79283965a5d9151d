"""Run the parts of a benchmark that its command line names, or all of them."""

import argparse
import sys
import tempfile
from pathlib import Path


def run_parts(*parts):
    """Each part is given an empty folder."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(by_name))
    names = parser.parse_args().parts or by_name
    if unknown := set(names) - by_name.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in names:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            by_name[name](Path(folder))
