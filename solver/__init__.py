"""An exact Connect-N solver. The names in `__all__` are public; everything else is private."""

from typing import TYPE_CHECKING

from cnsolve._lazy import lazy_exports

if TYPE_CHECKING:
    from cnsolve._agents.names import make_agent
    from cnsolve._agents.protocol import Agent
    from cnsolve._analysis import Analysis
    from cnsolve._depth.results import MoveValues
    from cnsolve._errors import (
        BookError,
        CnsolveError,
        DatasetError,
        OptionError,
        PositionError,
    )
    from cnsolve._game.geometry import Geometry
    from cnsolve._game.position import Position
    from cnsolve._game.scores import UNPLAYABLE
    from cnsolve._solver import Solver

__version__ = "0.1.0"

_EXPORTS = {
    "_agents.names": ["make_agent"],
    "_agents.protocol": ["Agent"],
    "_analysis": ["Analysis"],
    "_depth.results": ["MoveValues"],
    "_errors": ["BookError", "CnsolveError", "DatasetError", "OptionError", "PositionError"],
    "_game.geometry": ["Geometry"],
    "_game.position": ["Position"],
    "_game.scores": ["UNPLAYABLE"],
    "_solver": ["Solver"],
}

__all__ = [
    "UNPLAYABLE",
    "Agent",
    "Analysis",
    "BookError",
    "CnsolveError",
    "DatasetError",
    "Geometry",
    "MoveValues",
    "OptionError",
    "Position",
    "PositionError",
    "Solver",
    "make_agent",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
