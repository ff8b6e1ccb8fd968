from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from plain_search import late_positions, plain_move_scores

from cnsolve import UNPLAYABLE, Geometry, OptionError, Position, Solver
from cnsolve._exact.engine import ExactEngine
from cnsolve._game.scores import plies_to_end
from cnsolve._support.stopping import NO_LIMIT, Limit

MIDDLE_GAMES = late_positions(Geometry(), range(24, 29), 40, seed=3)
BOARDS = np.array([position.board for position in MIDDLE_GAMES])
PROVER = ExactEngine(Geometry(), 1, 64 << 20, None)


def engine(threads=1, memory=64 << 20, book=False):
    return Solver(threads=threads, memory=memory, book=book)


def prove(position, limit=NO_LIMIT, everything=True):
    return PROVER.prove(position, limit, move_scores=everything, best_line=everything)


def test_node_count_signature():
    """Any change to ordering, bounds or tables changes this. Update it on purpose."""
    searched = engine()
    searched.move_score_boards(BOARDS)
    assert searched.nodes == 355_596


@pytest.mark.parametrize("memory", [1 << 20, 64 << 20])
def test_a_team_on_each_position_agrees_with_one_thread(memory):
    team = engine(threads=4, memory=memory)
    together = [team.move_score_boards(board[np.newaxis])[0] for board in BOARDS]
    assert (np.array(together) == engine().move_score_boards(BOARDS)).all()


def test_bounds_from_parents_in_the_book_agree_with_search():
    boards = np.array([each.board for each in late_positions(Geometry(), [27], 100, seed=4)])
    with_book, without = engine(book=True), engine()
    assert (with_book.score_boards(boards) == without.score_boards(boards)).all()
    assert with_book.nodes < without.nodes


def test_a_board_that_no_game_reaches_is_searched_though_the_book_lacks_it():
    grid = "......./......./XO...../XX..XX./OX..OO./OO..OX."
    assert Solver().score(grid) == Solver(book=False).score(grid)


@pytest.mark.parametrize("budget", [{"time": 0.0001}, {"nodes": 300}], ids=str)
def test_a_stopped_search_leaves_nothing_false_in_the_table(budget):
    stopped, expected = engine(threads=2), engine().move_score_boards(BOARDS)
    attempts = np.array([stopped.move_bound_boards(BOARDS, **budget) for _ in range(10)])
    if "nodes" in budget:  # A deadline is seen only once the waiting thread gets its turn.
        assert (attempts[0, ..., 0] < attempts[0, ..., 1]).any()
    assert ((attempts[..., 0] <= expected) & (expected <= attempts[..., 1])).all()
    assert (stopped.move_score_boards(BOARDS) == expected).all()


def test_an_unfinished_proof_brackets_the_truth():
    proof = prove(Position(), Limit(nodes=100_000))
    truth = np.array([-2, -1, 0, 1, 0, -1, -2])
    assert proof.lower < proof.upper
    assert proof.lower <= 1 <= proof.upper
    assert ((proof.move_lower <= truth) & (truth <= proof.move_upper)).all()
    assert proof.line == ()


def test_the_best_line_keeps_the_score_and_ends_when_it_says():
    for position in late_positions(Geometry(), range(8, 13), 20, seed=5):
        proof = prove(position)
        assert list(proof.move_lower) == list(proof.move_upper) == plain_move_scores(position)
        assert len(proof.line) == plies_to_end(proof.lower, 42 - position.ply)
        for column in proof.line:
            scores = plain_move_scores(position)
            assert scores[column] == max(scores)
            position = position.play(column)
        assert position.is_over


def test_proving_the_best_moves_finds_all_of_them():
    for position, scores in zip(MIDDLE_GAMES, engine().move_score_boards(BOARDS), strict=True):
        proof = prove(position, everything=False)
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
        assert list(pool.map(solver.score, MIDDLE_GAMES)) == list(engine().score_boards(BOARDS))


def test_progress_ends_at_the_total():
    reports = []
    engine(threads=2).score_boards(BOARDS, progress=lambda *report: reports.append(report))
    assert reports == sorted(reports)
    assert reports[-1] == (40, 40)


def test_progress_counts_each_board_of_a_long_batch_that_a_hard_one_holds_up():
    def stop_at_the_hard_one(done, total):
        assert done <= 1001
        if done == 1001:
            raise KeyboardInterrupt

    easy, hard = (Position.parse(moves).board for moves in ("1212121", "1"))
    boards = [*[easy] * 1001, hard, *[easy] * 3000]
    with pytest.raises(KeyboardInterrupt):
        engine().move_score_boards(boards, progress=stop_at_the_hard_one)


def test_neighbouring_hard_boards_are_shared_out_under_a_budget():
    prover = ExactEngine(Geometry(), 2, 64 << 20, None)

    def stop_once_both_search(*_):
        [(_, workers)] = prover._runner.running.values()
        if all(each.nodes for each in workers):
            raise KeyboardInterrupt

    easy, hard = (Position.parse(moves).board for moves in ("1212121", "1"))
    boards, limit = np.array([*[easy] * 4032, *[hard] * 64]), Limit(nodes=500_000)
    with pytest.raises(KeyboardInterrupt):
        prover.bounds(boards, limit, by_move=False, weak=False, progress=stop_once_both_search)


def test_progress_goes_on_while_the_threads_are_a_team():
    """The easy board sends both threads to the hard one, where only the callback can stop them."""
    reports = []

    def stop_after_a_few(done, total):
        reports.append(done)
        if reports.count(1) == 3:
            raise KeyboardInterrupt

    boards = [Position.parse(moves).board for moves in ("1", "1212121")]
    with pytest.raises(KeyboardInterrupt):
        engine(threads=2).move_score_boards(boards, progress=stop_after_a_few)
    assert reports == sorted(reports)


def test_a_board_too_large_is_refused():
    with pytest.raises(OptionError, match="`depth"):
        Solver(Geometry(16, 16)).score_boards([])
