"""The state of one searching thread, which kernels take as a record."""

from typing import Any

import numpy as np

from cnsolve._exact.weights import WEIGHTS_DTYPE
from cnsolve._support.limits import MAX_EXACT_BITS, MAX_THREADS

Worker = Any

WORKER = np.dtype(
    [
        ("nodes", np.int64),
        ("signals_address", np.int64),
        # See budget.py.
        ("nodes_a_board", np.int64),
        ("ticks_a_board", np.int64),
        ("board_last_node", np.int64),
        ("board_deadline", np.int64),
        ("last_node", np.int64),
        ("deadline", np.int64),
        # See table.py.
        ("meets_mirror_images", np.bool_),
        ("near_cells", np.int64),
        ("near_table", np.int64),
        ("near_mask", np.int64),
        ("far_table", np.int64),
        ("far_mask_address", np.int64),
        ("far_largest_mask", np.int64),
        ("far_stores", np.int64),
        ("far_writers", np.int64),
        # See book_probe.py.
        ("book_empty_cells", np.int64),
        ("book_records", np.int64),
        ("book_size", np.int64),
        ("book_key_bytes", np.int64),
        ("book_holds_distances", np.int64),
        # See ordering.py.
        ("weights", WEIGHTS_DTYPE),
        # See team.py.
        ("team_size", np.int64),
        ("recalled_from", np.int64),
        ("path", np.int64, (MAX_EXACT_BITS,)),
        ("team_addresses", np.int64, (MAX_THREADS,)),
    ],
    align=True,
)
