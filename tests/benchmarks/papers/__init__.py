"""`make papers`: the experiments of the two works, on our implementation."""
