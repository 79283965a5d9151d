"""A linear model with the features of its whole matrix. They need numpy, which a check alone must not wait for."""

from ...core.shapes import Features
from .linear import Linear


class Model(Linear):
    def features(self) -> Features:
        from .features import describe

        return describe(self)
