"""One TOML profile per solver, installed as `solver_auto.solvers`."""
