"""Times one thread against several, without the book: on a batch, and on the empty board."""

import argparse
import sys

from compare import run_cnsolve
from seeded_positions import seeded_positions

from cnsolve import Geometry, Position

REPEATS = 5
"""The pair of runs with the median ratio is reported."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    threads = parser.parse_args().threads
    batch = seeded_positions(Geometry(), range(10, 15), 1000, seed=7)
    for name, positions in {"batch": batch, "empty board": [Position()]}.items():
        pairs = [(run_cnsolve(positions), run_cnsolve(positions, threads)) for _ in range(REPEATS)]
        alone, together = sorted(pairs, key=lambda pair: pair[0].seconds / pair[1].seconds)[
            REPEATS // 2
        ]
        if any(one.scores != several.scores for one, several in pairs):
            sys.exit(f"the answers differ on the {name}")
        print(
            f"{name}: {alone.seconds:.1f} s on one thread, {together.seconds:.1f} s on {threads}: "
            f"{alone.seconds / together.seconds:.2f}x, {together.nodes:,} nodes for {alone.nodes:,}"
        )


if __name__ == "__main__":
    main()
