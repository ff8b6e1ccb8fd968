"""The agent for Kaggle's ConnectX."""

import functools
import os
from collections.abc import Mapping
from typing import Any

from cnsolve._game.boards import cell_array
from cnsolve._game.geometry import Geometry
from cnsolve._game.position import trusted_position
from cnsolve._play.contests.clock import Clock
from cnsolve._play.contests.contestant import Contestant
from cnsolve._solver import Solver
from cnsolve._support.errors import PositionError

_RESERVE_KEPT_SECONDS = 5
"""Left unspent, because Kaggle charges the time to import cnsolve to the first move."""


def kaggle_agent(observation: Mapping[str, Any], configuration: Mapping[str, Any]) -> int:
    """A ConnectX agent: the 0-based column of the best move that it can find within the limits."""
    per_move = configuration.get("actTimeout", 2)
    reserve = max(0, observation.get("remainingOverageTime", 0) - _RESERVE_KEPT_SECONDS)
    clock = Clock(per_move + reserve, per_move)
    geometry = Geometry(configuration["columns"], configuration["rows"], configuration["inarow"])
    board = cell_array(geometry, [observation["board"]])[0]
    position = trusted_position(geometry, board, None, 0)
    if position.is_over:
        raise PositionError("the game is over")
    return _contestant(geometry, os.getpid()).choose(position, clock)


@functools.lru_cache(maxsize=1)
def _contestant(geometry: Geometry, process: int) -> Contestant:
    """Kept between moves and games. A forked process gets one of its own."""
    return Contestant(Solver(geometry))
