"""The `solver-auto` commands, and what several of them share: `options`, `printing` and `lookup`."""
