"""Turning a recipe into rows without labels, in one round or several."""

from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from time import monotonic
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cnsolve._game.keys import key_words
from cnsolve._game.lines import blank_lines, boards_after
from cnsolve._game.random_numbers import stream_of
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.limits import MAX_LISTED_POSITIONS, MAX_ROWS
from cnsolve._support.progress import StageProgress, notices
from cnsolve._support.resources import format_size, usable_memory
from cnsolve._support.threads import beside
from cnsolve.data._labelling.labeller import Resources
from cnsolve.data._sampling.agent_games import AgentPlayers
from cnsolve.data._sampling.all_positions import AllPositions
from cnsolve.data._sampling.games import Players, RandomPlayers
from cnsolve.data._sampling.picking import Counts, Picked
from cnsolve.data._sampling.recipe import ALL, Recipe
from cnsolve.data._sampling.sampler import Sampler
from cnsolve.data._sampling.seen import Seen
from cnsolve.data._storage.move_strings import move_strings
from cnsolve.data._storage.schema import GAME, Columns, to_arrow, to_numpy
from cnsolve.data._storage.workspace import Workspace

_SPARE_LIST_WORDS = 1 << 21
"""How long a list is worth making just to top up plies where play ran dry."""
_PART_CELLS = 1 << 21
_PART_SECONDS = 4
"""Rows are saved in parts of this size, or sooner, so that an interruption costs little."""
_LINES, _GAMES = "lines", "games_of_lines"


class _Part(NamedTuple):
    first_row: int
    rows: Picked
    bookmark: Columns | None = None
    """The sampler's state after these rows, if they are to be saved."""


