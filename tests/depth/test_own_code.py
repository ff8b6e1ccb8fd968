"""Users' own evaluations and games, by way of the examples."""

import functools
import runpy
from unittest.mock import Mock

import numpy as np
import pytest
from depth import reference
from support import ROOT

from cnsolve import Game, OptionError, Position, PositionError, Solver
from cnsolve._depth import engine


@functools.cache
def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def test_own_evaluation_equals_plain_minimax(capsys):
    example("own_evaluation")["main"]()
    assert "best columns, from 0: (3, 5)" in capsys.readouterr().out

    evaluate, position = example("own_evaluation")["central_discs"], Position.parse("44536")
    expected = reference.minimax_move_values(
        position, 3, lambda node, player: evaluate.py_func(node.board.reshape(6, 7), player)
    )
    analysis = Solver().analyse(position, depth=3, heuristic=evaluate)
    assert (analysis.move_values, analysis.heuristic) == (expected, "central_discs")
    batch = Solver().move_value_boards([position.board], depth=3, heuristic=evaluate)
    assert tuple(batch.move_values[0]) == expected


def test_tic_tac_toe_is_played_perfectly(capsys):
    rules = example("tic_tac_toe")
    rules["main"]()
    assert capsys.readouterr().out.endswith("A draw\n")

    @functools.cache
    def outcome(cells, player):
        board = np.array(cells, np.int8)
        if (winner := rules["result"](board, player)) is not None:
            return -1 if winner else 0
        outcomes = {
            cell: -outcome((*cells[:cell], player, *cells[cell + 1 :]), 3 - player)
            for cell in rules["moves"](board, player)
        }
        if hash(cells) % 10 == 0:
            found = rules["TIC_TAC_TOE"].search(board, player)
            assert found.proven
            assert {cell: np.sign(value) for cell, value in found.move_values.items()} == outcomes
        return max(outcomes.values())

    assert outcome((0,) * 9, 1) == 0


def test_game_reports_depth_and_endings():
    game = example("tic_tac_toe")["TIC_TAC_TOE"]
    shallow = game.search(np.zeros(9, np.int8), 1, depth=3)
    assert (shallow.proven, shallow.depth, len(shallow.line)) == (False, 3, 3)
    assert [*shallow.move_values] == [*example("tic_tac_toe")["moves"](np.zeros(9, np.int8), 1)]
    fork = game.search(np.array([1, 2, 0, 0, 1, 0, 0, 0, 2], np.int8), 1)
    assert (fork.value, fork.best_moves) == (250_000, (3, 6))
    over = game.search(np.array([1, 1, 1, 2, 2, 0, 0, 0, 0], np.int8), 2)
    assert (over.value, over.best_moves, over.proven) == (-1_000_000, (), True)
    with pytest.raises(PositionError, match="array of numbers"):
        game.search("x........", 1)


def test_code_that_numba_cannot_compile_gets_one_line():
    with pytest.raises(OptionError, match=r"^numba cannot compile evaluate.*open[^\n]*$"):
        Solver().analyse("4", depth=1, heuristic=lambda board, player: open(board))  # noqa: PTH123, SIM115
    with pytest.raises(OptionError, match=r"evaluate\(board, player\)"):
        Solver().analyse("4", depth=1, heuristic=lambda board: 0)


@pytest.mark.long
def test_an_evaluation_cannot_outrank_a_win_or_harm_the_board():
    def unruly(board, player):
        value = np.nan if board[5, 0] == 2 and board[4, 0] == 2 else 1e9
        board[:] = 1
        return value

    assert Solver().analyse("223344", depth=1, heuristic=unruly).best_moves == (0, 4)
    with pytest.raises(OptionError, match="must return a number"):
        Solver().analyse("4141", depth=1, heuristic=unruly)


@pytest.mark.long
def test_a_game_that_the_last_move_loses_and_bad_moves():
    def take(heap, player, count):
        heap[0] -= count

    nim = Game(
        moves=lambda heap, player: np.arange(1, min(heap[1], heap[0]) + 1),
        play=take,
        result=lambda heap, player: player if heap[0] == 0 else None,
    )
    for heap in range(1, 40):
        found = nim.search([heap, 3], 1)
        assert found.proven and (found.value < 0) == (heap % 4 == 1)
    for state in ([5, 0], [5000, 2000]):
        with pytest.raises(OptionError, match="moves must list"):
            nim.search(state, 1)


@pytest.mark.long
def test_a_failed_search_leaves_no_table_behind(monkeypatch):
    def needs_a_disc_in_the_corner(board, player):
        return 1.0 if board[5, 0] else np.nan

    solver, new_search = Solver(), Mock(wraps=engine.new_search)
    monkeypatch.setattr(engine, "new_search", new_search)
    for _ in range(3):
        with pytest.raises(OptionError, match="must return a number"):
            solver.analyse("4", depth=3, heuristic=needs_a_disc_in_the_corner)
    assert solver.analyse("1", depth=3, heuristic=needs_a_disc_in_the_corner).value == 1
    assert new_search.call_count == 1
