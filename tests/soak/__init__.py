"""The soak run: small models of many shapes, whose optima are known, under presets and random configurations."""
