"""Processes, signals, scratch space, input files and the machine's resources."""
