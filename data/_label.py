"""Adding labels to the user's own positions."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.files import written_whole
from cnsolve._support.progress import StageProgress, notices, unreported
from cnsolve._support.resources import thread_count
from cnsolve.data._dataset import Dataset, PathLike, fingerprint, settled_geometry
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.stage import Labels, runner_for
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader, Positions
from cnsolve.data._reading.table import python_values
from cnsolve.data._storage.output import FileOutput, names_one_file
from cnsolve.data._storage.provenance import file_provenance, new_provenance
from cnsolve.data._storage.schema import COLUMN_TYPES, to_arrow
from cnsolve.data._storage.workspace import Workspace

_INPUT = "input"
_INVALID = "invalid"
_OUR_NAMES = {"moves", *COLUMN_TYPES}


def label(
    source: PathLike,
    out: PathLike,
    *,
    geometry: Geometry | None = None,
    column: str | None = None,
    zero_based: bool = False,
    skip_invalid: bool = False,
    weak: bool = False,
    depth: int | None = None,
    heuristic: str | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | PathLike = True,
    scheduler: str | None = None,
    progress: StageProgress | None = None,
) -> Dataset:
    """Writes the rows of a text, CSV, JSON Lines or Parquet file with label columns added.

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
        labeller = Labeller(geometry or STANDARD, weak, depth, heuristic)
        reader = PositionReader.open(opened, labeller.geometry, zero_based, column)
        options = {
            "input": fingerprint(opened.files),
            "column": reader.columns.names[0],
            "zero_based": bool(zero_based),
            "skip_invalid": bool(skip_invalid),
            **labeller.options,
        }
        run = _Run(
            reader,
            labeller,
            Resources(threads, memory, book, scheduler),
            path.with_suffix(f".{_INVALID}.jsonl") if skip_invalid else None,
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
    invalid_path: Path | None
    progress: StageProgress

    def final_rows(self, work: Workspace) -> Iterator[pa.Table]:
        """The whole input is checked before any of it is solved."""
        with runner_for(self.labeller, self.resources) as runner:
            work.stage(_INPUT, self._valid_rows())
            labels = Labels(work, _INPUT, self.labeller)
            labels.complete(runner, self.progress)
        yield from labels.tables()

    def _valid_rows(self) -> Iterator[pa.Table]:
        done = 0
        for found in (
            self._setting_aside(self.invalid_path) if self.invalid_path else self._checked()
        ):
            table, bad = self._with_positions(found), list(found.faults)
            # Slices, since Arrow cannot filter every type of column.
            for after, before in pairwise([-1, *bad, len(table)]):
                if after + 1 < before:
                    yield table.slice(after + 1, before - after - 1)
            done += len(table) - len(bad)
            self.progress("reading", done, 0)
        if done == 0:
            raise DatasetError(f"{self.reader.table.name} has no valid row")

    def _checked(self) -> Iterator[Positions]:
        """Reads on after a bad row, since a later move 0 would be the real cause."""
        first, count = None, 0
        for found in self.reader:
            count += len(found.faults)
            first = first or next(self.reader.messages(found), None)
            if not first:
                yield found
        if first:
            others = f" ({count - 1:,} more bad rows follow)" if count > 1 else ""
            raise DatasetError(f"{first}{others}; `skip_invalid=True` sets bad rows aside")

    def _setting_aside(self, path: Path) -> Iterator[Positions]:
        count = 0
        with written_whole(path) as temporary, temporary.open("w", encoding="utf-8") as file:
            for found in self.reader:
                for index, reason in found.faults.items():
                    row = python_values(found.chunk.rows.slice(index, 1))
                    entry = {
                        self.reader.table.unit: found.chunk.places[index],
                        "reason": reason,
                        "values": {name: values[0] for name, values in row.items()},
                    }
                    print(json.dumps(entry, default=str), file=file)
                count += len(found.faults)
                yield found
        if count:
            notices.warning("bad rows set aside in %s: %d", path, count)
        else:
            path.unlink()

    def _with_positions(self, found: Positions) -> pa.Table:
        """Their columns, renamed where they would pass for ours, then `moves` and `board`."""
        table = found.chunk.rows
        if not self.reader.table.has_header and table.num_columns == 1:
            table = table.rename_columns([_INPUT])
        # Some readers ignore the case of names.
        taken, names = _OUR_NAMES | {name.lower() for name in table.column_names}, []
        for name in table.column_names:
            if name.lower() in _OUR_NAMES:
                while name.lower() in taken:
                    name = f"input_{name}"
                taken.add(name.lower())
            names.append(name)
        table = table.rename_columns(names)
        table = table.append_column("moves", pa.array(found.moves, pa.string()))
        return table.append_column("board", to_arrow(found.boards))
