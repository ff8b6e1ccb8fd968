"""Tic-tac-toe, played perfectly by the search that plays Connect-N."""

import numpy as np

import cnsolve

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def moves(board, player):
    return [cell for cell in range(9) if board[cell] == 0]


def play(board, player, cell):
    board[cell] = player


def result(board, player):
    for a, b, c in LINES:
        if board[a] != 0 and board[a] == board[b] == board[c]:
            return board[a]
    return 0 if board.all() else None


TIC_TAC_TOE = cnsolve.Game(moves=moves, play=play, result=result)


def main():
    board, player = np.zeros(9, np.int8), 1
    while result(board, player) is None:
        play(board, player, TIC_TAC_TOE.search(board, player).best_moves[0])
        player = 3 - player
    for row in board.reshape(3, 3):
        print(*(".XO"[cell] for cell in row))
    print(["A draw", "X wins", "O wins"][result(board, player)])


if __name__ == "__main__":
    main()
