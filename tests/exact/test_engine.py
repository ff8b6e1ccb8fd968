from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from plain_search import late_positions, plain_move_scores

from cnsolve import UNPLAYABLE, Geometry, OptionError, Position, Solver
from cnsolve._exact.engine import ExactEngine
from cnsolve._exact.proof import Goal
from cnsolve._game.scores import UNSOLVED, plies_to_end
from cnsolve._support.threads import Stop

MIDDLE_GAMES = late_positions(Geometry(), range(24, 29), 40, seed=3)
BOARDS = np.array([position.board for position in MIDDLE_GAMES])


def engine(threads=1, memory=64 << 20, book=False, geometry=Geometry()):  # noqa: B008
    return ExactEngine(geometry, threads, memory, book)


def test_node_count_signature():
    """Any change to ordering, bounds or tables changes this. Update it on purpose."""
    searched = engine()
    searched.move_scores(BOARDS)
    assert searched.nodes == 1_019_189


@pytest.mark.parametrize("memory", [1 << 20, 64 << 20])
def test_a_team_on_each_position_agrees_with_one_thread(memory):
    team = engine(threads=4, memory=memory)
    together = [team.move_scores(board[np.newaxis])[0] for board in BOARDS]
    assert (np.array(together) == engine().move_scores(BOARDS)).all()


def test_the_book_agrees_with_search():
    boards = np.array([each.board for each in late_positions(Geometry(), [30, 31], 40, seed=4)])
    with_book, without = engine(book=True), engine()
    assert (with_book.scores(boards) == without.scores(boards)).all()
    assert with_book.nodes * 100 < without.nodes


def test_bounds_from_parents_in_the_book_agree_with_search():
    boards = np.array([each.board for each in late_positions(Geometry(), [29], 100, seed=4)])
    with_book, without = engine(book=True), engine()
    assert (with_book.scores(boards) == without.scores(boards)).all()
    assert with_book.nodes < without.nodes


def test_a_board_that_no_game_reaches_is_searched_though_the_book_lacks_it():
    grid = "......./......./......./XX..XX./OX..OO./OO..OX."
    assert Solver().score(grid) == Solver(book=False).score(grid)


def test_a_stopped_search_leaves_nothing_false_in_the_table():
    stopped, expected = engine(threads=2), engine().move_scores(BOARDS)
    stopped.prepare()
    attempts = [stopped.move_scores(BOARDS, stop=Stop(0.002)) for _ in range(20)]
    assert (attempts[0] == UNSOLVED).any()
    assert all(((scores == expected) | (scores == UNSOLVED)).all() for scores in attempts)
    assert (stopped.move_scores(BOARDS) == expected).all()


def test_an_unfinished_proof_brackets_the_truth():
    proof = engine().prove(Position(), Stop(0.05))
    truth = np.array([-2, -1, 0, 1, 0, -1, -2])
    assert proof.lower < proof.upper
    assert proof.lower <= 1 <= proof.upper
    assert ((proof.move_lower <= truth) & (truth <= proof.move_upper)).all()
    assert proof.line == ()


def test_the_best_line_keeps_the_score_and_ends_when_it_says():
    solver = engine()
    for position in late_positions(Geometry(), range(8, 13), 20, seed=5):
        proof = solver.prove(position, Stop())
        assert list(proof.move_lower) == list(proof.move_upper) == plain_move_scores(position)
        assert len(proof.line) == plies_to_end(proof.lower, 42 - position.ply)
        for column in proof.line:
            scores = plain_move_scores(position)
            assert scores[column] == max(scores)
            position = position.play(column)
        assert position.is_over


def test_proving_the_best_moves_finds_all_of_them():
    solver = engine()
    for position, scores in zip(MIDDLE_GAMES, engine().move_scores(BOARDS), strict=True):
        proof = solver.prove(position, Stop(), Goal.BEST_MOVES)
        assert ((proof.move_lower == proof.lower) == (scores == scores.max())).all()
        assert ((proof.move_upper == proof.lower) == (scores == scores.max())).all()


def test_finished_games():
    solver = Solver()
    assert solver.score("1212121") == -18
    assert solver.score("1212121", weak=True) == -1
    assert list(solver.move_scores("1212121")) == [UNPLAYABLE] * 7


def test_threads_may_share_a_solver():
    solver = Solver(threads=2, book=False)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solver.score, MIDDLE_GAMES)) == list(engine().scores(BOARDS))


def test_progress_ends_at_the_total():
    reports = []
    engine(threads=2).scores(BOARDS, progress=lambda *report: reports.append(report))
    assert reports == sorted(reports)
    assert reports[-1] == (40, 40)


def test_a_board_too_large_is_refused():
    with pytest.raises(OptionError, match="--depth"):
        engine(geometry=Geometry(16, 16))
