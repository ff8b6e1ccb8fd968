"""Dividing rows evenly."""

from bisect import bisect_right

import numpy as np

from cnsolve.data._sampling.picking import Counts


def even_shares(total: int, most: Counts, least: Counts | int = 0) -> Counts:
    """Shares within the bounds that are as equal as can be, and add up to `total` if `most` does.

    Like water in a basin, they rise to one level; the first shares get what is left over.
    """
    levels = range(int(most.max()) + 1)
    level = bisect_right(levels, total, key=lambda each: np.clip(each, least, most).sum()) - 1
    shares: Counts = np.clip(level, least, most)
    can_rise = np.flatnonzero((shares == level) & (shares < most))
    shares[can_rise[: total - shares.sum()]] += 1
    return shares
