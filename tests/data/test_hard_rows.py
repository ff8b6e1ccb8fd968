import pytest
from data_support import InterruptedRunError, generate, read_table

from cnsolve import data
from cnsolve.data._jobs import groups, workers

ENGINES = [{"book": False}, {"depth": 40}]


@pytest.fixture
def source(one_file, tmp_path, monkeypatch):
    """Forty easy rows, with one that takes minutes as the 11th. A group starts from its end."""
    monkeypatch.setattr(workers, "_STOP_SECONDS", 60)  # The machine may be busy.
    moves = read_table(one_file)["moves"].to_pylist()[:40]
    (tmp_path / "in.txt").write_text("\n".join([*moves[:10], "1", *moves[10:]]))
    return tmp_path / "in.txt"


def label(source, **options):
    return data.label(source, source.with_suffix(".parquet"), memory="8MB", **options)


def rows_saved(source, **options):
    def report(stage, done, total):
        raise InterruptedRunError(done)

    with pytest.raises(InterruptedRunError) as raised:
        label(source, progress=report, **options)
    return raised.value.args[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_keeps_the_rows_solved_in_the_hard_rows_group(source, engine):
    def ctrl_c(stage, done, total):
        if stage == "labelling" and done >= 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        label(source, threads=1, progress=ctrl_c, **engine)
    assert rows_saved(source, **engine) == 30


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("count", "least_saved"), [(1, 30), (2, 39)])
def test_a_hard_row_is_named(source, caplog, monkeypatch, engine, count, least_saved):
    def stop_once_named(*_):
        if "number 11" in caplog.text:
            raise InterruptedRunError

    monkeypatch.setattr(groups, "PATIENCE_SECONDS", 0.3)
    with pytest.raises(InterruptedRunError):
        label(source, threads=count, progress=stop_once_named, **engine)
    assert "the position 1 (number 11 of 41) is unsolved" in caplog.messages[-1]
    assert least_saved <= rows_saved(source, **engine) <= 40


@pytest.mark.parametrize(
    "engine",
    [{"rows": 4, "plies": "8:9", "book": False}, {"rows": 40, "plies": "4:20", "depth": 9}],
)
def test_groups_that_are_cut_short_give_the_same_rows(tmp_path, caplog, monkeypatch, engine):
    whole = generate(tmp_path / "whole", threads=2, **engine)
    monkeypatch.setattr(groups, "PATIENCE_SECONDS", 1e-6)
    cut = generate(tmp_path / "cut", threads=2, **engine)
    assert "is unsolved" in caplog.text
    assert str(read_table(cut).to_pydict()) == str(read_table(whole).to_pydict())
