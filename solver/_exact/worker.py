"""The state of one searching thread, which kernels take as a record."""

from typing import Annotated

from cnsolve._jit.records import Int64s
from cnsolve._support.limits import MAX_EXACT_BITS, MAX_THREADS


class Worker:
    nodes: int
    boards: int
    """Those that it has finished since it was lent."""
    run: int
    """How many neighbouring boards it takes at a time."""
    signals_address: int
    # See budget.py.
    nodes_a_board: int
    ticks_a_board: int
    board_last_node: int
    board_deadline: int
    last_node: int
    deadline: int
    # See near_table.py.
    near_table: int
    near_mask: int
    near_largest_mask: int
    # See far_table.py.
    meets_mirror_images: bool
    near_cells: int
    far_table: int
    far_mask_address: int
    far_largest_mask: int
    far_stores: int
    far_writers: int
    # See book_probe.py.
    book_empty_cells: int
    book_shapes: int
    book_shape_count: int
    book_entries: int
    # See ordering.py.
    weights_address: int
    # See team.py.
    team_size: int
    recalled_from: int
    path: Annotated[Int64s, MAX_EXACT_BITS]
    team_addresses: Annotated[Int64s, MAX_THREADS]
