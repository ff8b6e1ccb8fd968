import json

import pytest
from data_support import LATE, TINY, read_table
from typer.testing import CliRunner

from cnsolve import CnsolveError, data
from cnsolve.cli._app import app


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status
    return result.stdout


def test_generate_passes_on_every_option(one_file, tmp_path):
    (tmp_path / "openings.txt").write_text("03\n")
    options = {"sampler": "careful", "randomness": 0.5, "rows_per_game": 2, "seed": 3}
    options |= {"plies": LATE, "split": "2/1/1", "shard_rows": 9, "exclude": one_file.path}
    options |= {"openings": tmp_path / "openings.txt", "threads": 2, "memory": "8MB"}
    flags = dict.fromkeys(["zero_based", "no_win_in_one", "decisive", "balance", "weak"], True)
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    words += [f"--{name.replace('_', '-')}" for name in flags]
    printed = run("generate", tmp_path / "a", "--rows", 36, *words)
    assert printed == f"{tmp_path / 'a'}: 36 rows of 7x6 connect 4, weak labels\n"
    ours, expected = (
        data.Dataset(tmp_path / "a"),
        data.generate(tmp_path / "b", 36, **options, **flags),
    )
    assert ours.provenance == expected.provenance
    assert read_table(ours) == read_table(expected)


def test_label_reads_stdin(tmp_path):
    run("label", "-", tmp_path / "out.parquet", "--board=4x4", "--connect=3", stdin="22\n1\n")
    labelled = data.Dataset(tmp_path / "out.parquet")
    assert labelled.geometry == TINY
    assert read_table(labelled)["input"].to_pylist() == ["22", "1"]
    assert "4x4 connect 3" in run("inspect", labelled.path)


def test_inspect(folder):
    assert json.loads(run("inspect", folder.path, "--json")) == data.inspect(folder).to_dict()
    assert "Duplicates  0 (0.0%)" in run("inspect", folder.path)


def test_inspect_draws_a_plot(one_file, tmp_path):
    pytest.importorskip("matplotlib")
    run("inspect", one_file.path, "--plot", tmp_path / "plot.svg")
    assert "900 positions of 7x6" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_a_plot_replaces_only_a_plot_unless_told_to(one_file, tmp_path, name):
    pytest.importorskip("matplotlib")
    arguments = ("inspect", one_file.path, "--plot", tmp_path / name)
    (tmp_path / name).write_text("mine")
    with pytest.raises(CnsolveError, match="cnsolve did not draw it"):
        run(*arguments)
    assert (tmp_path / name).read_text() == "mine"
    run(*arguments, "--overwrite")
    run(*arguments)
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_verify_fails_with_status_1(one_file, tmp_path):
    assert run("verify", one_file.path, "--sample", 9) == "OK: 900 rows checked, 9 solved again\n"
    (tmp_path / "cut.parquet").write_bytes(one_file.path.read_bytes()[:-9])
    assert json.loads(run("verify", tmp_path / "cut.parquet", "--json", status=1))["ok"] is False


def test_grade(folder):
    expected = data.grade(folder, agent="rules", split="test", seed=5)
    arguments = ("grade", folder.path, "--agent", "rules", "--subset", "test", "--seed", 5)
    assert json.loads(run(*arguments, "--json")) == expected.to_dict()
    [best] = [line for line in run(*arguments).splitlines() if line.startswith("best move")]
    assert best.split()[2] == f"{expected.overall.best_move:.1%}"
