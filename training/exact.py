"""Positions with exact outcomes, from `cnsolve generate`. A finished dataset is used again."""

import numpy as np

from cnsolve import UNPLAYABLE, Geometry
from cnsolve.data import generate


def exact_rows(folder, connect, planned, seed, **options):
    """The geometry, the boards, and each move's outcome, with NaN where it cannot be played."""
    width, height, plies, rows = planned
    geometry = Geometry(width, height, connect)
    name = f"{width}x{height}c{connect}-{plies[0]}-{plies[1]}-{rows}-{seed}.parquet"
    dataset = generate(
        folder / name,
        rows,
        geometry=geometry,
        plies=plies,
        seed=seed,
        weak=True,
        threads=1,
        **options,
    )
    [batch] = dataset.batches(rows, columns=["board", "move_outcomes"])
    outcomes = batch["move_outcomes"]
    return geometry, batch["board"], np.where(outcomes == UNPLAYABLE, np.nan, outcomes)
