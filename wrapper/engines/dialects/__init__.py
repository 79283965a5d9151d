"""Each solver family's command grammar and result reader."""
