"""The solvers: finding them, their profiles, and their command lines."""
