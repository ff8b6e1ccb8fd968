"""The search and the grid, joined into the kernels that Python calls."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cnsolve._depth import grid as moves
from cnsolve._depth.evaluation import evaluate
from cnsolve._depth.grid import Grid, landing, load
from cnsolve._depth.search import Rules, searcher
from cnsolve._depth.state import Search
from cnsolve._game.rules import EMPTY, Board, Boards, player_to_move
from cnsolve._jit.decorators import kernel
from cnsolve._jit.records import Floats, Int64s

SearchBoards = Callable[[Search, Grid, Int64s, Boards, NDArray[np.bool_], int, bool, Floats], None]


def board_searcher(evaluation: Callable[[Grid], float]) -> SearchBoards:
    """The function to compile for searching boards with this evaluation."""
    deepen = searcher(
        Rules(moves.list_moves, moves.play, moves.undo, moves.result, evaluation, moves.key)
    )

    def search_boards(
        search: Search,
        grid: Grid,
        stop_flag: Int64s,
        boards: Boards,
        columns: NDArray[np.bool_],
        depth: int,
        best_only: bool,
        values: Floats,
    ) -> None:
        """Values the chosen legal columns of each board, and writes NaN for the others."""
        for index in range(len(boards)):
            discs = 0
            for cell in range(grid.cells):
                discs += boards[index, cell] != EMPTY
            load(grid, boards[index], player_to_move(discs))

            count = 0
            for rank in range(grid.width):
                if columns[index, grid.centre_first[rank]]:
                    search.moves[0, count] = landing(grid, grid.centre_first[rank])
                    count += 1
            if count:
                deepen(search, grid, stop_flag, count, depth, best_only)
            for column in range(grid.width):
                wanted = columns[index, column]
                values[index, column] = search.values[landing(grid, column)] if wanted else math.nan
            if stop_flag[0]:
                return

    return search_boards


search_boards = kernel(board_searcher(evaluate))


@kernel
def evaluate_board(grid: Grid, board: Board, viewer: int) -> float:
    load(grid, board, viewer)
    return evaluate(grid)
