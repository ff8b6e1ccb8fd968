import random
import sys
import threading
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import random_position

from cnsolve import Geometry, OptionError, Position, PositionError, Solver, make_agent
from cnsolve._exact.proof import Proof
from cnsolve._play.agents.names import parse_agent
from cnsolve._solver import searcher_of
from cnsolve._support.stopping import Limit

NAMES = ["random", "rules", "minimax", "perfect", "perfect:temperature=2", "best:time=0.02"]


def choices(name, moves, width=7, times=40):
    agent, position = make_agent(name, seed=0), Position.parse(moves, Geometry(width))
    return Counter(agent.choose(position) for _ in range(times))


def play_out(first, second, position):
    while not position.is_over:
        position = position.play((first, second)[position.player - 1].choose(position))
    return position


@pytest.mark.parametrize("name", ["rules", "minimax", "perfect", "best:time=0.02"])
def test_wins_before_blocking_and_blocks_otherwise(name):
    assert set(choices(name, "121212", times=3)) == {0}
    assert set(choices(name, "12121", times=3)) == {0}


def test_rules_prefers_the_centre_and_then_the_longest_run():
    assert set(choices("rules", "-")) == {3}
    assert set(choices("rules", "-", width=8)) == {3, 4}
    assert set(choices("rules", "61", width=8)) == {4}


@pytest.mark.parametrize("name", ["minimax", "perfect"])
def test_equal_moves_are_equally_likely(name):
    counts = choices(name, "4455", times=100)
    assert set(counts) == {2, 5} and min(counts.values()) > 35


def test_temperature_makes_perfect_fallible():
    assert set(choices("perfect:temperature=0.01", "121212", times=10)) == {0}
    assert len(choices("perfect:temperature=100", "121212", times=20)) > 3


@pytest.mark.parametrize("name", NAMES[:-1])
def test_a_seed_reproduces_the_game_whatever_the_table_holds(name):
    start, solver = Position.parse("444444333355"), Solver()

    def game(seed):
        agent = parse_agent(name).build(seed, solver)
        return play_out(agent, make_agent("random", seed=seed), start).moves

    games = [game(seed) for seed in range(4)]
    assert [game(seed) for seed in range(4)] == games and len(set(games)) > 1


def test_perfect_and_best_keep_the_score():
    solver, rng = Solver(), random.Random(1)
    for _ in range(20):
        position = random_position(Geometry(), rng.randrange(22, 40), rng)
        scores = solver.move_scores(position)
        for name in "perfect", "best:time=20":
            assert scores[make_agent(name).choose(position)] == scores.max()


def test_best_searches_on_when_a_win_is_proven_but_not_its_move(monkeypatch):
    solver = Solver()
    vague = Proof(1, 19, np.full(7, -18), np.full(7, 19), ())
    monkeypatch.setattr(searcher_of(solver)._exact, "prove", lambda *_, **__: vague)
    agent = parse_agent("best:time=20").build(0, solver)
    assert {agent.choose(Position.parse("4455")) for _ in range(20)} == {2, 5}


@pytest.mark.parametrize("name", ["random", "rules", "minimax:depth=2", "best:time=0.001"])
def test_plays_on_any_board(name):
    agent = make_agent(name, seed=1)
    assert play_out(agent, agent, Position(Geometry(20, 20, 3))).winner


@pytest.mark.parametrize("name", ["minimax:depth=40", "perfect", "best:time=1000"])
def test_stop_cuts_a_search_short(name):
    """Left alone, each of these searches would take over 50 million nodes."""
    solver, cancelled = Solver(Geometry(7, 6), book=False), threading.Event()
    cancelled.set()
    agent, must_block = parse_agent(name).build(0, solver), Position.parse("12121")
    for limit in Limit(time=0.01), Limit(cancel=cancelled), Limit(nodes=5000):
        assert agent.choose(must_block, limit) == 0
        before = solver.nodes
        assert agent.choose(Position.parse("1"), limit) in range(7)
        assert solver.nodes - before < (5100 if limit.nodes else 20_000_000)


@pytest.mark.parametrize("name", NAMES)
def test_no_move_in_a_finished_game(name):
    with pytest.raises(PositionError, match="game is over"):
        make_agent(name).choose(Position.parse("1212121"))


def test_names_are_read_as_people_type_them():
    spec = parse_agent(" MiniMax: heuristic = Rays , depth=6,")
    assert str(spec) == "minimax:depth=6,heuristic=rays" and spec.time is None
    assert parse_agent("best").time == 1
    assert parse_agent(r"python:C:\bots\mine.py:Bot").is_users_code


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("alphazero", "random, rules, minimax, perfect, best and python:MODULE:NAME"),
        ("minimax:6", "depth=4,heuristic=windows"),
        ("rules:depth=2", "it has none"),
        ("minimax:depth=0", "from 1 to 400"),
        ("minimax:depth=2,depth=3", "twice"),
        ("minimax:heuristic=x", "parity, rays"),
        ("best:time=0", "more than 0"),
        ("best:time=nan", "time must be"),
        ("python:os", "python:MODULE:NAME"),
        ("python:no_such_module:bot", "No module named"),
        ("python:os:sep", "no method choose"),
    ],
)
def test_bad_names_say_what_is_valid(name, message):
    with pytest.raises(OptionError, match=message):
        make_agent(name)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*NAMES, *":,= ", "python", "depth", "1e999"]) | st.text(max_size=3))
)
def test_any_name_is_read_back_or_refused(parts):
    try:
        spec = parse_agent("".join(parts))
    except OptionError as error:
        assert "\n" not in str(error)
    else:
        assert parse_agent(str(spec)) == spec


def test_users_functions_and_classes(tmp_path, monkeypatch):
    (tmp_path / "my_test_bots.py").write_text(
        "def last(position): return position.legal_moves[-1]\n"
        "class Seeded:\n"
        "    def __init__(self, seed): self.seed = seed\n"
        "    def choose(self, position): return self.seed\n"
    )
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    assert make_agent("python:my_test_bots:last").choose(Position()) == 6
    assert make_agent("python:my_test_bots.py:Seeded", seed=2).choose(Position()) == 2
    (tmp_path / "json.py").write_text("def loads(position): return 0")
    with pytest.raises(OptionError, match="rename"):
        make_agent("python:json.py:loads")
