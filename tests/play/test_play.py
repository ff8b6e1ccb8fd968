"""`cnsolve play`, with the keys piped in."""

import pytest
from typer.testing import CliRunner

from cnsolve import CnsolveError, Geometry, Position
from cnsolve.cli._app import app


def play(*arguments, keys=()):
    typed = "".join(f"{key}\n" for key in keys)
    return CliRunner().invoke(app, ["play", *arguments], typed, catch_exceptions=False).stdout


def test_a_win_shows_its_line_and_its_moves():
    output = play("human", "Human", keys="1212121")
    last_board = output.split("\n\n")[-2]
    assert last_board.count("[X]") == 4
    assert output.endswith("X (human) wins.\nMoves: 1212121\n")


def test_a_full_board_is_a_draw():
    assert play("rules", "rules", "--board", "1x2").endswith("A draw.\nMoves: 11\n")


@pytest.mark.parametrize(
    "slip", ["", "0", "8", "four", "4 4", "\x1b[A", "\u0663", "4" * 100_000], ids=len
)
def test_a_mistyped_move_asks_again(slip):
    output = play("human", "human", keys=[slip, " 4 \r", "QUIT", "5"])
    assert output.count("Type a column from 1 to 7") == 2
    assert "\x1b" not in output
    assert output.endswith("The game is unfinished.\nMoves: 4\n")


def test_a_full_column_asks_again():
    output = play("human", "human", "--position", "111111", keys="12")
    assert "Column 1 is full." in output
    assert output.endswith("Moves: 1111112\n")


def test_undo_goes_back_to_the_humans_last_turn():
    assert play("human", "human", keys="12u3").endswith("Moves: 13\n")
    assert play("human", "rules", keys="1u2").endswith("Moves: 24\n")
    output = play("rules", "human", keys="u")
    assert "no move of yours to undo" in output
    assert output.endswith("Moves: 4\n")


def test_a_hint_names_the_best_move():
    output = play("--board", "5x4", "--position", "2211", "--zero-based", keys="h")
    assert "Best: 3; X wins in 3 plies" in output


def test_agents_repeat_their_game_by_the_seed():
    def moves(seed):
        return play("random", "random", "--seed", seed, "--board", "11x4").split("Moves: ")[1]

    assert moves("1") == moves("1") != moves("2")
    assert Position.parse(moves("1"), Geometry(11, 4)).is_over


def test_a_game_from_a_grid_ends_with_a_grid():
    output = play("human", "human", "--board", "3x2", "--position", ".../.X.", keys="2")
    assert output.endswith("Moves from the grid: 2\nPosition: .O./.X.\n")


def test_true_is_not_a_column(tmp_path):
    (tmp_path / "truthful.py").write_text("def choose(position):\n    return True\n")
    with pytest.raises(CnsolveError, match="it returned a bool, not a column"):
        play(f"python:{tmp_path / 'truthful.py'}:choose", "rules")


def test_a_failing_agent_is_reported_in_one_line(tmp_path):
    (tmp_path / "wayward.py").write_text("def choose(position):\n    return 7\n")
    with pytest.raises(CnsolveError, match="failed on -: it returned 7, but could play only"):
        play(f"python:{tmp_path / 'wayward.py'}:choose", "rules")
