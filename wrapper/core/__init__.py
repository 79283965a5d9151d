"""Parameter spaces, settings and the shapes of stored data."""
