"""Where the priors come from: record a search on many families, fit an experience to it, and replay it."""
