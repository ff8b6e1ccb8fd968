"""Measures `learned` beside `parity`, on seeds that its training never saw.

    python benchmarks/heuristic_strength.py losses FOLDER       # how often a move loses the outcome
    python benchmarks/heuristic_strength.py calibration FOLDER  # `expected` beside exact outcomes
    python benchmarks/heuristic_strength.py matches             # games at equal time a move

FOLDER keeps the datasets, for the next run.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from cnsolve import Geometry, Position, Solver
from cnsolve._play.agents.searching import SearchingAgent
from cnsolve._support.limits import MAX_DEPTH
from cnsolve.data import generate, grade

HEURISTICS = "learned", "parity"
SEED = 1000
DEPTH = 4
TRAINED_ON = {(7, 6, 4): (8, 26), (9, 7, 4): (24, 36), (9, 7, 5): (38, 48)}
HELD_OUT = {
    (9, 6, 4): (20, 34),
    (8, 7, 4): (22, 36),
    (6, 6, 4): (6, 22),
    (8, 7, 5): (30, 42),
    (11, 7, 6): (50, 62),
}
CALIBRATION = {(7, 6, 4): (8, 36), (9, 6, 4): (22, 46), (9, 7, 5): (36, 54), (11, 7, 6): (50, 66)}
MATCHES = ["10x8x4", "10x10x5", "15x15x6"]
OPENING_PLIES = 4


def weak_rows(folder, name, size, plies, rows, **filters):
    path = folder / f"{name}-{'x'.join(map(str, size))}.parquet"
    options = {"geometry": Geometry(*size), "plies": plies, "seed": SEED, "rows_per_game": 1}
    return generate(path, rows, weak=True, **options, **filters)


def losses(arguments):
    print(
        "| Board | Plies | Trained on | `learned` | `parity` | Ratio |\n|---|---|---|--:|--:|--:|"
    )
    for size, plies in (TRAINED_ON | HELD_OUT).items():
        filters = {"decisive": True, "no_win_in_one": True}
        dataset = weak_rows(arguments.folder, "decisive", size, plies, 5000, **filters)
        agents = [f"minimax:depth={DEPTH},heuristic={each}" for each in HEURISTICS]
        learned, parity = (1 - grade(dataset, agent=each).overall.keeps_outcome for each in agents)
        trained_on = "Yes" if size in TRAINED_ON else "No"
        print(
            f"| {dataset.geometry} | {plies[0]}:{plies[1]} | {trained_on} "
            f"| {learned:.2%} | {parity:.2%} | {learned / parity:.2f} |",
            flush=True,
        )


def calibration(arguments):
    print("| Board | Plies | `learned` | `parity` |\n|---|---|--:|--:|")
    for size, plies in CALIBRATION.items():
        dataset = weak_rows(arguments.folder, "plain", size, plies, 10_000)
        [batch], solver = dataset.batches(len(dataset)), Solver(dataset.geometry)
        gaps = []
        for heuristic in HEURISTICS:
            found = solver.move_value_boards(batch["board"], depth=DEPTH, heuristic=heuristic)
            tenths = np.minimum((found.expected + 1) * 5, 9).astype(int)
            errors, rows = (
                np.bincount(tenths, found.expected - batch["outcome"]),
                np.bincount(tenths),
            )
            gaps.append(f"{np.abs(errors[rows >= 200] / rows[rows >= 200]).max():.3f}")
        print(f"| {dataset.geometry} | {plies[0]}:{plies[1]} |", " | ".join(gaps), "|", flush=True)


def distinct_openings(geometry, count):
    """No two are mirror images, and none is decided within a few moves."""
    random, solver, found = Random(SEED), Solver(geometry), []
    while len(found) < count:
        position = Position(geometry)
        for _ in range(OPENING_PLIES):
            position = position.play(random.choice(position.legal_moves))
        is_new = position not in found and position.mirrored() not in found
        if is_new and not solver.analyse(position, depth=DEPTH).exact:
            found.append(position)
    return found


def points_of_learned(seconds, games):
    """For each game, given as its number and opening. `learned` is X in the even ones."""
    solver, points = Solver(games[0][1].geometry, threads=1), []
    for number, position in games:
        names = HEURISTICS[:: -1 if number % 2 else 1]
        agents = [
            SearchingAgent(Random(number), solver, MAX_DEPTH, seconds, each) for each in names
        ]
        while not position.is_over:
            position = position.play(agents[position.player - 1].choose(position))
        points.append(names[position.winner - 1] == "learned" if position.winner else 0.5)
    return points


def matches(arguments):
    print("| Board | Wins | Draws | Losses | Points |\n|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor(arguments.processes) as pool:
        for size in arguments.sizes:
            geometry = Geometry(*map(int, size.split("x")))
            games = list(enumerate(distinct_openings(geometry, arguments.games)))
            shares = [games[start : start + 10] for start in range(0, len(games), 10)]
            points = np.concatenate(
                list(pool.map(partial(points_of_learned, arguments.time), shares))
            )
            counts = (str(np.count_nonzero(points == each)) for each in (1, 0.5, 0))
            print(f"| {geometry} |", " | ".join(counts), f"| {points.mean():.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    for run in losses, calibration:
        command = commands.add_parser(run.__name__)
        command.add_argument("folder", type=Path)
        command.set_defaults(run=run)
    command = commands.add_parser("matches")
    command.add_argument("sizes", nargs="*", default=MATCHES, metavar="WIDTHxHEIGHTxCONNECT")
    command.add_argument("--games", type=int, default=200)
    command.add_argument("--time", type=float, default=0.05)
    command.add_argument("--processes", type=int, default=2)
    command.set_defaults(run=matches)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
