"""What reaches stderr and the terminal: lines of progress, and users' names made harmless."""

import io
import logging
import re
import sys
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import FIXTURES

from cnsolve import CnsolveError
from cnsolve._support.progress import notices
from cnsolve.cli import _main
from cnsolve.cli._app import app
from cnsolve.cli._output import progress


@pytest.mark.parametrize(
    ("reports", "line"),
    [
        ([], "still working"),
        ([("games", 0, 13)], "0 of 13 games: 0/s, time left unknown"),
        ([("games", 0, 13), ("games", 1, 13)], "1 of 13 games: 0.033/s, 0:06:00 left"),
        ([("rows", 400, 9000), ("rows", 1000, 9000)], "1,000 of 9,000 rows: 20/s, 0:06:40 left"),
        ([("rows", 9, 9), ("read", 0, 0), ("read", 600, 0)], "600 read: 20/s"),
    ],
)
def test_a_line_gives_the_rate_and_the_time_left(monkeypatch, reports, line):
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: 0)
        status = progress._Status()
        for report in reports:
            status.report(*report)
    assert status.line(30) == f"after 0:00:30, {line}"


def test_lines_come_even_while_the_work_reports_nothing(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.01)
    printed, deadline = "", time.monotonic() + 60
    with progress.stage_bars() as report:
        report("labelling", 0, 5)
        while printed.count("0 of 5 rows, labelling") < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
            printed += capsys.readouterr().err
    assert printed.count("0 of 5 rows, labelling") >= 2


def terminal_of(monkeypatch, columns):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_A_BAR", 0.001)
    return terminal


def test_a_terminal_gets_a_bar_from_the_first_report_until_the_end(monkeypatch):
    terminal, deadline = terminal_of(monkeypatch, 80), time.monotonic() + 60
    with progress.progress_bar("[red]games") as report:
        time.sleep(0.05)
        assert terminal.getvalue() == ""
        report(2, 5)
        while "games" not in terminal.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert "━" in terminal.getvalue() and "2 of 5 [red]games" in terminal.getvalue()
    assert terminal.getvalue().endswith("\x1b[2K") and sys.stderr is terminal


@pytest.mark.parametrize(("columns", "ending"), [(80, "time left unknown"), (40, "…")])
def test_progress_keeps_to_one_row_of_a_narrow_terminal(monkeypatch, columns, ending):
    terminal, deadline = terminal_of(monkeypatch, columns), time.monotonic() + 60
    with progress.stage_bars() as report:
        report("labelling", 0, 9_000_000)
        while "after" not in terminal.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
    drawn = re.sub(r"\x1b\[[?0-9;]*[A-Za-z]", "", terminal.getvalue()).rstrip()
    assert "\n" not in drawn
    assert all(len(row) <= columns and row.endswith(ending) for row in drawn.split("\r"))


@pytest.mark.skipif(sys.platform == "win32", reason="names cannot hold control characters")
@pytest.mark.parametrize(
    "arguments",
    [
        *("inspect @.parquet", "verify @.parquet", "grade @.parquet --agent @", "inspect a @"),
        *("label @.csv o.parquet", "label @.csv o.parquet --column @x", "solve no@", "@"),
        *("label @.parquet @2.parquet --depth 1", "book info @.cnbook", "book info @.csv"),
        *("generate @.csv --rows 5", "grade @.parquet --predictions @.csv", "verify @.csv"),
    ],
)
def test_names_never_reach_the_terminal_raw(arguments, tmp_path, monkeypatch, capsys, caplog):
    name = "x\x1b]0;title\x07\x9b"
    monkeypatch.chdir(tmp_path)
    rows = pq.read_table(FIXTURES / "dataset-v1/test/part-00000.parquet").drop_columns("split")
    for column in (name, "split"):
        rows = rows.append_column(column, pa.array([name] * len(rows)))
    pq.write_table(rows.replace_schema_metadata(None), f"{name}.parquet")
    (tmp_path / f"{name}.csv").write_text(f"{name},{name}b\n{name},q\n", "utf-8")
    (tmp_path / f"{name}.cnbook").write_bytes((FIXTURES / "book-v1.cnbook").read_bytes())
    monkeypatch.setattr(notices, "handlers", [_main._NoticePrinter()])

    with caplog.at_level(logging.INFO, notices.name):
        try:
            app(arguments.replace("@", name).split(" "))
        except SystemExit:
            pass
        except (CnsolveError, OSError) as error:
            _main._report(error)
    printed = "".join(capsys.readouterr())
    assert "x1b]0;title" in printed
    assert not set(printed) & set("\x1b\x07\x9b")
