"""Many solves at once, here or on a cluster: what `batch` and `tune` stand on."""
