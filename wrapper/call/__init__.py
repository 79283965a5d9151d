"""One call of a shim, from its request to its record."""
