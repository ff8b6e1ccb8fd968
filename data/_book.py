"""Building an opening book as a dataset is made: list the positions, solve them, write the file."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cnsolve._books.book_file import PLIES_APART, Book, Level, read_book, write_book
from cnsolve._books.places import book_keys, both_places
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import Lines, boards_after
from cnsolve._game.listing import levels_up_to
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UPPER
from cnsolve._jit.records import Int64s
from cnsolve._solver import Solver
from cnsolve._support.errors import BookError
from cnsolve._support.limits import MAX_BOOK_KEY_BITS, whole_number
from cnsolve._support.progress import Progress, unreported
from cnsolve._support.resources import usable_memory
from cnsolve.data._jobs.job import open_job
from cnsolve.data._jobs.positions import Positions
from cnsolve.data._jobs.workers import SolvingResources
from cnsolve.data._labels.base import Answers
from cnsolve.data._labels.exact import ExactLabels
from cnsolve.data._storage.move_strings import position_table
from cnsolve.data._storage.output import Output
from cnsolve.data._storage.provenance import Provenance, new_provenance
from cnsolve.data._storage.schema import to_numpy
from cnsolve.data._storage.work import Part

_PART_ROWS = 1 << 18
_LINES_A_STEP = 1 << 16
_MOST_EMPTY_CELLS_FOR_FOUR_BITS = 28
"""Then a score of 7 or more is a win within 16 plies, which a search finds quickly."""


def build_book(
    path: Path,
    geometry: Geometry,
    plies: int,
    resources: SolvingResources,
    overwrite: bool = False,
    progress: Progress = unreported,
) -> Book:
    most_plies = min(geometry.cells - 1, (MAX_BOOK_KEY_BITS - geometry.width) // 2)
    labels, plies = _OwnScores(geometry), whole_number("`plies`", plies, 0, most_plies)
    output, record = _BookOutput(path, overwrite, [resources.book]), _record_of(geometry, plies)
    with open_job(output, record, labels, resources, lambda _, *counts: progress(*counts)) as job:
        if job:
            positions = job.positions("book")
            positions.fill(_listed(geometry, plies))
            job.solve(positions)
            deepest, scratch = _answered_level(geometry, plies, positions), job.work.scratch_path()

            # With these scores for a book, the earlier plies take moments.
            write_book(scratch, geometry, [deepest])
            solver = replace(resources, book=scratch).solver(geometry)
            earlier_plies = range(plies % PLIES_APART, plies, PLIES_APART)
            earlier = [_solved_level(solver, ply) for ply in earlier_plies]
            if geometry.cells - plies <= _MOST_EMPTY_CELLS_FOR_FOUR_BITS:
                deepest = deepest._replace(bits=4)
            write_book(scratch, geometry, [*earlier, deepest])
            job.finish({path: scratch})
    return read_book(path)


def _book_lines(geometry: Geometry, ply: int) -> Lines:
    """A line to each unfinished position of the ply.

    They are in the book's order and face its way, since equal heights share many proofs.
    """
    lines = deque(levels_up_to(geometry, ply, usable_memory() // 2), maxlen=1)[0].unfinished
    places = []
    for part in np.array_split(lines, 1 + len(lines) // _LINES_A_STEP):
        keys = book_keys(geometry, boards_after(geometry, part))
        own, mirrored = both_places(geometry, ply, keys)
        part[mirrored < own] = geometry.width - 1 - part[mirrored < own]
        places.append(np.minimum(own, mirrored))
    return lines[np.argsort(np.concatenate(places))]


def _listed(geometry: Geometry, plies: int) -> Iterator[Part]:
    lines = _book_lines(geometry, plies)
    for start in range(0, len(lines), _PART_ROWS):
        yield Part(position_table(geometry, lines[start : start + _PART_ROWS]), {})


def _answered_level(geometry: Geometry, ply: int, positions: Positions) -> Level:
    places, scores = [np.empty(0, np.int64)], [np.empty(0, np.int16)]
    for table, answers in positions.answered():
        places.append(_places(geometry, ply, to_numpy(table["board"])))
        scores.append(to_numpy(answers["score"]))
    return Level(ply, np.concatenate(places), np.concatenate(scores))


def _solved_level(solver: Solver, ply: int) -> Level:
    boards = boards_after(solver.geometry, _book_lines(solver.geometry, ply))
    return Level(ply, _places(solver.geometry, ply, boards), solver.score_boards(boards))


def _places(geometry: Geometry, ply: int, boards: Boards) -> Int64s:
    return np.asarray(both_places(geometry, ply, book_keys(geometry, boards)).min(axis=0))


def _record_of(geometry: Geometry, plies: int) -> Provenance:
    return new_provenance("book build", geometry, ExactLabels.name, {"plies": plies})


class _OwnScores(ExactLabels):
    """A book needs no score of a move."""

    advice = "a book of more `plies` has easier positions, but more of them"

    def solve(self, solver: Solver, boards: Boards, **watch: Any) -> Answers:
        bounds = solver.bound_boards(boards, **watch)
        return Answers({"score": bounds[:, LOWER]}, bounds[:, LOWER] == bounds[:, UPPER])


class _BookOutput(Output):
    error = BookError

    def __init__(self, path: Path, overwrite: bool, inputs: list[object]) -> None:
        super().__init__(path, overwrite, inputs)
        if path.is_dir():
            raise BookError(f"{path} is a folder; name the book's file")
        if (partial := path.with_name(f"{path.name}.partial")).exists():
            raise BookError(
                f"{partial} is in the way; if it is unfinished work of cnsolve 0.1, "
                "finish it with that version, or else move it"
            )

    def _record(self) -> Provenance | None:
        if not self.path.exists():
            return None
        book = read_book(self.path)
        return _record_of(book.geometry, book.plies)

    def _check(self) -> None:
        """Reading the book has checked it."""
