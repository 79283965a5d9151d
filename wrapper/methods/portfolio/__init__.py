"""The choice between solvers, for `sat-auto` and `mip-auto`."""
