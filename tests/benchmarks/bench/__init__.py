"""`make bench`: whole streams through the installed commands, beside the bare solver and the peers."""
