"""The default method: a hardness model that picks the lanes for each instance, and screens what the pool breeds."""
