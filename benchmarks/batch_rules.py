"""Times the rules on batches, on one thread and with their checks of the input included."""

import time

import numpy as np

from cnsolve import Geometry, legal_moves, play_moves, winners

GAMES = 20_000
REPEATS = 7


def random_games(geometry):
    """Every unfinished position of some random games with the move played there, and its result."""
    rng, boards = np.random.default_rng(0), np.zeros((GAMES, geometry.cells), np.int8)
    steps = []
    while len(boards):
        legal = legal_moves(boards, geometry)
        columns = np.where(legal, rng.random(legal.shape), -1).argmax(axis=1)
        after = play_moves(boards, columns, geometry)
        steps.append((boards, columns, after))
        boards = after[legal_moves(after, geometry).any(axis=1)]
    order = rng.permutation(sum(len(columns) for _, columns, _ in steps))
    return [np.concatenate(part)[order] for part in zip(*steps, strict=True)]


def rate(function, *arguments):
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - started)
    return f"{len(arguments[0]) / np.median(times) / 1e6:.1f}"


def main():
    print("| Millions of boards a second | `legal_moves` | `play_moves` | `winners` |")
    print("|---|--:|--:|--:|")
    for geometry in Geometry(), Geometry(9, 7, 5), Geometry(15, 15, 6):
        before, columns, after = random_games(geometry)
        rates = [
            rate(legal_moves, after, geometry),
            rate(play_moves, before, columns, geometry),
            rate(winners, after, geometry),
        ]
        print(f"| {geometry} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
