"""ReACT and ReACTR, from Fitzgerald, "Real-time Algorithm Configuration". Section numbers refer to that thesis."""
