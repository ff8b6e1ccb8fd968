"""The search and each kind of grid, joined into the kernels that Python calls."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnsolve._depth.grid import Evaluator, Grid, clear, key, landing, list_moves, result
from cnsolve._depth.network import BY_NETWORK, new_network_grid
from cnsolve._depth.search import Rules, searcher
from cnsolve._depth.state import Search
from cnsolve._depth.weighted import BY_WEIGHTS, new_weighted_grid
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import EMPTY, Board, Boards, player_to_move
from cnsolve._heuristics.heuristic import Weights
from cnsolve._heuristics.network import Network
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.records import Floats, Int64s, widened

SearchBoards = Callable[[Search, Grid, Int64s, Boards, NDArray[np.bool_], int, bool, Floats], None]


def board_loader(evaluator: Evaluator) -> Callable[[Grid, Board, int], None]:
    place = evaluator.place

    @inline
    def load(grid: Grid, board: Board, viewer: int) -> None:
        """Sets up a valid board, from the bottom row."""
        clear(grid, viewer)
        for cell in range(grid.cells - 1, -1, -1):
            if board[cell] != EMPTY:
                place(grid, cell, widened(board[cell]))

    return load


def board_searcher(evaluator: Evaluator) -> SearchBoards:
    """The function to compile for searching boards with this evaluator."""
    load, (place, undo, evaluate, stored_depth) = board_loader(evaluator), evaluator

    @inline
    def play(grid: Grid, cell: int) -> None:
        place(grid, cell, player_to_move(grid.discs))

    deepen = searcher(Rules(list_moves, play, undo, result, evaluate, key, stored_depth))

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


class Kernels:
    """For one kind of grid."""

    def __init__(self, new_grid: Callable[[Geometry, Any], Grid], evaluator: Evaluator) -> None:
        load, evaluate = board_loader(evaluator), evaluator.evaluate

        def evaluate_board(grid: Grid, board: Board, viewer: int) -> float:
            load(grid, board, viewer)
            return evaluate(grid)

        self.new_grid = new_grid
        self.search_boards = kernel(board_searcher(evaluator))
        self.evaluate_board = kernel(evaluate_board)


KERNELS = {
    Weights: Kernels(new_weighted_grid, BY_WEIGHTS),
    Network: Kernels(new_network_grid, BY_NETWORK),
}
