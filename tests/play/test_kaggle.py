"""The ConnectX agent, alone and inside Kaggle's own referee."""

import pytest

from cnsolve import CnsolveError, Geometry, Position, Solver, kaggle_agent, make_agent

STANDARD = {"columns": 7, "rows": 6, "inarow": 4, "actTimeout": 2}


def observed(position, reserve=60):
    return {
        "board": position.board.tolist(),
        "mark": position.player,
        "remainingOverageTime": reserve,
    }


def test_it_plays_only_best_moves():
    geometry = Geometry(5, 4)
    solver, opponent, position = Solver(geometry), make_agent("rules", seed=1), Position(geometry)
    solver.prepare()
    while not position.is_over:
        column = kaggle_agent(observed(position), {**STANDARD, "columns": 5, "rows": 4})
        scores = solver.move_scores(position)
        assert type(column) is int
        assert scores[column] == scores.max()
        position = position.play(column)
        if not position.is_over:
            position = position.play(opponent.choose(position))


@pytest.mark.parametrize(
    ("board", "settings", "reason"),
    [
        ([0] * 41, {}, "have the shape"),
        ([3] * 42, {}, "a cell must be"),
        ([1] * 42, {}, "the game is over"),
        ([0] * 42, {"columns": 21}, "width must be"),
    ],
)
def test_bad_input_names_the_cause(board, settings, reason):
    with pytest.raises(CnsolveError, match=reason):
        kaggle_agent({"board": board}, STANDARD | settings)


def reward(agent, side, **configuration):
    kaggle = pytest.importorskip("kaggle_environments", reason="the interop extra is not installed")
    agents = [agent, "negamax"] if side == 0 else ["negamax", agent]
    final = kaggle.make("connectx", configuration).run(agents)[-1]
    assert [each.status for each in final] == ["DONE", "DONE"]
    return final[side].reward


@pytest.mark.long
def test_it_wins_every_game_as_first_player():
    assert [reward(kaggle_agent, 0) for _ in range(20)] == [1] * 20


@pytest.mark.long
def test_it_loses_no_game_as_second_player():
    assert min(reward(kaggle_agent, 1) for _ in range(20)) >= 0


@pytest.mark.long
def test_a_submission_finishes_a_large_game_with_nothing_compiled(tmp_path, monkeypatch):
    monkeypatch.setenv("CNSOLVE_CACHE_DIR", str(tmp_path / "cache"))
    submission = tmp_path / "main.py"
    submission.write_text("from cnsolve import kaggle_agent\n")
    assert reward(str(submission), 0, columns=9, rows=8, inarow=5) >= 0
