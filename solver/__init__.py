"""An exact Connect-N solver. The names in `__all__` are public; everything else is private."""

from typing import TYPE_CHECKING

from cnsolve._lazy import lazy_exports

if TYPE_CHECKING:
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
    "_errors": ["BookError", "CnsolveError", "DatasetError", "OptionError", "PositionError"],
    "_game.geometry": ["Geometry"],
    "_game.position": ["Position"],
    "_game.scores": ["UNPLAYABLE"],
    "_solver": ["Solver"],
}

__all__ = [
    "UNPLAYABLE",
    "BookError",
    "CnsolveError",
    "DatasetError",
    "Geometry",
    "OptionError",
    "Position",
    "PositionError",
    "Solver",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
