"""Turning a recipe into rows without labels, in one round or several."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from cnsolve._game.keys import PositionSet, key_words
from cnsolve._game.lines import Lines, blank_lines, boards_after
from cnsolve._game.random_numbers import stream_of
from cnsolve._game.rules import Boards
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.limits import MAX_LISTED_POSITIONS, MAX_ROWS
from cnsolve._support.progress import StageProgress, notices
from cnsolve._support.resources import format_size, usable_memory
from cnsolve.data._labelling.labeller import Resources
from cnsolve.data._sampling.agent_games import AgentPlayers
from cnsolve.data._sampling.all_positions import AllPositions
from cnsolve.data._sampling.games import Players, RandomPlayers
from cnsolve.data._sampling.picking import Counts
from cnsolve.data._sampling.recipe import ALL, Recipe
from cnsolve.data._sampling.sampler import Sampler
from cnsolve.data._storage.move_strings import move_strings
from cnsolve.data._storage.schema import to_arrow

_SPARE_LIST_WORDS = 1 << 21
"""How long a list is worth making just to top up plies where play ran dry."""
_TABLE_ROWS = 1 << 14


class Sampling:
    def __init__(self, recipe: Recipe, resources: Resources, progress: StageProgress) -> None:
        self._recipe = recipe
        self._geometry = recipe.geometry
        self._resources = resources
        self._progress = progress
        self._check_memory(self._expected(recipe.rows or 0))

    def first_round(self) -> Iterator[pa.Table]:
        """All the rows of the recipe, or an error that says how many there are."""
        rows, (lowest, highest) = self._recipe.rows, self._recipe.plies
        most = np.zeros(self._geometry.cells, np.int64)
        most[lowest : highest + 1] = rows or MAX_ROWS
        sampler = self._sampler(0, rows or 0, [])
        yield from self._tables(sampler, rows or MAX_ROWS, most)

        found = int(sampler.counts.sum())
        if found < (rows or 1):
            raise DatasetError(self._shortfall(found, proven=not sampler.gave_up))
        if sampler.gave_up:
            plies = ", ".join(map(str, sorted(sampler.gave_up)))
            notices.info("play ran out of new positions at ply %s; the others make up", plies)

    def later_round(
        self, number: int, more: Counts, earlier: Iterable[Boards]
    ) -> Iterator[pa.Table]:
        """Up to `more[ply]` further rows of each ply."""
        rows = int(more.sum())
        yield from self._tables(self._sampler(number, rows, earlier), rows, more)

    def _sampler(self, round_number: int, rows: int, earlier: Iterable[Boards]) -> Sampler:
        geometry, recipe = self._geometry, self._recipe
        seen = PositionSet(geometry, self._expected(rows))
        for boards in (each for dataset in self._recipe.excluded for each in dataset._boards()):
            seen.add(boards)
        for boards in earlier:
            seen.add(boards)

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
        return Sampler(recipe, self._players(seed), listing, seen, seed)

    def _players(self, seed: str) -> Players | None:
        recipe = self._recipe
        if recipe.randomness is None:
            return None
        if not recipe.uses_agent:
            return RandomPlayers(self._geometry, recipe.randomness)
        solver, agent_seed = self._resources.solver(self._geometry), stream_of(seed, "agent") >> 1
        return AgentPlayers(recipe.sampler, recipe.randomness, solver, int(agent_seed))

    def _tables(self, sampler: Sampler, rows: int, most: Counts) -> Iterator[pa.Table]:
        waiting, drawn, written = [blank_lines(0, self._geometry.cells)], 0, 0
        for lines in sampler.draw(rows, most):
            waiting.append(lines)
            drawn += len(lines)
            self._progress("sampling", drawn, rows if self._recipe.rows else 0)
            if drawn - written >= _TABLE_ROWS:
                yield self._table(np.concatenate(waiting))
                waiting, written = waiting[:1], drawn
        yield self._table(np.concatenate(waiting))

    def _table(self, lines: Lines) -> pa.Table:
        boards = boards_after(self._geometry, lines)
        return pa.table({"moves": move_strings(self._geometry, lines), "board": to_arrow(boards)})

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
        needed, usable = PositionSet.bytes_for(self._geometry, positions), usable_memory()
        if needed > usable:
            raise OptionError(
                f"keeping {positions:,} positions distinct takes {format_size(needed)}, "
                f"more than the {format_size(usable)} that this process may use"
            )

    def _shortfall(self, found: int, proven: bool) -> str:
        recipe = self._recipe
        plies = "plies {}:{}".format(*recipe.plies)
        positions = f"{found:,} distinct unfinished positions"
        if recipe.excluded or recipe.no_win_in_one or (recipe.openings[:, 0] >= 0).any():
            positions += " with these options"
        if proven:
            return f"only {positions} exist at {plies} of {self._geometry}; ask for fewer `rows`"
        return (
            f"play found only {positions} at {plies} of {self._geometry}; "
            "ask for fewer `rows`, other `plies` or more `randomness`"
        )
