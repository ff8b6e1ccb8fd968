"""What the system can do to the real command."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from plain_search import late_positions, plain_score
from support import COMMAND, run_cnsolve

from cnsolve import Geometry, OptionError
from cnsolve._support.files import written_whole
from cnsolve._support.limits import MIN_ADDRESS_SPACE
from cnsolve._support.stopping import Stop
from cnsolve._support.threads import run_workers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a POSIX shell")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and ulimit -v")


def in_shell(script, folder=None):
    """Runs a script in which "$@" is the command."""
    command = ["sh", "-c", script, "sh", *COMMAND]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, timeout=240)
    assert "Traceback" not in done.stderr
    return done


def with_app(body):
    """Runs the entry point around a stand-in for the commands."""
    program = (
        "import signal, sys, time, types\n"
        f"def app(prog_name):\n{body}\n"
        "sys.modules['cnsolve.cli._app'] = types.SimpleNamespace(app=app)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from cnsolve.cli._main import main; main()"
    )
    return [sys.executable, "-c", program]


def test_closed_streams_are_empty_ones():
    assert in_shell('"$@" solve <&- >&- 2>&-').returncode == 0
    assert in_shell('"$@" solve --threads 0 2>&-').stdout == ""


def test_text_that_the_locale_lacks_is_escaped():
    done = run_cnsolve("solve", stdin="é\n44\n", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout) == (1, "\\xe9 error\n44 1\n")


def test_work_goes_on_when_nobody_reads_stderr():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "solve"], input=b"9\n44\n", stdout=subprocess.PIPE, stderr=writer
    )
    os.close(writer)
    assert (done.returncode, done.stdout) == (1, b"9 error\n44 1\n")


def test_a_failure_is_reported_though_nobody_reads_stdout():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        with_app(" print('FAILED'); sys.exit(1)"),
        stdout=writer,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
    )
    os.close(writer)
    assert done.returncode == 1


@pytest.mark.parametrize("reaction", ["raise ImportError", "time.sleep(600)"])
def test_ctrl_c_ends_a_library_that_disguises_or_swallows_it(reaction):
    body = f" try: signal.raise_signal(signal.SIGINT)\n except KeyboardInterrupt: {reaction}"
    done = subprocess.run(with_app(body), capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")


def test_even_a_bugs_traceback_cannot_steer_the_terminal():
    done = subprocess.run(
        with_app(" raise ValueError('b\\x1b[2J')"), capture_output=True, text=True
    )
    assert (done.returncode, "\x1b" in done.stderr) == (1, False)
    assert "ValueError: b\\x1b[2J" in done.stderr


@needs_linux
def test_a_full_stdout_is_a_failure():
    done = in_shell('"$@" --version >/dev/full')
    assert (done.returncode, "stdout: No space" in done.stderr) == (1, True)


@needs_linux
def test_too_little_address_space_is_refused():
    done = in_shell('ulimit -v 400000; "$@" analyse')
    assert (done.returncode, "ulimit -v" in done.stderr) == (1, True)


def test_a_thread_that_cannot_start_is_explained(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", refuse)
    with pytest.raises(OptionError, match="`threads"):
        run_workers(lambda _: None, 2, Stop())


def test_a_write_that_fails_names_its_file_and_leaves_nothing(tmp_path):
    done = in_shell('ulimit -f 1; "$@" book build b.cnbook --board 5x4 --plies 5', tmp_path)
    assert (done.returncode, "b.cnbook" in done.stderr) == (1, True)
    assert not [*tmp_path.glob("b.cnbook"), *tmp_path.glob("*.tmp")]
    with pytest.raises(OSError) as raised, written_whole(tmp_path / "no" / "file") as temporary:
        temporary.touch()
    assert Path(raised.value.filename) == tmp_path / "no" / "file"


@pytest.mark.long
@pytest.mark.parametrize("seconds", [0.3, 1.5, 4])
@pytest.mark.parametrize(
    "arguments",
    [
        "analyse --no-book --time 0",
        "count --plies 8 --outcomes --no-book",
        "book build out.cnbook --plies 2 --no-book",
        "generate out.parquet --rows 1000000",
        "match perfect perfect --no-book",
    ],
)
def test_ctrl_c_while_starting_and_compiling(arguments, seconds, tmp_path):
    with subprocess.Popen(
        [*COMMAND, *arguments.split()],
        cwd=tmp_path,
        env=os.environ | {"CNSOLVE_CACHE_DIR": str(tmp_path / "cache")},
        stderr=subprocess.PIPE,
    ) as process:
        time.sleep(seconds)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert not [*tmp_path.glob("out.parquet"), *tmp_path.glob("out.cnbook")]


@pytest.mark.long
@needs_linux
def test_the_least_address_space_is_enough_to_compile(tmp_path):
    script = f"ulimit -v {MIN_ADDRESS_SPACE >> 10}; CNSOLVE_CACHE_DIR=cache "
    done = in_shell(script + '"$@" generate a.parquet --rows 300 --threads 2', tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.long
def test_eight_processes_share_a_cold_cache(tmp_path):
    def answers_rightly(geometry):
        positions = late_positions(geometry, [8, 9], 20, seed=1)
        lines = "".join(f"{position} {plain_score(position)}\n" for position in positions)
        board = f"{geometry.width}x{geometry.height}"
        options = ["--board", board, "--connect", geometry.connect, "--memory", "16MB"]
        done = run_cnsolve("solve", "--check", *options, stdin=lines, env=cold)
        return done.returncode == 0 and len(done.stdout.splitlines()) == len(positions) > 0

    cold = os.environ | {"CNSOLVE_CACHE_DIR": str(tmp_path)}
    sizes = [(4, 4, 3), (4, 4, 4), (5, 4, 4), (4, 5, 4), (6, 5, 4), (5, 6, 4), (6, 7, 4), (8, 8, 5)]
    geometries = [Geometry(*each) for each in sizes]
    with ThreadPoolExecutor(len(geometries)) as pool:
        for _ in ("compiling", "loading"):
            assert all(pool.map(answers_rightly, geometries))
