import numpy as np

from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import count, where

WEIGHTS = np.zeros((4, 32), np.int32)
WEIGHTS[:, :6] = [160, 80, 80, 0, -120, -16]


@inline
def priorities(
    layout,
    worker,
    mover,
    occupied,
    move,
    threats,
    opponent_threats,
    playable,
    replies,
    empty_cells,
    target,
):
    w = worker.weights[(empty_cells & 1)]
    useful = threats & ~(opponent_threats << 1)
    own_rows = layout.top_parity_rows if empty_cells & 1 else ~layout.top_parity_rows
    p = (
        count(useful) * w[0]
        + count(useful & own_rows) * w[1]
        + where(threats & threats >> 1 != 0, w[2], 0)
    )
    p += where(threats & playable != 0, w[3], 0)
    p += where(threats & move << 1 != 0, w[4], 0)
    p += layout.off_centre * w[5]
    return p
