"""Solving a board once, though a list has it many times, as games have their openings."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from cnsolve._game.keys import Keys, PositionSet, keys_of
from cnsolve.data._jobs.job import Job
from cnsolve.data._jobs.positions import Positions
from cnsolve.data._storage.schema import sortable, to_numpy
from cnsolve.data._storage.work import Part


def labelled_once(job: Job, positions: Positions) -> Iterator[pa.Table]:
    """Solves each board's first row. It holds all the keys, but only the answers that repeat."""

    def keys_in(table: pa.Table) -> Keys:
        # A budget may prove more of a board than of its mirror image, so the two stay apart.
        return keys_of(job.labels.geometry, to_numpy(table["board"]), mirror_invariant=False)

    seen, are_first, repeats = PositionSet(job.labels.geometry), [], []
    for table, _ in positions.parts():
        keys = keys_in(table)
        are_first.append(seen.add_keys(keys))
        repeats.append(np.unique(sortable(keys[~are_first[-1]])))
    repeated, firsts = np.unique(np.concatenate(repeats)), job.positions("firsts")
    tables = (part.table.select(["moves", "board"]) for part in positions.parts())
    firsts.fill(Part(table, {}) for table in map(pa.Table.filter, tables, are_first))
    job.solve(firsts)

    kept_keys, kept_answers = [], []
    for table, answers in firsts.answered():
        keys = keys_in(table)
        recurs = np.isin(sortable(keys), repeated)
        kept_keys.append(sortable(keys[recurs]))
        kept_answers.append(answers.filter(recurs))
    known = pa.concat_tables(kept_answers).take(np.argsort(np.concatenate(kept_keys)))

    for part, (_, new), is_first in zip(
        positions.parts(), firsts.answered(), are_first, strict=True
    ):
        again = known.take(np.searchsorted(repeated, sortable(keys_in(part.table)[~is_first])))
        rows = np.concatenate([np.flatnonzero(is_first), np.flatnonzero(~is_first)])
        yield job.labels.added(part.table, pa.concat_tables([new, again]).take(np.argsort(rows)))
