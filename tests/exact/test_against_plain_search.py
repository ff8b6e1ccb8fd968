import random

import numpy as np
import pytest
from plain_search import late_positions, plain_move_scores
from support import FIXTURES

from cnsolve import UNPLAYABLE, Geometry, Position, Solver


def random_geometry(seed):
    rng = random.Random(seed)
    width, height = rng.randint(1, 7), rng.randint(1, 7)
    return Geometry(width, height, rng.randint(3 if width * height <= 20 else 4, 6))


EDGES = [
    (1, 1, 2),
    (1, 20, 2),
    (20, 1, 3),
    (2, 2, 2),
    (3, 3, 20),
    (12, 20, 9),
    (20, 11, 7),
    (16, 7, 6),
]


@pytest.mark.parametrize(
    "geometry",
    [
        Geometry(),
        Geometry(4, 4, 3),
        *map(random_geometry, range(2)),
        *(pytest.param(random_geometry(seed), marks=pytest.mark.long) for seed in range(2, 24)),
        *(pytest.param(Geometry(*sizes), marks=pytest.mark.long) for sizes in EDGES),
    ],
    ids=str,
)
def test_every_column_has_the_score_that_plain_search_gives(geometry):
    most_empty = min(geometry.cells, 9 if geometry.width > 7 else 13)
    fewest_empty = 1 if geometry.connect > 3 else min(most_empty, 4)
    positions = late_positions(geometry, range(fewest_empty, most_empty + 1), 300, seed=1)
    boards = [position.board for position in positions]
    expected = np.array([plain_move_scores(position) for position in positions])
    outcomes = np.where(expected == UNPLAYABLE, UNPLAYABLE, np.sign(expected))

    def solver():
        return Solver(geometry, threads=2, book=False)

    assert (solver().score_boards(boards) == expected.max(axis=1)).all()
    assert (solver().move_score_boards(boards) == expected).all()
    assert (solver().move_score_boards(boards, weak=True) == outcomes).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_board_past_64_bits_has_the_scores_that_plain_search_gave(threads):
    """These are too deep to search plainly on every run; `python tests/plain_search.py` does it."""
    geometry = Geometry(10, 8, 5)
    lines = [line.split() for line in (FIXTURES / "10x8c5.txt").read_text().splitlines()]
    boards = [Position.parse(line[0], geometry).board for line in lines]
    found = Solver(geometry, threads=threads).move_score_boards(boards)
    assert len(lines) == 40 and found.tolist() == [list(map(int, line[1:])) for line in lines]
