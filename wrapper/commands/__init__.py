"""One module per `solver-auto` command."""
