"""The 95% intervals that matches and grades report."""

import math

Interval = tuple[float, float]

_Z_95 = 1.959964


def share_interval(share: float, samples: float) -> Interval:
    """Wilson's. It is wider than it need be if a sample can count in part, as a draw does."""
    weight = _Z_95**2 / samples
    centre = (share + weight / 2) / (1 + weight)
    spread = math.sqrt(weight * max(0, share * (1 - share)) + weight**2 / 4) / (1 + weight)
    return max(0.0, min(share, centre - spread)), min(1.0, max(share, centre + spread))


def normal_interval(estimate: float, variance: float) -> Interval:
    spread = _Z_95 * math.sqrt(max(0, variance))
    return estimate - spread, estimate + spread
