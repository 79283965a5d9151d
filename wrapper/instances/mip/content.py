"""A linear model with its deep features. They need numpy, which a check alone must not wait for."""

from ...core.shapes import Features
from .linear import Linear


class Model(Linear):
    def features(self) -> Features:
        from .features import describe

        return describe(self)
