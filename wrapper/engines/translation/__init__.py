"""The engines of `mip-auto` other than cbc: each takes a command line of cbc, and answers in its files and log."""
