"""Trains the `learned` heuristic, and calibrates it and `parity`. It needs the `training` extra.

    python training/train.py FOLDER

FOLDER keeps the datasets. The weights replace those in solver/_heuristics/trained.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import plan
import torch
from calibrate import fitted_curves
from exact import exact_rows
from model import Model
from samples import Samples, children
from self_play import self_play

from cnsolve import Geometry
from cnsolve._heuristics.calibration import CURVES_FILE, TRAINED_FOLDER
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._heuristics.learned import LEARNED, network_path
from cnsolve._heuristics.network import Network
from cnsolve._heuristics.parity import PARITY

FIRST_RATE, LATER_RATE = 0.02, 0.008
EXACT_SHARE = 0.2
"""Of the exact samples, which each round of self-play is mixed with."""
ROUNDS_KEPT = 3
LAST_EPOCHS = 2


def trained(model, connect, folder):
    """Learns from exact outcomes, then from rounds of self-play, and at last from both."""
    rng = np.random.default_rng([plan.SEED, connect])

    def fit(name, parts, epochs, rate):
        samples = Samples.joined(parts)
        loss = model.fit(samples, epochs, rate, rng)
        print(
            f"connect {connect}, {name}: {len(samples.roles):,} samples, loss {loss:.4f}, "
            f"{time.process_time():.0f} s of CPU time so far",
            flush=True,
        )

    def exact(share):
        for geometry, boards, outcomes in datasets:
            kept = rng.random(len(boards)) < share
            yield children(geometry, boards[kept], outcomes[kept])

    def played(width, height, games, depth):
        geometry = Geometry(width, height, connect)
        return children(geometry, *self_play(model.network(), geometry, games, depth, rng))

    datasets = [
        exact_rows(folder, connect, each, plan.SEED, no_win_in_one=True)
        for each in plan.EXACT[connect]
    ]
    fit("exact", exact(1), 1, FIRST_RATE)
    rounds = []
    for number, depth in enumerate(plan.DEPTHS[connect], 1):
        rounds.append(Samples.joined([played(*each, depth) for each in plan.SELF_PLAY[connect]]))
        del rounds[:-ROUNDS_KEPT]
        if number < len(plan.DEPTHS[connect]):
            fit(f"round {number}", [rounds[-1], *exact(EXACT_SHARE)], 1, LATER_RATE)
    fit("everything", [*rounds, *exact(1)], LAST_EPOCHS, LATER_RATE)
    return model


def train(line_lengths, folder):
    """Each network after the first starts from the one before."""
    torch.set_num_threads(1)
    torch.manual_seed(plan.SEED)
    model = None
    for connect in line_lengths:
        model = trained(model.for_lines_of(connect) if model else Model(connect), connect, folder)
        model.network().write(network_path(connect))


def calibrated(connect, folder):
    torch.set_num_threads(1)
    datasets = [
        exact_rows(folder, connect, each, plan.CALIBRATION_SEED, rows_per_game=1)
        for each in plan.CALIBRATION[connect]
    ]
    heuristics = [PARITY]
    if connect in LEARNED.line_lengths:
        network = Network.read(network_path(connect))
        heuristics.append(Heuristic(LEARNED.name, lambda _: network))
    return {f"{each.name}-{connect}": fitted_curves(each, datasets) for each in heuristics}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(train, [(4,), (5, 6)], [folder] * 2))
        curves = pool.map(calibrated, plan.CALIBRATION, [folder] * len(plan.CALIBRATION))
        np.savez(TRAINED_FOLDER / CURVES_FILE, **{k: v for each in curves for k, v in each.items()})


if __name__ == "__main__":
    main()
