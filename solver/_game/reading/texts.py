"""Sorting texts into games and cells, a batch at a time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, compress, count

import numpy as np

from cnsolve._game import notation
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import blank_lines, replay
from cnsolve._game.reading.choosing import choose_spellings
from cnsolve._game.reading.grids import Written, flat_cells, grid_in
from cnsolve._game.reading.links import is_link, link_columns
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Cells, Reading, Spelling, symbol
from cnsolve._game.reading.squares import square_columns
from cnsolve._game.rules import Boards
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve._support.limits import MAX_LINE_CHARACTERS
from cnsolve._support.progress import notices

MISSING = "the position is missing; write - for the empty board"

Game = list[int]

_PLAIN_CELLS = ".xob012"
_FROM_ONE = str.maketrans("012345678", "123456789")


def read_texts(reading: Reading, texts: Sequence[str]) -> Rows:
    rows = _compact_games(reading, texts)
    games: dict[int, Game] = {}
    grids: dict[int, Written] = {}
    for row in [row for row, moves in enumerate(rows.moves) if moves is None]:
        try:
            meaning = _meaning(reading, texts[row].strip().lower())
        except PositionError as error:
            rows.faults[row] = error.with_traceback(None)
        else:
            if isinstance(meaning, list):
                games[row] = meaning
            else:
                grids[row] = meaning
    if games:
        _add_games(rows, games, reading.zero_based)
    if grids:
        rows.cells, rows.cell_rows = _as_cells(list(grids.values())), list(grids)
    return rows


def read_all(reading: Reading, texts: Sequence[str]) -> Rows:
    """Texts that are the whole of an input, and must all be good. A blank is the empty board."""
    rows = read_texts(reading, [text.strip() or notation.EMPTY_BOARD for text in texts])
    spellings = reading.usual[:1]
    if rows.cells and spellings[0].boards(reading.geometry, rows.cells)[1].min() < 0:
        spellings = choose_spellings(reading, [rows])
    for used in rows.spell(spellings):
        if used != Spelling():
            notices.info("reading the cells as %s", used)
    for error in rows.faults.values():
        raise error
    return rows


def _compact_games(reading: Reading, texts: Sequence[str]) -> Rows:
    """Reads the legal games such as `4453` all at once, since most input is nothing else."""
    geometry = reading.geometry
    # On the widest boards 12 may be one move, and on the narrowest a full game may be cells.
    longest = 0 if geometry.width > 9 else geometry.cells - (geometry.width <= 3)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    lengths[lengths > longest] = 0
    digits = "".join(compress(texts, lengths.tolist())).encode("ascii", "replace")
    columns = np.frombuffer(digits, np.uint8) - np.uint8(ord("0" if reading.zero_based else "1"))
    lines = blank_lines(len(texts), lengths.max(initial=0))
    lines[np.arange(lines.shape[1]) < lengths[:, np.newaxis]] = columns.clip(max=geometry.width)
    boards, played, _ = replay(geometry, lines)

    moves: list[str | None] = [*texts]
    if reading.zero_based:
        moves = [text.translate(_FROM_ONE) for text in texts]
    for row in np.flatnonzero((played < lengths) | (lengths == 0)).tolist():
        moves[row] = None
    return Rows(geometry, boards, moves)


def _meaning(reading: Reading, text: str) -> Game | Written:
    geometry = reading.geometry
    if not text:
        raise PositionError(MISSING)
    if len(text) > MAX_LINE_CHARACTERS:
        raise PositionError(notation.TOO_LONG)
    if text == notation.EMPTY_BOARD:
        return []
    if len(text) == geometry.cells and geometry.width > 3 and not text.strip(_PLAIN_CELLS):
        return tuple(text), 0  # The commonest form of cells need not pass the tests below.
    if is_link(text):
        return link_columns(geometry, text)
    if (columns := square_columns(geometry, text)) is not None:
        return columns

    game = None
    if _may_be_both(reading, text):
        with suppress(PositionError):
            game = _legal_game(reading, text)
    if game is not None and text.startswith("("):
        return game
    try:
        grid = grid_in(geometry, text)
        written = None if grid is None else flat_cells(geometry, grid)
    except PositionError:
        if game is None:
            raise
        return game
    if written is None:
        return _game(reading, text)
    return written if game is None else _game_or_cells(reading, game, written)


def _may_be_both(reading: Reading, text: str) -> bool:
    """Whether text that looks like cells could be a legal game too."""
    if "\n" in text or "\r" in text:
        return not re.fullmatch(r"[012]+\s*\n[012\s]+", text)
    return reading.geometry.width <= 3


def _game_or_cells(reading: Reading, game: Game, written: Written) -> Game | Written:
    geometry = reading.geometry
    [board], [verdict] = Spelling().boards(geometry, _as_cells([written]))
    if reading.names_a_spelling or (board == _boards(geometry, [game])[0]).all():
        return written
    if verdict < 0:
        return game
    grid = "/".join(notation.format_rows(geometry, board.tolist()))
    moves = ",".join(str(column + (not reading.zero_based)) for column in game)
    raise PositionError(f"this could be the grid {grid} or the moves [{moves}]; write one of those")


def _game(reading: Reading, text: str) -> Game:
    """The columns of a move string, which `_add_games` then checks."""
    geometry = reading.geometry
    splits = notation.split_moves(geometry, text, reading.zero_based)
    if len(splits) == 1 and (reading.zero_based or "0" not in splits[0]):
        return notation.read_columns(geometry, splits[0], reading.zero_based)
    return _legal_game(reading, text)


def _legal_game(reading: Reading, text: str) -> Game:
    """`12` could be two moves or one, and `30` could count from 0. One reading must be legal."""
    geometry, games, errors = reading.geometry, {}, []
    splits = notation.split_moves(geometry, text, reading.zero_based)
    for moves in splits:
        try:
            games[f"the moves [{','.join(moves)}]"] = _checked(geometry, moves, reading.zero_based)
        except PositionError as error:
            errors.append(error)
    if len(games) > 1:
        raise PositionError(f"this could be {' or '.join(games)}; write one of those")
    if games:
        return next(iter(games.values()))
    if reading.zero_based or "0" not in splits[0]:
        raise errors[0]
    try:
        _checked(geometry, splits[0], zero_based=True)
    except PositionError:
        raise errors[0] from None
    wide = "; write columns past 9 with separators, as in 4,10" if geometry.width > 9 else ""
    raise ZeroMoveError(
        f"move {splits[0].index('0') + 1} is 0, but columns count from 1; "
        f"if these count from 0, use `zero_based=True`{wide}"
    )


def _checked(geometry: Geometry, moves: list[str], zero_based: bool) -> Game:
    game = notation.read_columns(geometry, moves, zero_based)
    for error in _boards(geometry, [game], zero_based)[1].values():
        raise error
    return game


def _boards(
    geometry: Geometry, games: list[Game], zero_based: bool = False
) -> tuple[Boards, dict[int, PositionError]]:
    """The board of each game, and by index what is wrong with the illegal ones."""
    lines = blank_lines(len(games), min(max(map(len, games)), geometry.cells))
    for line, game in zip(lines, games, strict=True):
        line[: len(game)] = game[: geometry.cells]
    boards, played, winners = replay(geometry, lines)
    return boards, {
        at: notation.illegal_move(geometry, games[at], int(played[at]), winners[at], zero_based)
        for at in np.flatnonzero(played < list(map(len, games))).tolist()
    }


def _add_games(rows: Rows, games: dict[int, Game], zero_based: bool) -> None:
    rows.boards[list(games)], errors = _boards(rows.geometry, list(games.values()), zero_based)
    for at, (row, game) in enumerate(games.items()):
        if at in errors:
            rows.faults[row] = errors[at]
        else:
            rows.moves[row] = notation.format_moves(rows.geometry, game)
    rows.faults = dict(sorted(rows.faults.items()))


def _as_cells(boards: list[Written]) -> Cells:
    code_of: dict[str, int] = defaultdict(count().__next__)
    typed = chain.from_iterable(cells for cells, _ in boards)
    codes = np.fromiter(map(code_of.__getitem__, typed), np.int32).reshape(len(boards), -1)
    return Cells(codes, list(map(symbol, code_of)), np.array([length for _, length in boards]))
