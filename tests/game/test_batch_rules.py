import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

from cnsolve import Geometry, OptionError, Position, PositionError, legal_moves, play_moves, winners
from cnsolve._game import lines
from cnsolve._game.validation import verdicts


@pytest.mark.parametrize(
    "sizes", [(7, 6, 4), (1, 5, 2), (20, 1, 3), (3, 9, 4), (20, 20, 5), (20, 20, 20)], ids=str
)
def test_whole_games_agree_with_positions(sizes):
    geometry, rng = Geometry(*sizes), random.Random(1)
    positions = [Position(geometry)] * (10 if geometry.cells > 100 else 100)
    while positions:
        before = np.array([each.board for each in positions])
        columns = [rng.choice(each.legal_moves) for each in positions]
        after = play_moves(before, columns, geometry)
        assert (before == [each.board for each in positions]).all()
        positions = list(map(Position.play, positions, columns))
        assert (after == [each.board for each in positions]).all()
        assert winners(after, geometry).tolist() == [each.winner or 0 for each in positions]
        legal = [tuple(np.flatnonzero(row)) for row in legal_moves(after, geometry)]
        assert legal == [each.legal_moves for each in positions]
        positions = [each for each in positions if not each.is_over]


@pytest.mark.parametrize("sizes", [(7, 6, 4), (1, 5, 2), (20, 1, 3), (3, 3, 4), (9, 7, 5)], ids=str)
def test_one_game_is_replayed_as_it_is_in_a_batch(sizes):
    """Random columns, so games run on past wins and into full columns."""
    geometry, rng = Geometry(*sizes), np.random.default_rng(1)
    games = rng.integers(geometry.width, size=(300, geometry.cells), dtype=np.int8)
    lengths = rng.integers(geometry.cells + 1, size=len(games))
    games[np.arange(geometry.cells) >= lengths[:, np.newaxis]] = lines.END
    boards, moves_played = lines.replay(geometry, games)
    in_a_batch = boards, moves_played, winners(boards, geometry)
    for game, length, board, played, winner in zip(games, lengths, *in_a_batch, strict=True):
        own_board, own_winner = lines.replay_one(geometry, game[:played].tolist(), 0)
        assert (own_board.tolist(), own_winner) == (board.tolist(), winner)
        if played < length:
            with pytest.raises(PositionError, match=f"move {played + 1} "):
                lines.replay_one(geometry, game[:length].tolist(), 0)


def plainly_valid(grid, connect):
    """The rules as the manual states them, cell by cell."""
    height, width = grid.shape

    def has_line(player):
        return any(
            all(
                0 <= row + down * step < height
                and 0 <= column + right * step < width
                and grid[row + down * step, column + right * step] == player
                for step in range(connect)
            )
            for row, column in np.ndindex(height, width)
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        )

    lead = (grid == 1).sum() - (grid == 2).sum()
    if ((grid[:-1] > 0) & (grid[1:] == 0)).any() or lead not in (0, 1):
        return False
    last = 1 if lead else 2
    if has_line(3 - last) or not has_line(last):
        return not has_line(3 - last)
    for row, column in np.argwhere(grid == last):
        if row == 0 or grid[row - 1, column] == 0:
            grid[row, column] = 0
            made_by_this_disc, grid[row, column] = not has_line(last), last
            if made_by_this_disc:
                return True
    return False


@pytest.mark.parametrize("sizes", [(3, 3, 3), (3, 3, 2), (4, 2, 2)], ids=str)
def test_every_grid_of_a_small_board_is_judged_as_the_rules_say(sizes):
    geometry = Geometry(*sizes)
    boards = np.array(list(itertools.product(range(3), repeat=geometry.cells)), np.int8)
    grids = boards.reshape(-1, geometry.height, geometry.width)
    expected = [plainly_valid(grid, geometry.connect) for grid in grids]
    assert (verdicts(geometry, boards) >= 0).tolist() == expected


def test_any_array_of_boards_will_do():
    board = Position.parse("4453").board
    after = Position.parse("44531").board
    for boards in [board.tolist()], board.reshape(1, 6, 7), board[None] * 1.0, np.uint64([board]):
        assert (play_moves(boards, np.uint8([0])) == [after]).all()
    assert play_moves([], []).shape == (0, 42)
    assert (legal_moves([]).shape, winners([]).shape) == ((0, 7), (0,))


@pytest.mark.parametrize(
    ("moves", "columns", "reason"),
    [
        ("111111", [0, 0], "board 1: column 0 is full"),
        ("4", [0, 7], "board 1: column 7 is not on the board"),
        ("4", [-1, 0], "board 0: column -1 is not on the board"),
        ("1212121", [0, 3], "board 1: the game is over"),
        ("4", [0], "2 whole numbers"),
        ("4", [0, 0.5], "2 whole numbers"),
        ("4", [True, False], "2 whole numbers"),
    ],
)
def test_an_illegal_move_is_named(moves, columns, reason):
    with pytest.raises(PositionError, match=reason):
        play_moves([Position().board, Position.parse(moves).board], columns)


@pytest.mark.parametrize(
    "rule", [legal_moves, winners, lambda *each: play_moves(each[0], [0], *each[1:])]
)
def test_bad_boards_are_refused(rule):
    for cells, reason in ([1] + [0] * 41, "floats"), ([np.nan] * 42, "a cell"), ([-1] * 42, "cell"):
        with pytest.raises(PositionError, match=reason):
            rule([cells])
    with pytest.raises(OptionError, match="`geometry`"):
        rule([[0] * 42], "7x6")


def test_importing_the_public_names_and_playing_does_not_load_numba():
    script = (
        "import sys; from cnsolve import Position, Solver, legal_moves, make_agent\n"
        "Position().play(make_agent('rules').choose(Position())); Solver(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in modules and "numba" not in modules
