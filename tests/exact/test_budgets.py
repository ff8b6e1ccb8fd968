"""Searches with a budget of time or nodes: whatever they say is true, and they keep to it."""

import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from plain_search import late_positions, plain_move_scores

from cnsolve import UNPLAYABLE, Geometry, OptionError, Position, Solver

BUDGETS = [*({"nodes": 3**power} for power in range(12)), {"time": 1e-6}, {"time": 0.001}]
EMPTY = Position().board


def holds(bounds, scores):
    return ((bounds[..., 0] <= scores) & (scores <= bounds[..., 1])).all()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("geometry", [Geometry(), Geometry(10, 8, 5)], ids=str)
def test_the_bounds_hold_the_true_score_at_every_budget(geometry, threads):
    positions = late_positions(geometry, range(1, 14 if geometry.width == 7 else 11), 150, seed=7)
    boards = [position.board for position in positions]
    truth = np.array([plain_move_scores(position) for position in positions])
    outcomes = np.where(truth == UNPLAYABLE, UNPLAYABLE, np.sign(truth))
    solved = []
    for budget in BUDGETS:
        solver = Solver(geometry, threads=threads, memory="1MB", book=False)
        by_move = solver.move_bound_boards(boards, **budget)
        assert by_move.shape == (150, geometry.width, 2) and holds(by_move, truth)
        assert (by_move[truth == UNPLAYABLE] == UNPLAYABLE).all()
        assert solver.nodes <= 150 * budget.get("nodes", 10**9)
        assert holds(solver.move_bound_boards(boards, weak=True, **budget), outcomes)
        assert holds(Solver(geometry, memory="1MB").bound_boards(boards, **budget), truth.max(1))
        solved.append((by_move[..., 0] == by_move[..., 1]).mean())
    assert solved[0] < solved[3] < solved[11] == 1


def test_an_analysis_holds_the_true_scores_at_every_budget():
    exact = Solver(book=False)
    for position in late_positions(Geometry(), range(22, 28), 6, seed=8):
        truth = exact.move_scores(position)
        for nodes in (4**power for power in range(11)):
            analysis = Solver(book=False, memory="4MB").analyse(position, time=None, nodes=nodes)
            bounds = [each or (UNPLAYABLE, UNPLAYABLE) for each in analysis.move_bounds]
            assert holds(np.array(bounds), truth)
            assert holds(np.array(analysis.score_bounds), truth.max())
            assert analysis.complete or analysis.value is not None
            assert analysis.nodes <= nodes + 100, "only the first two plies are searched regardless"


def test_a_budget_of_nodes_gives_the_same_analysis_every_time():
    first, second = (
        Solver(book=False, threads=threads).analyse("44", time=None, nodes=200_000).to_dict()
        for threads in (1, 2)
    )
    assert first | {"seconds": 0} == second | {"seconds": 0} and not first["exact"]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("budget", [{"time": 0.05}, {"nodes": 20_000}], ids=str)
def test_a_hard_board_holds_up_no_other(budget, threads):
    boards = [EMPTY, EMPTY, *(Position.parse(each).board for each in ("4455", "1212121"))]
    bounds = Solver(book=False, threads=threads).bound_boards(boards, **budget).tolist()
    assert all(lower < 1 < upper for lower, upper in bounds[:2])
    assert bounds[2:] == [[18, 18], [-18, -18]]
    [[lower, upper]] = Solver(book=False, threads=threads).bound_boards([EMPTY], **budget)
    assert lower < 1 < upper


def test_a_hard_column_leaves_some_of_the_budget_to_the_others():
    [bounds] = Solver(book=False).move_bound_boards([Position.parse("6655").board], nodes=7000)
    assert bounds[0, 0] < bounds[0, 1]
    assert bounds[3].tolist() == [18, 18]


def test_cancel_ends_an_analysis_with_what_it_has():
    solver, cancel = Solver(Geometry(10, 8, 5)), threading.Event()
    solver.prepare()
    threading.Timer(0.1, cancel.set).start()
    for options in {}, {"depth": 100}:
        analysis = solver.analyse("-", time=None, cancel=cancel, **options)
        assert not analysis.exact and analysis.depth >= 2 and analysis.best_moves


@pytest.mark.parametrize("options", [{"nodes": 0}, {"nodes": 1.5}, {"time": -1}, {"cancel": True}])
def test_a_bad_budget_is_refused_by_name(options):
    with pytest.raises(OptionError, match=f"`{next(iter(options))}` must be"):
        Solver().analyse("4", **options)


def test_a_solver_pickles_as_its_settings():
    solver = Solver(Geometry(4, 4, 3), threads=1, memory="2MB", book=False)
    before = pickle.dumps(solver)
    score = solver.score("1")
    assert pickle.dumps(solver) == before and len(before) < 500
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(solver.score, "1").result() == score


AFTER_PREPARE = """
import json
import cnsolve
from cnsolve._jit.cache import KernelCache

solver = cnsolve.Solver()
solver.prepare()
loaded, load = [], KernelCache.load_overload
KernelCache.load_overload = lambda cache, *rest: loaded.append(cache._name) or load(cache, *rest)
boards = [cnsolve.Position.parse("4453").board]
solver.evaluate("4453"), solver.evaluate("4", heuristic="parity"), solver.move_scores("4453")
solver.analyse("4", depth=2), solver.bound_boards(boards, nodes=9)
solver.move_value_boards(boards, depth=2)
cnsolve.play_moves(boards, [0])
print(json.dumps(loaded))
"""


def test_after_prepare_no_method_of_the_solver_needs_a_kernel():
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", AFTER_PREPARE]))
    assert loaded == ["_drop_all"], "play_moves is no method, and shows that loading is noticed"
