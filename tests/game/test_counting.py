import csv
import json

import pytest
from support import known_answers, run_cnsolve
from typer.testing import CliRunner

from cnsolve import Geometry, OptionError, Position, Solver
from cnsolve._counting import count_positions
from cnsolve._game.listing import bytes_to_list
from cnsolve._support.resources import memory_budget
from cnsolve.cli._app import app

MEMORY = 4 << 30


def table(name):
    with known_answers(f"tables/{name}.csv").open() as file:
        return [{key: int(value) for key, value in row.items()} for row in csv.DictReader(file)]


@pytest.mark.parametrize("geometry", [Geometry(3, 3, 3), Geometry(5, 2, 3), Geometry(2, 4, 2)])
def test_counts_are_those_of_playing_every_game(geometry):
    positions = {Position(geometry)}
    for row in count_positions(geometry, None, MEMORY, None, None):
        assert row["total"] == len(positions)
        assert row["terminal"] == sum(position.is_over for position in positions)
        positions = {each.play(column) for each in positions for column in each.legal_moves}
    assert not positions


@pytest.mark.parametrize("most", [2_000_000, pytest.param(100_000_000, marks=pytest.mark.long)])
def test_published_totals(most):
    rows = [row for row in table("position_counts_connect4") if row["positions"] <= most]
    assert len(rows) > 30
    for row in rows:
        counts = count_positions(Geometry(row["width"], row["height"]), None, MEMORY, None, None)
        assert sum(each["total"] for each in counts) == row["positions"], row


@pytest.mark.parametrize("plies", [4, pytest.param(10, marks=pytest.mark.long)])
def test_published_outcomes(plies):
    counts = count_positions(Geometry(), plies, MEMORY, Solver(), None)
    assert list(counts) == table("wdl_by_ply_7x6")[: plies + 1]


def test_what_will_not_fit_is_refused_before_any_work():
    with pytest.raises(OptionError, match=r"may not fit in 4GB of memory; `plies=1\d` does"):
        count_positions(Geometry(), None, MEMORY, None, None)


def test_the_table_and_the_positions_share_the_memory_given(monkeypatch):
    tables, make = [], Solver.__init__

    def watched(self, geometry, **settings):
        tables.append(memory_budget(settings["memory"]))
        make(self, geometry, **settings)

    monkeypatch.setattr(Solver, "__init__", watched)
    arguments = ["count", "--board=5x4", "--plies=10", "--outcomes", "--memory=16MB"]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert tables == [(16 << 20) - bytes_to_list(Geometry(5, 4), 10)]


def test_the_command_prints_json():
    rows = json.loads(run_cnsolve("count", "--plies", 1, "--outcomes", "--json").stdout)
    assert rows[1] == dict(ply=1, total=7, terminal=0, first_wins=1, draws=2, first_loses=4)  # noqa: C408
