"""`learned`: a small network for each line length, trained by training/train.py."""

import functools
from pathlib import Path

from cnsolve._game.geometry import Geometry
from cnsolve._heuristics.calibration import TRAINED_FOLDER
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._heuristics.network import Network

LINE_LENGTHS = range(4, 7)


def network_path(connect: int) -> Path:
    return TRAINED_FOLDER / f"connect-{connect}.npz"


@functools.cache
def _network(connect: int) -> Network:
    return Network.read(network_path(connect))


def _network_for(geometry: Geometry) -> Network:
    return _network(geometry.connect)


LEARNED = Heuristic("learned", _network_for, line_lengths=LINE_LENGTHS, is_calibrated=True)
