"""`solver-auto tune` beside SMAC3 and irace."""
