"""Adding labels to the user's own positions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from cnsolve._game.geometry import Geometry
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading, Symbols
from cnsolve._support.errors import DatasetError, OptionError, PositionError
from cnsolve._support.progress import StageProgress, unreported
from cnsolve.data._dataset import Dataset, PathLike
from cnsolve.data._jobs.job import Job, open_job
from cnsolve.data._jobs.repeats import labelled_once
from cnsolve.data._jobs.workers import SolvingResources
from cnsolve.data._labels.choosing import labels_for, reserved_columns
from cnsolve.data._labels.every_ply import positions_of, verdicts_of
from cnsolve.data._reading.arrow_rows import ArrowRows
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader
from cnsolve.data._reading.set_aside import bad_row_line, set_aside
from cnsolve.data._reading.table import kept_apart
from cnsolve.data._storage.dataset_files import fingerprint
from cnsolve.data._storage.dataset_output import FileOutput, names_one_file
from cnsolve.data._storage.provenance import new_provenance
from cnsolve.data._storage.schema import GAME, PLAYED, VERDICT, rows_of, to_arrow
from cnsolve.data._storage.work import Part

_BAD = "bad"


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
    to_move: str | None = None,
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
        labels = labels_for(opened.geometry(geometry), weak, depth, heuristic, nodes, book)
        reading = Reading.of(labels.geometry, zero_based, cells, symbols, relative, to_move)
        reader = PositionReader.open(opened, reading, column)
        options = {
            "input": fingerprint(opened.files),
            "column": reader.columns.names[0],
            "zero_based": bool(zero_based),
            "skip_invalid": bool(skip_invalid),
            "every_ply": bool(every_ply),
            "cells": reading.order,
            "symbols": reading.symbols,
            "relative": reading.relative,
            "to_move": to_move,
            **labels.options,
        }
        record = new_provenance("label", labels.geometry, labels.name, options)
        output = FileOutput(path, overwrite, [book])
        resources = SolvingResources(threads, memory, book, scheduler)
        with open_job(output, record, labels, resources, progress or unreported) as job:
            if job:
                positions = job.positions("input")
                positions.fill(_read(reader, skip_invalid, every_ply, job))
                if labels.starts_afresh:
                    tables = labelled_once(job, positions)
                else:
                    job.solve(positions)
                    tables = positions.labelled()
                if every_ply:
                    tables = (
                        t.append_column(VERDICT, verdicts_of(type(labels), t)) for t in tables
                    )
                written = output.write(tables, job.work)
                parts = positions.parts() if skip_invalid else ()
                set_aside((line for part in parts for line in part.note[_BAD]), path, opened.files)
                job.finish(written)
    return Dataset(path)


def _read(reader: PositionReader, skip_invalid: bool, every_ply: bool, job: Job) -> Iterator[Part]:
    """The user's columns, then `moves` and `board`.

    It reads on after a bad row, to count them, and since a later move 0 would be the cause. Bad
    rows wait in the parts' notes, so that their file is replaced along with the output.
    """
    ours = {"moves", *reserved_columns(type(job.labels))}
    ours |= {GAME, PLAYED, VERDICT} if every_ply else set()
    source, arrow_rows = reader.table, ArrowRows(reader.table)
    first_fault, total, bad = "", 0, 0
    for chunk, rows in reader:
        if every_ply:
            _refuse_bare_boards(rows)
        first_fault = first_fault or next(map(rows.message, rows.faults), "")
        first_row, total, bad = total, total + len(rows.boards), bad + len(rows.faults)
        if first_fault and not skip_invalid:
            continue
        table = arrow_rows.of(chunk)
        if not source.has_header and table.num_columns == 1:
            table = table.rename_columns(["input"])
        table = table.rename_columns(kept_apart(table.column_names, ours))
        table = table.append_column("moves", pa.array(rows.moves, pa.string()))
        table = table.append_column("board", to_arrow(rows.boards))
        kept = np.delete(np.arange(len(table)), list(rows.faults))
        good = rows_of(table, kept) if rows.faults else table
        lines = [bad_row_line(source.unit, chunk, at, str(why)) for at, why in rows.faults.items()]
        for each in positions_of(rows.geometry, good, first_row + kept) if every_ply else [good]:
            yield Part(each, {_BAD: lines})
            lines = []
        job.progress("reading", total - bad, 0)
    if bad > total / 2:
        raise DatasetError(first_fault + f" ({bad:,} of {total:,} rows are bad)" * (bad > 1))
    if bad and not skip_invalid:
        others = f" ({bad - 1:,} more bad rows follow)" if bad > 1 else ""
        raise DatasetError(f"{first_fault}{others}; `skip_invalid=True` sets bad rows aside")
    if not total:
        raise DatasetError(f"{source.name} has no rows")


def _refuse_bare_boards(rows: Rows) -> None:
    fault = PositionError("`every_ply` needs the moves of a game, and this is only a board")
    bare = {row: fault for row, moves in enumerate(rows.moves) if moves is None}
    rows.faults = dict(sorted((bare | rows.faults).items()))
