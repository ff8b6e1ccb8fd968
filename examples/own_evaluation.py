"""The depth-limited engine with an evaluation of your own."""

import numba

import cnsolve


@numba.njit
def central_discs(board, player):
    """How much nearer the middle the player's discs are. The board is (height, width)."""
    height, width = board.shape
    total = 0
    for row in range(height):
        for column in range(width):
            if board[row, column]:
                worth = min(column, width - 1 - column)
                total += worth if board[row, column] == player else -worth
    return total


def main():
    analysis = cnsolve.Solver().analyse("4453", depth=6, heuristic=central_discs)
    print("values:", analysis.move_values)
    print("best columns, from 0:", analysis.best_moves)


if __name__ == "__main__":
    main()
