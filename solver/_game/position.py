"""An immutable, valid position."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from cnsolve._game import boards, lines, notation, rules, validation
from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._support.errors import OptionError, PositionError
from cnsolve._support.limits import as_index


@dataclass(frozen=True, repr=False)
class Position:
    """A position, equal to any other with the same discs. `Position()` is the empty 7x6 board.

    Make others with `parse`, `from_moves`, `from_board` and `play`. Columns count from 0 wherever
    they are integers, and from 1 in text.
    """

    geometry: Geometry = STANDARD
    moves: tuple[int, ...] | None = field(init=False, default=(), compare=False)
    """The columns played, or None for a position that began as a bare board."""
    winner: int | None = field(init=False, default=None, compare=False)
    """The player who has a line, 1 or 2, if either has."""
    _cells: bytes = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.geometry, Geometry):
            raise OptionError("Position() takes a Geometry; read text with Position.parse()")
        object.__setattr__(self, "_cells", bytes(self.geometry.cells))

    @staticmethod
    def parse(
        text: str,
        geometry: Geometry = STANDARD,
        *,
        zero_based: bool = False,
        cells: str | None = None,
        symbols: str | Sequence[str | int] | None = None,
        relative: bool = False,
    ) -> "Position":
        """The position of moves such as `4453` or `d1 d2`, of a link, or of a grid or drawing.

        `cells`, `symbols` and `relative` say how a grid is spelled, where the rules cannot tell.
        """
        text = text.strip()
        is_plain = text == notation.EMPTY_BOARD or notation.is_plain_game(geometry, text)
        if is_plain and cells is None and symbols is None:
            first = int(not zero_based)
            columns = notation.Notation(geometry, first).columns(text.strip(notation.EMPTY_BOARD))
            return _position_after(geometry, columns, first)

        # These are imported late, so that plain moves do not wait for them.
        from cnsolve._game.reading.spelling import Reading
        from cnsolve._game.reading.texts import read_all

        rows = read_all(Reading.of(geometry, zero_based, cells, symbols, relative), [text])
        return position_of(geometry, rows.boards[0], rows.moves[0])

    @staticmethod
    def from_moves(columns: Iterable[int], geometry: Geometry = STANDARD) -> "Position":
        """The position after these 0-based columns are played from the empty board."""
        checked = [_checked_column(geometry, column) for column in columns]
        return _position_after(geometry, checked, 0)

    @staticmethod
    def from_board(board: ArrayLike, geometry: Geometry = STANDARD) -> "Position":
        """The position of a board array, flat or in rows: top row first, cells 0, 1 or 2."""
        batch = boards.cell_array(geometry, [board])  # type: ignore[arg-type]
        verdict = int(validation.verdicts(geometry, batch)[0])
        if verdict < 0:
            raise PositionError(validation.FAULT_REASONS[validation.Fault(verdict)])
        return trusted_position(geometry, batch[0], None, verdict)

    @property
    def board(self) -> rules.Board:
        """A new flat int8 array: top row first; 0 empty, 1 first player, 2 second player."""
        return np.frombuffer(bytearray(self._cells), np.int8)

    @property
    def ply(self) -> int:
        """The number of discs on the board."""
        return len(self._cells) - self._cells.count(rules.EMPTY)

    @property
    def player(self) -> int:
        """Whose turn it is: 1 or 2."""
        return rules.player_to_move(self.ply)

    @property
    def is_over(self) -> bool:
        return self.winner is not None or rules.EMPTY not in self._cells

    @property
    def legal_moves(self) -> tuple[int, ...]:
        """The playable columns. A finished game has none."""
        top_row = b"" if self.winner else self._cells[: self.geometry.width]
        return tuple(column for column, cell in enumerate(top_row) if cell == rules.EMPTY)

    def play(self, column: int) -> "Position":
        """The position after the player to move drops a disc into this 0-based column."""
        column = _checked_column(self.geometry, column)
        if column not in self.legal_moves:
            raise PositionError("the game is over" if self.is_over else f"column {column} is full")
        shape, board, player = rules.shape_of(self.geometry), self.board, self.player
        wins = rules.completes_line(shape, board, rules.drop(shape, board, column, player), player)
        moves = None if self.moves is None else (*self.moves, column)
        return trusted_position(self.geometry, board, moves, player if wins else 0)

    def mirrored(self) -> "Position":
        """The left-right mirror image."""
        moves = self.moves and tuple(self.geometry.width - 1 - column for column in self.moves)
        board = boards.mirrored(self.geometry, self.board)
        return trusted_position(self.geometry, board, moves, self.winner or 0)

    def draw(self) -> str:
        """Lines of `.`, `X` and `O` over the columns' numbers, which `parse` reads back."""
        numbers = [str(column + 1) for column in range(self.geometry.width)]
        rows = [*map(list, notation.format_rows(self.geometry, self._cells)), numbers]
        return "\n".join(" ".join(each.rjust(len(numbers[-1])) for each in row) for row in rows)

    def __str__(self) -> str:
        """Text that `parse` reads back: the move string, or a grid if the moves are not known."""
        if self.moves is None:
            return "/".join(notation.format_rows(self.geometry, self._cells))
        return notation.format_moves(self.geometry, self.moves)

    def __repr__(self) -> str:
        return f"<Position {self} on {self.geometry}>"


def checked_position(position: Position | str, geometry: Geometry) -> Position:
    """A user's argument as a position of this geometry."""
    if isinstance(position, str):
        return Position.parse(position, geometry)
    if not isinstance(position, Position):
        raise PositionError(
            f"a position is a Position or text such as '4453', not {type(position).__name__}"
        )
    if position.geometry != geometry:
        raise PositionError(f"the position {position} is for {position.geometry}, not {geometry}")
    return position


def position_of(geometry: Geometry, board: rules.Board, moves: str | None) -> Position:
    """The position of a row that has been read, with its moves if it gave them."""
    if moves is None:
        return Position.from_board(board, geometry)
    return _position_after(geometry, notation.written_columns(geometry, moves), 1)


def trusted_position(
    geometry: Geometry, board: rules.Board, moves: tuple[int, ...] | None, winner: int
) -> Position:
    """A position from parts known to be valid. It runs no kernel, so it never waits to compile."""
    position = object.__new__(Position)
    vars(position).update(
        geometry=geometry, moves=moves, winner=winner or None, _cells=board.tobytes()
    )
    return position


def _checked_column(geometry: Geometry, column: object) -> int:
    if (index := as_index(column)) is not None and 0 <= index < geometry.width:
        return index
    raise PositionError(
        f"a column is a whole number from 0 to {geometry.width - 1}, not {column!r}"
    )


def _position_after(geometry: Geometry, columns: list[int], first: int) -> Position:
    board, winner = lines.replay_one(geometry, columns, first)
    return trusted_position(geometry, board, tuple(columns), winner)
