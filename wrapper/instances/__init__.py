"""One reader per instance format, with its features and its answer check."""