class Sampling:
    def __init__(self, recipe: Recipe, resources: Resources, progress: StageProgress) -> None:
        self._recipe = recipe
        self._geometry = recipe.geometry
        self._resources = resources
        self._progress = progress
        self._check_memory(self._expected(recipe.rows or 0))

    def first_round(self, work: Workspace, name: str) -> Generator[pa.Table, None, None]:
        """All the rows of the recipe, or an error that says how many there are."""
        rows, (lowest, highest) = self._recipe.rows, self._recipe.plies
        most = np.zeros(self._geometry.cells, np.int64)
        most[lowest : highest + 1] = rows or MAX_ROWS
        seen = self._seen(rows or 0, [])
        sampler = self._sampler(0, rows or 0, most, seen)
        yield from self._tables(work, name, sampler, seen, rows or MAX_ROWS)

        found = sampler.drawn
        if found < (rows or 1):
            raise DatasetError(
                self._shortfall(found, proven=not sampler.gave_up and not seen.by_split)
            )
        if sampler.gave_up:
            plies = ", ".join(map(str, sampler.gave_up))
            notices.info("play ran out of new positions at ply %s; the others make up", plies)

    def later_round(
        self, work: Workspace, name: str, number: int, more: Counts, earlier: Iterable[pa.Table]
    ) -> Generator[pa.Table, None, None]:
        """Up to `more[ply]` further rows of each ply."""
        rows = int(more.sum())
        seen = self._seen(rows, earlier)
        yield from self._tables(work, name, self._sampler(number, rows, more, seen), seen, rows)

    def _seen(self, rows: int, earlier: Iterable[pa.Table]) -> Seen:
        seen = Seen(self._recipe, self._expected(rows))
        for boards in chain(*(dataset._boards() for dataset in self._recipe.excluded)):
            seen.add(boards)
        for table in earlier:
            seen.add(to_numpy(table["board"]), to_numpy(table[GAME]) if seen.by_split else None)
        return seen

    def _sampler(self, round_number: int, rows: int, most: Counts, seen: Seen) -> Sampler:
        geometry, recipe = self._geometry, self._recipe
        listed = max(_SPARE_LIST_WORDS // key_words(geometry), 2 * rows)
        limit = MAX_LISTED_POSITIONS if recipe.sampler == ALL else min(listed, MAX_LISTED_POSITIONS)
        # An agent's dataset holds only positions that the agent reached.
        listing = None if recipe.uses_agent else AllPositions(geometry, recipe.openings, limit)
        if listing and recipe.sampler == ALL and listing.at(recipe.plies[1]) is None:
            raise OptionError(
                f'`sampler="all"` lists at most {limit:,} positions, and there are more up to '
                f"ply {recipe.plies[1]}; give earlier `plies`, or `openings`"
            )
        seed = f"{recipe.seed}/{round_number}"
        return Sampler(recipe, self._players(seed), listing, seen, seed, most)

    def _players(self, seed: str) -> Players | None:
        recipe = self._recipe
        if recipe.randomness is None:
            return None
        if not recipe.uses_agent:
            return RandomPlayers(self._geometry, recipe.randomness)
        solver, agent_seed = self._resources.solver(self._geometry), stream_of(seed, "agent") >> 1
        return AgentPlayers(recipe.sampler, recipe.randomness, solver, int(agent_seed))

    def _tables(
        self, work: Workspace, name: str, sampler: Sampler, seen: Seen, rows: int
    ) -> Iterator[pa.Table]:
        """The rows that an interrupted run saved, and then the rest."""

        def saved_parts() -> Iterator[_Part]:
            row, last = 0, None
            while saved := work.drawn(name, row):
                # Earlier releases saved no games, and never split by them.
                part = Picked(saved[_LINES], saved.get(_GAMES, np.zeros(0, np.int64)))
                seen.add(boards_after(self._geometry, part.lines), part.games)
                yield _Part(row, part)
                row, last = row + len(saved[_LINES]), saved
            if last:
                sampler.resume(last)

        def table_of(part: _Part) -> pa.Table:
            lines, games = part.rows
            if part.bookmark:
                work.save_drawn(
                    name, part.first_row, {_LINES: lines, _GAMES: games, **part.bookmark}
                )
            boards = to_arrow(boards_after(self._geometry, lines))
            table = pa.table({"moves": move_strings(self._geometry, lines), "board": boards})
            return table.append_column(GAME, pa.array(games)) if seen.by_split else table

        return beside(table_of, chain(saved_parts(), self._new_parts(sampler, rows)), work.threads)

    def _new_parts(self, sampler: Sampler, rows: int) -> Iterator[_Part]:
        waiting = [Picked(blank_lines(0, self._geometry.cells), np.zeros(0, np.int64))]
        began = monotonic()
        first = drawn = sampler.drawn
        for picked in sampler.draw(rows):
            waiting.append(picked)
            drawn += len(picked.lines)
            is_full = (drawn - first) * self._geometry.cells >= _PART_CELLS
            if is_full or (drawn > first and monotonic() - began >= _PART_SECONDS):
                yield _Part(first, _joined(waiting), sampler.bookmark())
                waiting, first, began = waiting[:1], drawn, monotonic()
            self._progress("sampling", drawn, rows if self._recipe.rows else 0)
        yield _Part(first, _joined(waiting))

    def _expected(self, rows: int) -> int:
        """The positions to make room for: those asked for, but no more than can exist."""
        width, height = self._geometry.width, self._geometry.height
        by_columns = (2 ** (height + 1) - 1) ** width
        by_moves = len(self._recipe.openings) * sum(
            width**ply for ply in range(self._recipe.plies[1] + 1)
        )
        return int(min(rows, by_columns, by_moves)) + sum(
            each.rows for each in self._recipe.excluded
        )

    def _check_memory(self, positions: int) -> None:
        needed, usable = Seen.bytes_for(self._recipe, positions), usable_memory()
        if needed > usable:
            raise OptionError(
                f"keeping {positions:,} positions distinct takes {format_size(needed)}, "
                f"more than the {format_size(usable)} that this process may use"
            )

    def _shortfall(self, found: int, proven: bool) -> str:
        recipe = self._recipe
        plies = "plies {}:{}".format(*recipe.plies)
        positions = f"{found:,} distinct unfinished positions"
        if recipe.splits_by_game:
            positions += " that keep the splits apart"
        elif recipe.excluded or recipe.no_win_in_one or (recipe.openings[:, 0] >= 0).any():
            positions += " with these options"
        if proven:
            return f"only {positions} exist at {plies} of {self._geometry}; ask for fewer `rows`"
        return (
            f"play found only {positions} at {plies} of {self._geometry}; "
            "ask for fewer `rows`, other `plies` or more `randomness`"
        )


def _joined(parts: list[Picked]) -> Picked:
    return Picked(*map(np.concatenate, zip(*parts, strict=True)))
