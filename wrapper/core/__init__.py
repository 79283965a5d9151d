"""Spaces, settings and the shapes of records."""
