"""Adding labels to the user's own positions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading, Symbols
from cnsolve._support.errors import DatasetError, OptionError, PositionError
from cnsolve._support.progress import StageProgress, unreported
from cnsolve._support.resources import thread_count
from cnsolve.data._dataset import Dataset, PathLike, fingerprint, settled_geometry
from cnsolve.data._labelling.every_ply import positions_of, verdicts_of
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.stage import Labels, runner_for
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader
from cnsolve.data._reading.set_aside import BadRowsFile
from cnsolve.data._reading.table import Chunk
from cnsolve.data._storage.output import FileOutput, names_one_file
from cnsolve.data._storage.provenance import file_provenance, new_provenance
from cnsolve.data._storage.schema import GAME, PLAYED, VERDICT, column_types, to_arrow
from cnsolve.data._storage.workspace import Workspace

_INPUT = "input"


def label(
    source: PathLike,
    out: PathLike,
    *,
    geometry: Geometry | None = None,
    column: str | None = None,
    zero_based: bool = False,
    cells: str | None = None,
    symbols: Symbols | None = None,
    relative: bool = False,
    skip_invalid: bool = False,
    every_ply: bool = False,
    weak: bool = False,
    depth: int | None = None,
    heuristic: str | None = None,
    nodes: int | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | PathLike = True,
    scheduler: str | None = None,
    progress: StageProgress | None = None,
) -> Dataset:
    """Writes the rows of a text, CSV, JSON, Parquet or numpy file with label columns added.

    The geometry is 7x6 unless it is given or the file names its own. The same call resumes an
    unfinished run. The arguments are the options of `cnsolve label`.
    """
    path = Path(out)
    if not names_one_file(path):
        raise OptionError(f"the output's name must end in .parquet, unlike {path}")
    with source_at(source) as opened:
        if path.exists() and any(path.samefile(file) for file in opened.files):
            raise OptionError(f"{path} is the input; write the labels to another file")
        if opened.is_parquet:
            geometry = settled_geometry(
                Path(opened.name), file_provenance(opened.files[0]), geometry
            )
        labeller = Labeller(geometry or STANDARD, weak, depth, heuristic, nodes, book)
        reading = Reading.of(labeller.geometry, zero_based, cells, symbols, relative)
        reader = PositionReader.open(opened, reading, column)
        if_set = {
            "every_ply": bool(every_ply),
            "cells": reading.order,
            "symbols": reading.symbols,
            "relative": reading.relative,
        }
        options = {
            "input": fingerprint(opened.files),
            "column": reader.columns.names[0],
            "zero_based": bool(zero_based),
            "skip_invalid": bool(skip_invalid),
            **{name: value for name, value in if_set.items() if value},
            **labeller.options,
        }
        run = _Run(
            reader,
            labeller,
            Resources(threads, memory, book, scheduler),
            BadRowsFile(path, opened.files),
            bool(skip_invalid),
            bool(every_ply),
            progress or unreported,
        )
        provenance = new_provenance("label", labeller.geometry, labeller.kind, None, options)
        FileOutput(path, provenance, thread_count(threads)).build(run.final_rows, overwrite)
    return Dataset(path)


@dataclass(frozen=True)
class _Run:
    reader: PositionReader
    labeller: Labeller
    resources: Resources
    bad_rows: BadRowsFile
    skip_invalid: bool
    every_ply: bool
    progress: StageProgress

    def final_rows(self, work: Workspace) -> Iterator[pa.Table]:
        """The whole input is checked before any of it is solved."""
        with runner_for(self.labeller, self.resources) as runner:
            work.stage(_INPUT, self._valid_rows())
            labels = Labels(work, _INPUT, self.labeller)
            labels.complete(runner, self.progress)
        for table in labels.tables():
            if self.every_ply:
                table = table.append_column(VERDICT, verdicts_of(self.labeller.kind, table))
            yield table

    def _valid_rows(self) -> Iterator[pa.Table]:
        """Reads on after a bad row, to count them, and since a later move 0 would be the cause."""
        source, first_fault, good, bad = self.reader.table, "", 0, 0
        with self.bad_rows.replaced() as add_bad_row:
            for chunk, rows in self.reader:
                first_row = good + bad
                if self.every_ply:
                    _refuse_bare_boards(rows)
                first_fault = first_fault or next(map(rows.message, rows.faults), "")
                good, bad = good + len(rows.boards) - len(rows.faults), bad + len(rows.faults)
                if first_fault and not self.skip_invalid:
                    continue
                for row, fault in rows.faults.items():
                    add_bad_row(source.unit, chunk, row, str(fault))
                table = self._with_positions(chunk, rows)
                # Slices, since Arrow cannot filter every type of column.
                for after, before in pairwise([-1, *rows.faults, len(table)]):
                    if after + 1 < before:
                        part = table.slice(after + 1, before - after - 1)
                        yield from self._to_label(part, first_row + after + 1)
                self.progress("reading", good, 0)
            if bad > good:
                raise DatasetError(
                    first_fault + f" ({bad:,} of {bad + good:,} rows are bad)" * (bad > 1)
                )
            if bad and not self.skip_invalid:
                others = f" ({bad - 1:,} more bad rows follow)" if bad > 1 else ""
                raise DatasetError(
                    f"{first_fault}{others}; `skip_invalid=True` sets bad rows aside"
                )
            if not good:
                raise DatasetError(f"{source.name} has no rows")

    def _to_label(self, table: pa.Table, first_row: int) -> Iterable[pa.Table]:
        return positions_of(self.labeller.geometry, table, first_row) if self.every_ply else [table]

    def _with_positions(self, chunk: Chunk, rows: Rows) -> pa.Table:
        """Their columns, renamed where they would pass for ours, then `moves` and `board`."""
        table = chunk.rows
        if not self.reader.table.has_header and table.num_columns == 1:
            table = table.rename_columns([_INPUT])
        # Some readers ignore the case of names.
        ours = {"moves", *column_types(self.labeller.kind)}
        ours |= {GAME, PLAYED, VERDICT} if self.every_ply else set()
        taken, names = ours | {name.lower() for name in table.column_names}, []
        for name in table.column_names:
            if name.lower() in ours:
                while name.lower() in taken:
                    name = f"input_{name}"
                taken.add(name.lower())
            names.append(name)
        table = table.rename_columns(names)
        table = table.append_column("moves", pa.array(rows.moves, pa.string()))
        return table.append_column("board", to_arrow(rows.boards))


def _refuse_bare_boards(rows: Rows) -> None:
    fault = PositionError("`every_ply` needs the moves of a game, and this is only a board")
    bare = {row: fault for row, moves in enumerate(rows.moves) if moves is None}
    rows.faults = dict(sorted((bare | rows.faults).items()))
