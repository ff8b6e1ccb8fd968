"""The same options give the rows that the first release gave, however the work is done."""

import contextlib
import hashlib

import pytest
from data_support import TINY, InterruptedRunError, generate, interrupt_at, read_table

from cnsolve import BookError, Geometry, Position
from cnsolve.data._sampling import rounds
from cnsolve.data._storage import shuffle

BARE = Position.from_board(Position.parse("4453").board)
FIRST_RELEASE = {
    "a16573523541b472": {"rows": 5000, "plies": "32:38"},
    "80f608836edcfab5": {
        **{"rows": 600, "plies": "8:36", "sampler": "random"},
        **{"rows_per_game": 2, "no_win_in_one": True},
    },
    "500888837f916204": {
        "rows": 600,
        "plies": "2:30",
        "randomness": 0.2,
        "openings": ["112", BARE],
    },
    "8f844a094ff9bff9": {"rows": 600, "geometry": Geometry(12, 9, 5), "plies": "60:100"},
    "e2f5982d59368ea1": {"rows": 3000, "geometry": TINY, "plies": "0:15"},
    "2df3977612170483": {"rows": 600, "geometry": TINY, "plies": "2:9", "sampler": "all"},
    "de08f5fb0f99537a": {"rows": 150, "sampler": "rules", "plies": "2:20"},
    "a5cf74a3c3f6d408": {"rows": 30, "sampler": "perfect", "plies": "4:12"},
    "63ded2144eed7e4b": {"rows": 30, "sampler": "perfect:temperature=2", "plies": "4:12"},
    "e0f5630085ce19b4": {"rows": 270, "plies": "32:38", "balance": True, "depth": None},
}

each_recipe = pytest.mark.parametrize("expected", FIRST_RELEASE)


def digest(out, expected, **others):
    dataset = generate(out, **{"depth": 1, **FIRST_RELEASE[expected], **others})
    rows = read_table(dataset).select(["moves", "board"]).to_pydict()
    return hashlib.sha256(str(rows).encode()).hexdigest()[:16]


@each_recipe
def test_on_one_thread(tmp_path, expected):
    assert digest(tmp_path / "a.parquet", expected, threads=1) == expected


def test_in_many_parts_on_many_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "_PART_CELLS", 9000)
    monkeypatch.setattr(shuffle, "_ROWS_IN_MEMORY", 200)
    monkeypatch.setattr(shuffle, "_MOST_BITS_A_PASS", 3)
    monkeypatch.setattr(shuffle, "_MOST_UNCOMPRESSED_ROWS", 1000)
    expected = next(iter(FIRST_RELEASE))
    assert digest(tmp_path / "out", expected, threads=5, shard_rows=450) == expected


@each_recipe
def test_sampling_goes_on_from_where_it_was_interrupted(tmp_path, monkeypatch, expected):
    """Every run is interrupted as soon as it has drawn a tenth more, so none can start afresh."""

    def interrupt(name, done, total):
        if name == "sampling":
            assert done >= reached.get(total, 0)
            if done >= reached.get(total, 0) + total / 10:
                reached[total] = done
                raise InterruptedRunError

    monkeypatch.setattr(rounds, "_PART_SECONDS", 0)
    reached, found = {}, None
    while not found:
        with contextlib.suppress(InterruptedRunError):
            found = digest(tmp_path / "out", expected, threads=2, progress=interrupt)
    assert reached
    assert found == expected


def test_an_agent_of_the_users_starts_afresh(tmp_path, monkeypatch):
    """Its state is its own, so it cannot be saved."""
    (tmp_path / "taking_turns.py").write_text(
        "class Agent:\n"
        "    turn = 0\n"
        "    def choose(self, position):\n"
        "        self.turn += 1\n"
        "        return position.legal_moves[self.turn % len(position.legal_moves)]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(rounds, "_PART_SECONDS", 0)
    options = {"rows": 40, "plies": "4:8", "depth": 1, "sampler": "python:taking_turns:Agent"}
    with pytest.raises(InterruptedRunError):
        generate(tmp_path / "out", progress=interrupt_at("sampling", 20), **options)
    resumed, whole = (generate(tmp_path / name, **options) for name in ("out", "whole"))
    assert read_table(resumed) == read_table(whole)


def test_a_mistake_on_resuming_costs_no_sampled_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "_PART_SECONDS", 0)
    with pytest.raises(InterruptedRunError):
        generate(tmp_path / "out", 100, progress=interrupt_at("sampling", 1))
    with pytest.raises(BookError):
        generate(tmp_path / "out", 100, book="no such book")
    assert list(tmp_path.glob("out/.work/*-positions-*"))
