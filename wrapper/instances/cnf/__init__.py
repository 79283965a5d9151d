"""DIMACS CNF: its reader, its features and its check."""
