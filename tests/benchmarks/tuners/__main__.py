"""A pool's workers cannot import a package's `__main__`, so the work is in `contest`."""

from benchmarks.tuners.contest import main

main()
