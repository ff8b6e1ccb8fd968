"""The size of the board and the length of a winning line."""

import re
from dataclasses import dataclass
from typing import Self

from cnsolve._support.errors import OptionError
from cnsolve._support.limits import MAX_CONNECT, MAX_EXACT_BITS, MAX_SIDE, MIN_CONNECT, whole_number


@dataclass(frozen=True)
class Geometry:
    """A board of `width` columns and `height` rows, on which `connect` discs in a line win."""

    width: int = 7
    height: int = 6
    connect: int = 4

    def __post_init__(self) -> None:
        for name, lowest, highest in (
            ("width", 1, MAX_SIDE),
            ("height", 1, MAX_SIDE),
            ("connect", MIN_CONNECT, MAX_CONNECT),
        ):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), lowest, highest))

    @classmethod
    def parse(cls, board: str, connect: int = 4) -> Self:
        """The geometry of a size such as `7x6`."""
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX\u00d7]\s*([0-9]{1,9})\s*", board)
        if not match:
            raise OptionError(f"a board size is WIDTHxHEIGHT, such as 7x6, not {board!r}")
        return cls(int(match[1]), int(match[2]), connect)

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def fits_exact_engine(self) -> bool:
        """Whether the exact engine takes this board. The depth-limited engine takes them all."""
        return self.width * (self.height + 1) <= MAX_EXACT_BITS

    def __str__(self) -> str:
        return f"{self.width}x{self.height} connect {self.connect}"


def checked_geometry(geometry: object) -> Geometry:
    if isinstance(geometry, Geometry):
        return geometry
    raise OptionError(f"`geometry` must be a Geometry, such as Geometry(7, 6), not {geometry!r}")


def require_exact_engine(geometry: Geometry) -> None:
    if not geometry.fits_exact_engine:
        raise OptionError(
            f"the exact engine takes boards with width * (height + 1) up to {MAX_EXACT_BITS}, "
            f"not {geometry.width}x{geometry.height}; use `depth` for estimates"
        )


STANDARD = Geometry()
