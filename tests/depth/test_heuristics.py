import random

import numpy as np
import pytest
from depth import reference
from support import random_position

from cnsolve import Geometry, OptionError, Position, Solver
from cnsolve._heuristics.catalogue import HEURISTICS
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._heuristics.parity import FOR_SHORT_LINES, parity_weights

SOLVER = Solver()


@pytest.mark.parametrize(
    ("moves", "rays", "threats", "windows", "runs"),
    [
        ("4", 15, 0, (13, -13), 4),
        ("1", 9, 0, (3, -3), 3),
        ("44", -3, 0, (-3, 3), -1),
        ("445", 5, 0, (26, -32), 1),
        ("44556", -3, 2, (170, -218), 295),
        ("445566", -18, 1, (-50, -34), -6),
        ("17273", 11, 1, (100, -124), 304),
        ("112233", -15, 0.5, (-28, -16), -5),
        ("1212127", -6, 0, (-25, -19), -3),
    ],
)
def test_known_values(moves, rays, threats, windows, runs):
    expected = {
        "rays": (rays, -rays),
        "threats": (threats, -threats),
        "windows": windows,
        "runs": (runs, -runs),
    }
    for name, values in expected.items():
        assert tuple(SOLVER.evaluate(moves, heuristic=name, player=p) for p in (1, 2)) == values


def test_threat_in_the_top_row():
    assert SOLVER.evaluate("674676157647667144715", heuristic="threats", player=1) == -0.75


def test_runs_counts_a_whole_line():
    position = Position.parse("1212121")
    assert (
        SOLVER.evaluate(position, heuristic="runs", player=1) == reference.runs(position, 1) > 3000
    )


@pytest.mark.parametrize(
    "size", [(7, 6, 4), (8, 5, 3), (1, 9, 2), (3, 6, 4), (2, 2, 5), (10, 10, 5), (20, 20, 10)]
)
def test_heuristics_match_their_definitions(size):
    geometry, rng = Geometry(*size), random.Random(1)
    solver = Solver(geometry)
    for _ in range(1 if geometry.cells > 100 else 6):
        position = random_position(geometry, rng.randrange(geometry.cells), rng)
        for name, definition in reference.HEURISTICS.items():
            assert solver.evaluate(position, heuristic=name) == definition(
                position, position.player
            )


def test_parity_is_the_same_from_both_sides_and_in_a_mirror():
    rng = random.Random(2)
    for geometry in Geometry(7, 6, 4), Geometry(8, 7, 4), Geometry(7, 7, 5):
        solver = Solver(geometry)
        for _ in range(20):
            position = random_position(geometry, rng.randrange(geometry.cells), rng)
            value = solver.evaluate(position, heuristic="parity", player=1)
            assert solver.evaluate(position, heuristic="parity", player=2) == -value
            assert solver.evaluate(position.mirrored(), heuristic="parity", player=1) == value


def test_parity_prefers_the_threat_that_wins_the_endgame():
    in_third_row = "......./......./......./XXX..../OOX..../XOO...."
    in_second_row = "......./......./......./OOX..../XXX..../XOO...."
    third, second = (
        SOLVER.evaluate(each, heuristic="parity", player=1)
        for each in (in_third_row, in_second_row)
    )
    assert third > second + 50


def test_unknown_heuristic_lists_the_valid_ones():
    with pytest.raises(OptionError, match="parity, rays, runs, threats, windows"):
        SOLVER.analyse("4", depth=2, heuristic="magic")


def test_a_digest_changes_with_the_weights_and_only_with_them():
    digests = {name: each.digest(Geometry()) for name, each in HEURISTICS.items()}
    assert len(set(digests.values())) == len(HEURISTICS)
    windows, threats = FOR_SHORT_LINES
    same = Heuristic("copy", lambda _: parity_weights(windows, threats))
    assert same.digest(Geometry()) == digests["parity"]
    for changed in (np.add(windows, 1), threats), (windows, [0, *threats[1:]]):
        other = Heuristic("parity", lambda _, changed=changed: parity_weights(*changed))
        assert other.digest(Geometry()) != digests["parity"]
