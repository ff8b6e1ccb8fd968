"""What the page may ask. Everything that comes from a request is checked here."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._game.position import Position
from cnsolve._play.agents.names import AgentSpec, parse_agent
from cnsolve._support.errors import OptionError
from cnsolve._support.limits import MAX_REQUEST_SECONDS

Seconds = Annotated[float, Field(gt=0, le=MAX_REQUEST_SECONDS)]


class GeometryRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    width: int = STANDARD.width
    height: int = STANDARD.height
    connect: int = STANDARD.connect

    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"])) or "the request"
            raise OptionError(f"{field}: {fault['msg']}") from None

    def geometry(self) -> Geometry:
        return Geometry(self.width, self.height, self.connect)


class TextRequest(GeometryRequest):
    text: str


class PositionRequest(GeometryRequest):
    moves: list[int] = []

    def position(self) -> Position:
        return Position.from_moves(self.moves, self.geometry())


class AnalysisRequest(PositionRequest):
    time: Seconds = 1
    why: bool = False


class ReviewRequest(PositionRequest):
    time: Seconds = 1
    moves: Annotated[list[int], Field(min_length=1)]
    whole_game: bool = False


class MoveRequest(PositionRequest):
    agent: str
    seed: Annotated[int, Field(ge=0)] | None = None

    def spec(self) -> AgentSpec:
        spec = parse_agent(self.agent)
        if spec.is_users_code:
            raise OptionError("the server does not run python: agents")
        if spec.kind == "perfect" and not self.geometry().fits_exact_engine:
            raise OptionError("this board is too large for the exact engine; choose another level")
        if spec.time is not None and spec.time > MAX_REQUEST_SECONDS:
            raise OptionError(f"the server searches for at most {MAX_REQUEST_SECONDS} seconds")
        return spec
