"""Trains the `learned` heuristic, and calibrates it and `parity`. It needs the `training` extra.

    python training/train.py FOLDER

FOLDER keeps the datasets. The weights replace those in solver/_heuristics/trained.
"""

import argparse
import multiprocessing
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import plan
import torch
from calibrate import fitted_curves
from exact import exact_rows
from model import Model
from samples import Samples, children
from self_play import Arena

from cnsolve import Geometry
from cnsolve._heuristics.calibration import CURVES_FILE, TRAINED_FOLDER, family_of
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._heuristics.learned import LEARNED, network_path
from cnsolve._heuristics.network import Network
from cnsolve._heuristics.parity import PARITY

FIRST_RATE, LATER_RATE = 0.02, 0.008
PARITY_SHARES = 0.9, 0.3
"""Of the sides in the first round of games, and in the last."""
ROUNDS_KEPT = 3


def trained(model, connect, folder):
    """Learns from exact outcomes, and then from rounds of games, each mixed with some of those."""
    rng, optimiser = np.random.default_rng([plan.SEED, connect]), model.optimiser()
    datasets = [
        exact_rows(folder, connect, each, plan.SEED, no_win_in_one=True)
        for each in plan.EXACT[connect]
    ]
    count = plan.ROUNDS // plan.EXACT_PASSES[connect]
    network = model.network()
    exact = [
        Samples.joined(
            children(network, geometry, boards[start::count], outcomes[start::count])
            for geometry, boards, outcomes in datasets
        )
        for start in range(count)
    ]
    model.learn(optimiser, Samples.joined(exact), (FIRST_RATE, LATER_RATE / 2), rng)

    arenas = [
        (Arena(Geometry(width, height, connect), model.network()), games)
        for width, height, games in plan.GAMES[connect]
    ]
    rates, recent = np.linspace(LATER_RATE, 0, plan.ROUNDS + 1), deque(maxlen=ROUNDS_KEPT)
    for number, share in enumerate(np.linspace(*PARITY_SHARES, plan.ROUNDS)):
        network = model.network()
        recent.append(Samples.joined(each.play(network, n, share, rng) for each, n in arenas))
        samples = Samples.joined([*recent, exact[number % count]])
        loss = model.learn(optimiser, samples, rates[number : number + 2], rng)
        print(f"connect {connect}, round {number + 1}: loss {loss:.4f}", flush=True)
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
    return {
        f"{heuristic.name}-{family}": fitted_curves(
            heuristic, [each for each in datasets if family_of(each[0]) == family]
        )
        for heuristic in heuristics
        for family in dict.fromkeys(family_of(geometry) for geometry, *_ in datasets)
    }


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
