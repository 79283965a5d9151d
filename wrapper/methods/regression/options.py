"""The options of the regression method. docs/strategies.md explains each."""

from typing import ClassVar

from ..options import Options


class RegressionOptions(Options):
    online = False
    joint = True
    normalisation = "standard"
    basis = "linear"  # Hutter and Hamadi's term: the functions of the features that the regression weighs.
    order = 4
    selected = 40
    ridge = 0.0
    grid = 4
    continuous = False
    evidence = False
    widening = 1.0

    CHOICES: ClassVar = {"normalisation": ("standard", "unit", "none"), "basis": ("linear", "quadratic")}
    LARGEST: ClassVar = {"order": 8, "selected": 300, "grid": 64}
