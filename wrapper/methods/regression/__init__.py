"""Empirical hardness models, from Hutter and Hamadi, "Parameter Adjustment Based on Performance Prediction"."""
