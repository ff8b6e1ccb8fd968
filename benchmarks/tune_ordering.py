"""Tunes the exact engine's move ordering on node counts, and prints the table for weights.py.

It is an evolution strategy. Each step solves one position with the weights nudged at random and
with the opposite nudge, and moves towards whichever searched fewer nodes. Counting whole searches
rewards an order that is steady, which is what makes the table hit.
"""

import argparse
import math

import numpy as np
from seeded_positions import seeded_positions

from cnsolve import Geometry, Position
from cnsolve._exact.layout import Layout
from cnsolve._exact.proof import EXACT, unknown_bounds
from cnsolve._exact.root import narrow_boards
from cnsolve._exact.storage import Storage
from cnsolve._exact.weights import FEATURES, weights_for
from cnsolve._support.stopping import Limit, Stop

# For each line length: geometry, plies and number of positions. No benchmark uses their seed.
TRAINING = {
    4: [(Geometry(), range(10, 19), 2000), (Geometry(9, 7), range(26, 34), 900)],
    5: [(Geometry(7, 6, 5), range(10, 18), 900), (Geometry(9, 7, 5), range(31, 40), 1200)],
}
USEFUL_NODES = range(1_000, 50_000)
MOST_NODES = Limit(nodes=200_000)
NUDGE = 60
TABLE_BYTES = 1 << 19


def nodes(position: Position, weights: np.ndarray) -> int:
    geometry, stop = position.geometry, Stop()
    layout = Layout(geometry.width, geometry.height, geometry.connect)
    storage = Storage(layout, 1, TABLE_BYTES, None)
    storage.weights[:] = weights.round()
    with storage.workers(1, stop, MOST_NODES, as_team=False) as [worker]:
        board, cursor = position.board[np.newaxis], np.zeros(1, np.int64)
        bounds = unknown_bounds(1, 1)
        return narrow_boards(layout, np.asarray(worker), board, bounds, EXACT, False, cursor)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connect", type=int, default=4, choices=TRAINING)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--rate", type=float, default=8)
    arguments = parser.parse_args()

    start, sets = weights_for(arguments.connect).astype(float), TRAINING[arguments.connect]
    positions = [each for training in sets for each in seeded_positions(*training, seed=1)]
    positions = [each for each in positions if nodes(each, start) in USEFUL_NODES]
    held_out, training = positions[::5], [each for at, each in enumerate(positions) if at % 5]

    rng, weights = np.random.default_rng(1), start.copy()
    for step in range(arguments.steps):
        position = training[rng.integers(len(training))]
        # Half of each nudge is common to the kinds of test, which mostly want the same order.
        nudge = (rng.normal(size=len(FEATURES)) + rng.normal(size=weights.shape)) / math.sqrt(2)
        gain = math.log(
            nodes(position, weights - NUDGE * nudge) / nodes(position, weights + NUDGE * nudge)
        )
        weights += arguments.rate * (1 - step / arguments.steps) * np.clip(gain, -1, 1) * nudge

    for feature, row in zip(FEATURES, weights.T.round().astype(int).tolist(), strict=True):
        print(f'    "{feature}": {tuple(row)},')
    before, after = (sum(nodes(each, tried) for each in held_out) for tried in (start, weights))
    print(f"# nodes on {len(held_out)} held-out positions: {before:,} before, {after:,} after")


if __name__ == "__main__":
    main()
