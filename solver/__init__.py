"""An exact Connect-N solver. The names in `__all__` are public; everything else is private."""

from typing import TYPE_CHECKING

from cnsolve._support.lazy_exports import lazy_exports

if TYPE_CHECKING:
    from cnsolve._analysis import Analysis
    from cnsolve._depth.game import Game
    from cnsolve._depth.results import GameAnalysis, MoveValues
    from cnsolve._game.boards import legal_moves, play_moves, winners
    from cnsolve._game.geometry import Geometry
    from cnsolve._game.position import Position
    from cnsolve._game.scores import UNPLAYABLE
    from cnsolve._play.agents.names import make_agent
    from cnsolve._play.agents.protocol import Agent
    from cnsolve._play.contests.kaggle import kaggle_agent
    from cnsolve._play.matches.referee import play_match
    from cnsolve._play.matches.results import GameRecord, Pairing
    from cnsolve._solver import Solver
    from cnsolve._support.errors import (
        BookError,
        CnsolveError,
        DatasetError,
        OptionError,
        PositionError,
    )

__version__ = "0.1.0"

_EXPORTS = {
    "_play.agents.names": ["make_agent"],
    "_play.agents.protocol": ["Agent"],
    "_analysis": ["Analysis"],
    "_play.contests.kaggle": ["kaggle_agent"],
    "_depth.game": ["Game"],
    "_depth.results": ["GameAnalysis", "MoveValues"],
    "_support.errors": [
        "BookError",
        "CnsolveError",
        "DatasetError",
        "OptionError",
        "PositionError",
    ],
    "_game.boards": ["legal_moves", "play_moves", "winners"],
    "_game.geometry": ["Geometry"],
    "_game.position": ["Position"],
    "_game.scores": ["UNPLAYABLE"],
    "_play.matches.referee": ["play_match"],
    "_play.matches.results": ["GameRecord", "Pairing"],
    "_solver": ["Solver"],
}

__all__ = [
    "UNPLAYABLE",
    "Agent",
    "Analysis",
    "BookError",
    "CnsolveError",
    "DatasetError",
    "Game",
    "GameAnalysis",
    "GameRecord",
    "Geometry",
    "MoveValues",
    "OptionError",
    "Pairing",
    "Position",
    "PositionError",
    "Solver",
    "kaggle_agent",
    "legal_moves",
    "make_agent",
    "play_match",
    "play_moves",
    "winners",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
