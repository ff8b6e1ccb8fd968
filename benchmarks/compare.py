"""Runs cnsolve and other solvers on the same positions, on one thread and without books.

    python benchmarks/compare.py                        # seeded positions, against BitBully
    python benchmarks/compare.py FILE:200 empty         # the first 200 of a file; the empty board
    python benchmarks/compare.py --peer ./other-solver  # any command: `moves` in, `moves score` out
    python benchmarks/compare.py --cnsolve ../old-venv/bin/cnsolve   # another version of cnsolve

Every solver starts each set with an empty table and keeps it through the set. Start-up and
compiling are left out. It fails if any two answers differ.
"""

import argparse
import json
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from seeded_positions import seeded_positions

from cnsolve import Geometry, Position, Solver

SEEDED_SETS = {"middle": (range(15, 25), 2000), "opening": (range(9, 15), 100)}
SEED = 2024


class Run(NamedTuple):
    scores: list[int]
    seconds: float
    nodes: int | None


def run_cnsolve(positions: list[Position], threads: int = 1) -> Run:
    solver = Solver(positions[0].geometry, threads=threads, book=False)
    solver.score_boards([])
    started = time.perf_counter()
    scores = solver.score_boards([position.board for position in positions]).tolist()
    return Run(scores, time.perf_counter() - started, solver.nodes)


def run_bitbully(positions: list[Position]) -> Run:
    import bitbully

    agent = bitbully.BitBully(opening_book=None)
    boards = [bitbully.Board(list(position.moves or ())) for position in positions]
    started = time.perf_counter()
    scores = [agent.mtdf(board) for board in boards]
    return Run(scores, time.perf_counter() - started, agent.get_node_counter())


def run_command(command: str, positions: list[Position]) -> Run:
    def timed(text: str) -> tuple[str, float]:
        started = time.perf_counter()
        done = subprocess.run(
            shlex.split(command), input=text, stdout=subprocess.PIPE, text=True, check=True
        )
        return done.stdout, time.perf_counter() - started

    _, start_up = timed("")
    output, seconds = timed("".join(f"{position}\n" for position in positions))
    return Run([int(line.split()[1]) for line in output.splitlines()], seconds - start_up, None)


def run_other_cnsolve(command: str, positions: list[Position]) -> Run:
    geometry = positions[0].geometry
    game = ["--board", f"{geometry.width}x{geometry.height}", "--connect", str(geometry.connect)]
    done = subprocess.run(
        [*shlex.split(command), "solve", *game, "--threads", "1", "--no-book", "--stats"],
        input="".join(f"{position}\n" for position in positions),
        capture_output=True,
        text=True,
        check=True,
    )
    stats = json.loads(done.stderr.splitlines()[-1])
    scores = [int(line.split()[1]) for line in done.stdout.splitlines()]
    return Run(scores, stats["seconds"], stats["nodes"])


def read_set(name: str, geometry: Geometry, zero_based: bool) -> list[Position]:
    if name == "empty":
        return [Position(geometry)]
    if name in SEEDED_SETS:
        return seeded_positions(geometry, *SEEDED_SETS[name], SEED)
    path, _, first = name.rpartition(":")
    path, limit = (path, int(first)) if path and first.isdigit() else (name, None)
    lines = [line for line in Path(path).read_text().splitlines() if line.strip()][:limit]
    return [Position.parse(line.split()[0], geometry, zero_based=zero_based) for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", default=list(SEEDED_SETS), metavar="SET")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND")
    parser.add_argument("--cnsolve", metavar="COMMAND", help="another installation's command")
    parser.add_argument("--no-bitbully", action="store_true")
    parser.add_argument("--board", default="7x6")
    parser.add_argument("--connect", type=int, default=4)
    parser.add_argument("--zero-based", action="store_true", help="the files count from 0")
    arguments = parser.parse_args()
    geometry = Geometry.parse(arguments.board, arguments.connect)

    solvers: dict[str, Callable[[list[Position]], Run]] = {"cnsolve": run_cnsolve}
    if geometry == Geometry() and not arguments.no_bitbully:
        if not find_spec("bitbully"):
            sys.exit('BitBully is missing: run pip install ".[benchmark]", or pass --no-bitbully')
        solvers["BitBully"] = run_bitbully
    if arguments.cnsolve:
        solvers["the other cnsolve"] = partial(run_other_cnsolve, arguments.cnsolve)
    solvers |= {command: partial(run_command, command) for command in arguments.peer}

    print("| Set | Positions | Solver | Seconds | Nodes | Time over cnsolve's |")
    print("|---|--:|---|--:|--:|--:|")
    for name in arguments.sets:
        positions, ours = read_set(name, geometry, arguments.zero_based), None
        for solver, solve in solvers.items():
            run = solve(positions)
            ours = ours or run
            if run.scores != ours.scores:
                sys.exit(f"{solver} and cnsolve disagree on {name}")
            nodes = "" if run.nodes is None else f"{run.nodes:,}"
            cells = [Path(name).name, str(len(positions)), solver, f"{run.seconds:.2f}", nodes]
            print(f"| {' | '.join(cells)} | {run.seconds / ours.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
