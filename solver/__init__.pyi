from ._analysis import Analysis as Analysis
from ._depth.game import Game as Game
from ._depth.results import GameAnalysis as GameAnalysis
from ._depth.results import MoveValues as MoveValues
from ._game.boards import legal_moves as legal_moves
from ._game.boards import play_moves as play_moves
from ._game.boards import winners as winners
from ._game.geometry import Geometry as Geometry
from ._game.position import Position as Position
from ._game.scores import UNPLAYABLE as UNPLAYABLE
from ._play.agents.names import make_agent as make_agent
from ._play.agents.protocol import Agent as Agent
from ._play.contests.kaggle import kaggle_agent as kaggle_agent
from ._play.matches.ratings import Rating as Rating
from ._play.matches.ratings import elo_ratings as elo_ratings
from ._play.matches.referee import play_match as play_match
from ._play.matches.results import GameRecord as GameRecord
from ._play.matches.results import Pairing as Pairing
from ._review import Review as Review
from ._review import ReviewedMove as ReviewedMove
from ._solver import Solver as Solver
from ._support.errors import BookError as BookError
from ._support.errors import CnsolveError as CnsolveError
from ._support.errors import DatasetError as DatasetError
from ._support.errors import OptionError as OptionError
from ._support.errors import PositionError as PositionError

__version__: str
