"""The choice between solvers, for `sat-auto`."""
