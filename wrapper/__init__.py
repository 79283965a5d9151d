"""Drop-in SAT and MIP solver commands that tune themselves. Start reading at `shim`."""
