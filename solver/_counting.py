"""Counting the positions that play can reach."""

from collections.abc import Iterator

import numpy as np

from cnsolve._game import census
from cnsolve._game.geometry import Geometry
from cnsolve._solver import Solver
from cnsolve._support.batch_sizes import Pacer
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import Progress

_OUTCOMES = {"first_wins": 1, "draws": 0, "first_loses": -1}
_SMALLEST_BATCH = 256


def count_positions(
    geometry: Geometry,
    plies: int | None,
    memory: int,
    solver: Solver | None,
    progress: Progress | None,
) -> Iterator[dict[str, int]]:
    """The counts at each ply, mirror images separately; by outcome too if given a solver."""
    last_ply = (
        geometry.cells if plies is None else min(whole_number("plies", plies, 0), geometry.cells)
    )
    return (
        _count_ply(geometry, ply, keys, solver, progress)
        for ply, keys in enumerate(census.keys_by_ply(geometry, last_ply, memory))
    )


def _count_ply(
    geometry: Geometry,
    ply: int,
    keys: census.Keys,
    solver: Solver | None,
    progress: Progress | None,
) -> dict[str, int]:
    counts = {"ply": ply, "total": 0, "terminal": 0} | dict.fromkeys(_OUTCOMES if solver else (), 0)
    for batch in Pacer(_SMALLEST_BATCH).batches(0, len(keys)):
        images = census.images(geometry, ply, keys[batch])
        finished = (keys[batch] & census.WON != 0) | (ply == geometry.cells)
        counts["total"] += int(images.sum(dtype=np.int64))
        counts["terminal"] += int(images[finished].sum(dtype=np.int64))
        if solver:
            outcomes = solver.score_boards(census.boards_of(geometry, ply, keys[batch]), weak=True)
            for name, outcome in _OUTCOMES.items():
                for_mover = -outcome if ply % 2 else outcome
                counts[name] += int(images[outcomes == for_mover].sum(dtype=np.int64))
        if progress:
            progress(batch.stop, len(keys))
    return counts
