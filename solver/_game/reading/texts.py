"""Sorting texts into games and cells, a batch at a time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, compress, count

import numpy as np

from cnsolve._game.lines import blank_lines, replay, replay_one
from cnsolve._game.notation import EMPTY_BOARD, TOO_LONG, Notation, format_moves, format_rows
from cnsolve._game.reading.choosing import choose_spellings
from cnsolve._game.reading.grids import Written, cells_in
from cnsolve._game.reading.links import is_link, link_columns
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Cells, Reading, Spelling, symbol
from cnsolve._game.reading.squares import square_columns
from cnsolve._support.errors import MissingPositionError, PositionError, ZeroMoveError
from cnsolve._support.limits import MAX_LINE_CHARACTERS
from cnsolve._support.progress import notices

_PLAIN_CELLS = ".xob012"
_FROM_ONE = str.maketrans("012345678", "123456789")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()\[\],]*)\)")


def read_texts(reading: Reading, texts: Sequence[str]) -> Rows:
    rows = _compact_games(reading.notation, texts)
    grids: dict[int, Written] = {}
    for row in [row for row, moves in enumerate(rows.moves) if moves is None]:
        try:
            meaning = _meaning(reading, texts[row].strip().lower())
            if isinstance(meaning, Written):
                grids[row] = meaning
            else:
                rows.boards[row], _ = replay_one(reading.geometry, meaning, reading.notation.first)
                rows.moves[row] = format_moves(reading.geometry, meaning)
        except PositionError as error:
            rows.faults[row] = error.with_traceback(None)
    if grids:
        rows.cells, rows.cell_rows = _as_cells(list(grids.values())), list(grids)
    return rows


def read_all(reading: Reading, texts: Sequence[str]) -> Rows:
    """Texts that are the whole of an input, and must all be good. A blank is the empty board."""
    rows = read_texts(reading, [text.strip() or EMPTY_BOARD for text in texts])
    rows.spell(choose_spellings(reading, rows, reading.usual))
    for used in rows.spellings:
        if used != Spelling():
            notices.info("reading the cells as %s", used)
    for error in rows.faults.values():
        raise error
    if rows.cells and rows.cells.movers and not reading.relative:
        unsaid, _ = rows.spellings[0].boards(reading.geometry, rows.cells._replace(movers=()))
        if (unsaid != rows.boards[rows.cell_rows]).any():
            notices.info("to let the named player move, the discs are swapped: X always begins")
    return rows


def _as_cells(boards: list[Written]) -> Cells:
    code_of: dict[str, int] = defaultdict(count().__next__)
    typed, lengths, movers = zip(*boards, strict=True)
    codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(typed)), np.int32)
    symbols, said = list(map(symbol, code_of)), movers if any(movers) else ()
    return Cells(codes.reshape(len(boards), -1), symbols, np.array(lengths), said)


def _compact_games(notation: Notation, texts: Sequence[str]) -> Rows:
    """Reads the legal games such as `4453` all at once, since most input is nothing else."""
    geometry = notation.geometry
    # On the widest boards 12 may be one move, and on the narrowest a full game may be cells.
    longest = 0 if geometry.width > 9 else geometry.cells - (geometry.width <= 3)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    lengths[lengths > longest] = 0
    digits = "".join(compress(texts, lengths.tolist())).encode("ascii", "replace")
    columns = np.frombuffer(digits, np.uint8) - np.uint8(ord("0") + notation.first)
    lines = blank_lines(len(texts), lengths.max(initial=0))
    lines[np.arange(lines.shape[1]) < lengths[:, np.newaxis]] = columns.clip(max=geometry.width)
    boards, played = replay(geometry, lines)

    moves: list[str | None] = [
        *(texts if notation.first else (t.translate(_FROM_ONE) for t in texts))
    ]
    for row in np.flatnonzero((played < lengths) | (lengths == 0)).tolist():
        moves[row] = None
    return Rows(geometry, boards, moves)


def _meaning(reading: Reading, text: str) -> list[int] | Written:
    """The columns of a game, which may yet be illegal, or cells."""
    geometry, notation = reading.geometry, reading.notation
    if not text:
        raise MissingPositionError("the position is missing; write - for the empty board")
    if len(text) > MAX_LINE_CHARACTERS:
        raise PositionError(TOO_LONG)
    if text == EMPTY_BOARD:
        return []
    if len(text) == geometry.cells and geometry.width > 3 and not text.strip(_PLAIN_CELLS):
        return Written(text)  # The commonest form of cells need not pass the tests below.
    if is_link(text):
        return link_columns(geometry, text)
    if (columns := square_columns(geometry, text)) is not None:
        return columns
    text = _NUMPY_SCALAR.sub(r"\1", text)

    # On the narrowest boards, or over several lines, what looks like cells may be a game too.
    game, has_lines = None, "\n" in text or "\r" in text
    if not re.fullmatch(r"[012]+\s*\n[012\s]+", text) if has_lines else geometry.width <= 3:
        with suppress(PositionError):
            game = _legal_game(notation, text)
    if game is not None:
        return game if text.startswith("(") else _game_or_cells(reading, game, text)
    if written := cells_in(geometry, text):
        return written
    moves, *others = notation.splits(text)
    is_doubtful = others or (notation.first and "0" in moves)
    return _legal_game(notation, text) if is_doubtful else notation.columns(moves)


def _game_or_cells(reading: Reading, game: list[int], text: str) -> list[int] | Written:
    geometry, written = reading.geometry, None
    with suppress(PositionError):
        written = cells_in(geometry, text)
    if written is None:
        return game
    [board], [verdict] = Spelling().boards(geometry, _as_cells([written]))
    names_a_spelling = reading.order or reading.symbols or reading.relative
    if names_a_spelling or (board == replay_one(geometry, game, 0)[0]).all():
        return written
    if verdict < 0:
        return game
    grid, moves = "/".join(format_rows(geometry, board.tolist())), reading.notation.listed(game)
    raise PositionError(f"this could be the grid {grid} or the moves {moves}; write one of those")


def _legal_game(notation: Notation, text: str) -> list[int]:
    """`12` could be two moves or one, and `30` could count from 0. One reading must be legal."""
    splits, games, errors = notation.splits(text), [], []
    for moves in splits:
        try:
            games.append(_checked(notation, moves))
        except PositionError as error:
            errors.append(error)
    if len(games) > 1:
        both = " or ".join(f"the moves {notation.listed(game)}" for game in games)
        raise PositionError(f"this could be {both}; write one of those")
    if games:
        return games[0]
    if not notation.first or "0" not in splits[0]:
        raise errors[0]
    try:
        _checked(Notation(notation.geometry, 0), splits[0])
    except PositionError:
        raise errors[0] from None
    wide = "; write columns past 9 with separators, as in 4,10" * (notation.geometry.width > 9)
    raise ZeroMoveError(
        f"move {splits[0].index('0') + 1} is 0, but columns count from 1",
        f"if these count from 0, use `zero_based=True`{wide}",
    )


def _checked(notation: Notation, moves: list[str]) -> list[int]:
    replay_one(notation.geometry, game := notation.columns(moves), notation.first)
    return game
