"""What the networks learn from. Every other board size, and every other seed, is held out."""

from typing import NamedTuple

SEED, CALIBRATION_SEED = 1, 2


class Rows(NamedTuple):
    """A dataset with exact outcomes."""

    width: int
    height: int
    plies: tuple[int, int]
    rows: int


class Games(NamedTuple):
    """The games of one round."""

    width: int
    height: int
    games: int


EXACT = {
    4: [
        Rows(7, 6, (6, 11), 300_000),  # The book makes these cheap.
        Rows(7, 6, (12, 15), 20_000),
        Rows(7, 6, (16, 32), 340_000),
        Rows(9, 7, (27, 31), 40_000),
        Rows(9, 7, (32, 50), 150_000),
        Rows(6, 7, (16, 32), 100_000),
        Rows(8, 5, (16, 30), 80_000),
    ],
    5: [
        Rows(9, 7, (38, 42), 60_000),
        Rows(9, 7, (43, 54), 300_000),
        Rows(7, 6, (20, 32), 80_000),
        Rows(10, 8, (56, 70), 100_000),
    ],
    6: [Rows(10, 9, (68, 80), 60_000), Rows(12, 8, (74, 86), 60_000)],
}

EXACT_PASSES = {4: 8, 5: 4, 6: 2}
"""Over the rounds, after a first pass over the exact rows alone."""

ROUNDS = 160
GAMES = {
    4: [
        Games(9, 7, 1800),
        Games(10, 8, 1000),
        Games(6, 9, 150),
        Games(7, 12, 200),
        Games(14, 11, 150),
        Games(20, 20, 20),
    ],
    5: [
        Games(9, 7, 150),
        Games(10, 10, 500),
        Games(13, 11, 80),
        Games(15, 15, 80),
        Games(20, 20, 20),
    ],
    6: [Games(10, 9, 80), Games(12, 12, 120), Games(15, 15, 1100), Games(20, 20, 25)],
}

CALIBRATION = {
    3: [Rows(5, 4, (2, 16), 3000)],
    4: [
        Rows(7, 6, (8, 36), 40_000),
        Rows(9, 7, (30, 54), 20_000),
        Rows(6, 7, (14, 36), 5000),
        Rows(8, 6, (18, 40), 12_000),
        Rows(10, 6, (26, 52), 12_000),
    ],
    5: [Rows(9, 7, (36, 54), 15_000), Rows(7, 6, (16, 36), 8000), Rows(10, 8, (52, 70), 8000)],
    6: [Rows(10, 9, (64, 80), 8000), Rows(12, 8, (70, 86), 8000)],
}
