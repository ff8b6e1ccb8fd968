"""Counting the positions that play can reach."""

from collections.abc import Iterator

from cnsolve._game.boards import mirrored
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import boards_after
from cnsolve._game.listing import Level, bytes_to_list, levels_up_to
from cnsolve._solver import Solver
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.limits import MIN_MEMORY, whole_number
from cnsolve._support.progress import Progress, unreported

_OUTCOMES = {"first_wins": 1, "draws": 0, "first_loses": -1}
_SMALLEST_BATCH = 256


def count_positions(
    geometry: Geometry,
    plies: int | None,
    memory: int,
    solver: Solver | None,
    progress: Progress | None,
) -> Iterator[dict[str, int]]:
    """The counts at each ply, mirror images separately. With a solver, also by outcome."""
    levels = levels_up_to(geometry, _last_ply(geometry, plies), memory)
    return (_count_level(geometry, level, solver, progress or unreported) for level in levels)


def memory_left_for_table(geometry: Geometry, plies: int | None, memory: int) -> int:
    """What remains of `memory` for a solver, while the positions are in it too."""
    last_ply = _last_ply(geometry, plies)
    listing = max((bytes_to_list(geometry, ply) for ply in range(1, last_ply + 1)), default=0)
    return max(MIN_MEMORY, memory - listing)


def _last_ply(geometry: Geometry, plies: int | None) -> int:
    asked = geometry.cells if plies is None else whole_number("`plies`", plies, 0)
    return min(asked, geometry.cells)


def _count_level(
    geometry: Geometry, level: Level, solver: Solver | None, progress: Progress
) -> dict[str, int]:
    ply, done = level.finished.shape[1], 0
    counts = {"ply": ply, "total": 0, "terminal": 0} | dict.fromkeys(_OUTCOMES if solver else (), 0)
    for lines in level:
        for batch in BatchSizer(_SMALLEST_BATCH).batches(0, len(lines)):
            boards = boards_after(geometry, lines[batch])
            images = 1 + (boards != mirrored(geometry, boards)).any(axis=1)
            counts["total"] += int(images.sum())
            counts["terminal"] += int(images.sum()) if lines is level.finished else 0
            if solver:
                for_first = solver.score_boards(boards, weak=True) * (-1 if ply % 2 else 1)
                for name, outcome in _OUTCOMES.items():
                    counts[name] += int(images[for_first == outcome].sum())
            done += len(boards)
            progress(done, sum(map(len, level)))
    return counts
