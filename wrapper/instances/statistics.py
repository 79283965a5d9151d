"""The summary statistics that features are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.shapes import Features


def summarise(name: str, values: NDArray[Any], unit: str = "") -> Features:
    """Mean, variation coefficient, extremes and entropy. `unit` is "_share" for values between 0 and 1."""
    if not values.size:
        values = np.zeros(1)
    mean = float(values.mean())
    counts = np.bincount(np.rint(values * 100).astype(np.int64) if unit else values.astype(np.int64))
    shares = counts[counts > 0] / values.size
    return {
        f"{name}_mean{unit}": mean,
        f"{name}_variation": float(values.std()) / mean if mean else 0.0,
        f"{name}_min{unit}": float(values.min()),
        f"{name}_max{unit}": float(values.max()),
        f"{name}_entropy": float(-(shares * np.log(shares)).sum()) + 0.0,
    }
