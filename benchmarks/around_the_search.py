"""Times the work around the search, beside another installation of cnsolve.

    python benchmarks/around_the_search.py ../old-venv/bin/python

Install both from wheels, with their bytecode. The two take turns, and each figure is the median.
It fails if their answers differ.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cnsolve import data

LINES = 200_000
SCORE_EACH = """
import sys, time
from cnsolve import Position, Solver
positions = [{}(line) for line in open(sys.argv[1]).read().split()[:5000]]
solver = Solver()
solver.score(positions.pop())
started = time.perf_counter()
scores = [solver.score(position) for position in positions]
print((time.perf_counter() - started) / len(positions), scores)
"""

Job = Callable[[str, Path], tuple[float, str]]
"""Takes a Python and a folder for compiled code; gives the seconds and the answers."""


def run(python: str, cache: Path, *arguments: object) -> tuple[float, str]:
    environment = os.environ | {"CNSOLVE_CACHE_DIR": str(cache)}
    command, started = [python, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(
        command, env=environment, cwd=cache.parent, capture_output=True, check=True
    )
    return time.perf_counter() - started, done.stdout.decode()


def analyse(python: str, cache: Path) -> tuple[float, str]:
    seconds, printed = run(python, cache, "-m", "cnsolve", "analyse", "4453")
    return seconds, next(line for line in printed.splitlines() if line.startswith("score"))


def analyse_cold(python: str, cache: Path) -> tuple[float, str]:
    return analyse(python, Path(tempfile.mkdtemp(dir=cache.parent)))


def solve(python: str, cache: Path) -> tuple[float, str]:
    return run(python, cache, "-m", "cnsolve", "solve", "easy.txt", "--threads", 1)


def score_each(made_with: str) -> Job:
    def job(python: str, cache: Path) -> tuple[float, str]:
        _, printed = run(python, cache, "-c", SCORE_EACH.format(made_with), "easy.txt")
        seconds, scores = printed.split(maxsplit=1)
        return float(seconds), scores

    return job


JOBS: dict[str, Job] = {
    "`analyse 4453`": analyse,
    "`analyse 4453` with nothing compiled": analyse_cold,
    f"`solve` on {LINES:,} lines, one thread": solve,
    "`Solver.score` of a `Position`": score_each("Position.parse"),
    "`Solver.score` of a move string": score_each("str"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("peer", help="the Python of the other installation")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    pythons = [sys.executable, str(Path(arguments.peer).absolute())]

    print("| Work | Seconds | The peer's | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        easy = data.generate(folder / "easy.parquet", rows=LINES, plies=(29, 41), depth=1, seed=3)
        moves = (batch["moves"] for batch in easy.batches(LINES, columns=["moves"]))
        (folder / "easy.txt").write_text("".join(f"{each}\n" for batch in moves for each in batch))
        sides = [(python, folder / f"cache{index}") for index, python in enumerate(pythons)]
        for side in sides:
            run(*side, "-m", "cnsolve", "analyse", "4453")
            run(*side, "-c", SCORE_EACH.format("str").replace("5000", "2"), "easy.txt")
        for work, job in JOBS.items():
            pairs = [[job(*side) for side in sides] for _ in range(arguments.repeats)]
            if any(ours[1] != theirs[1] for ours, theirs in pairs):
                sys.exit(f"the answers differ on {work}")
            ours, theirs = (statistics.median(pair[at][0] for pair in pairs) for at in (0, 1))
            print(f"| {work} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
