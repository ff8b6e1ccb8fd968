"""Turning a recipe into saved rows without labels, a round at a time."""

from collections.abc import Iterator, Sequence
from time import monotonic

import numpy as np
import pyarrow as pa

from cnsolve._game.lines import blank_lines
from cnsolve._game.random_numbers import stream_of
from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_ROWS
from cnsolve._support.progress import StageProgress, notices
from cnsolve.data._jobs.job import Job
from cnsolve.data._jobs.positions import BOOKMARK, Positions
from cnsolve.data._sampling.agent_players import AgentPlayers
from cnsolve.data._sampling.picking import Counts, Picked, Picker
from cnsolve.data._sampling.players import RandomPlayers
from cnsolve.data._sampling.recipe import ALL, Recipe
from cnsolve.data._sampling.sampler import Players, Sampler
from cnsolve.data._storage.move_strings import position_table
from cnsolve.data._storage.schema import GAME
from cnsolve.data._storage.work import Part

_PART_CELLS = 1 << 21
_PART_SECONDS = 4
"""Rows are saved in parts of this size, or sooner, so that an interruption costs little."""


def sample(
    recipe: Recipe, job: Job, earlier: Sequence[Positions] = (), more: Counts | None = None
) -> Positions:
    """All the rows of the recipe or, after `earlier` rounds, up to `more[ply]` of each ply."""
    positions, seed = job.positions(f"round{len(earlier)}"), job.work.record["seed"]
    rows = (recipe.rows or 0) if more is None else int(more.sum())
    if more is None:
        more = np.zeros(recipe.geometry.cells, np.int64)
        more[recipe.plies[0] : recipe.plies[1] + 1] = rows or MAX_ROWS

    def unsaved_parts() -> Iterator[Part]:
        picker, stream = Picker(recipe, rows), f"{seed}/{len(earlier)}"
        for part in (part for each in earlier for part in each.parts()):
            picker.add(part.table)
        sampler = Sampler(recipe, _players(recipe, stream, job), picker, stream, rows, more)
        for part in positions.parts():
            picker.add(part.table)
            sampler.resume(part.note[BOOKMARK])
        yield from _parts(recipe, sampler, rows, job.progress)
        if not earlier:
            _check_yield(recipe, sampler)

    positions.fill(unsaved_parts())
    return positions


def _players(recipe: Recipe, seed: str, job: Job) -> Players | None:
    if recipe.randomness is None:
        return None
    if not recipe.agent:
        return RandomPlayers(recipe.geometry, recipe.randomness)
    solver, agent_seed = job.resources.solver(recipe.geometry), stream_of(seed, "agent") >> 1
    return AgentPlayers(recipe.agent, recipe.randomness, solver, int(agent_seed))


def _parts(recipe: Recipe, sampler: Sampler, rows: int, progress: StageProgress) -> Iterator[Part]:
    waiting = [Picked(blank_lines(0, recipe.geometry.cells), np.zeros(0, np.int64))]
    first, began = sampler.drawn, monotonic()
    for picked in sampler.draw(rows or MAX_ROWS):
        waiting.append(picked)
        drawn = sampler.drawn
        is_full = (drawn - first) * recipe.geometry.cells >= _PART_CELLS
        if is_full or (drawn > first and monotonic() - began >= _PART_SECONDS):
            yield Part(_table(recipe, waiting), {BOOKMARK: sampler.bookmark()})
            waiting, first, began = waiting[:1], drawn, monotonic()
        progress("sampling", drawn, rows)
    yield Part(_table(recipe, waiting), {})


def _table(recipe: Recipe, picked: list[Picked]) -> pa.Table:
    lines, games = map(np.concatenate, zip(*picked, strict=True))
    table = position_table(recipe.geometry, lines)
    return table if recipe.sampler == ALL else table.append_column(GAME, pa.array(games))


def _check_yield(recipe: Recipe, sampler: Sampler) -> None:
    if sampler.drawn < (recipe.rows or 1):
        found = f"only {sampler.drawn:,} distinct unfinished positions that fit the options"
        where = "at plies {}:{} of {}; ask for fewer `rows`".format(*recipe.plies, recipe.geometry)
        if sampler.gave_up or recipe.splits_by_game:
            raise DatasetError(f"play found {found} {where}, other `plies` or more `randomness`")
        raise DatasetError(f"{found} exist {where}")
    if sampler.gave_up:
        plies = ", ".join(map(str, sampler.gave_up))
        notices.info("play ran out of new positions at ply %s; the others make up", plies)
