"""Where a job's result goes, and the one rule for what it may replace there."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cnsolve._support.errors import CnsolveError, DatasetError
from cnsolve._support.files import move_into_place, refuse_to_replace_inputs
from cnsolve.data._storage.provenance import Provenance, differences
from cnsolve.data._storage.work import ANSWERS, WORK_FOLDER, Work, runs_in

Written = dict[Path, Path]
"""For each file of an output, the scratch file that holds it, in the order to publish them."""

_REPLACE = "use `overwrite=True` to replace it"


class Output(ABC):
    """Without `overwrite`, nothing of value is replaced. An input never is."""

    error: type[CnsolveError] = DatasetError

    def __init__(self, path: Path, overwrite: bool, inputs: Sequence[object]) -> None:
        self.path, self._overwrite, self._inputs = path, overwrite, inputs
        self._found: Provenance | None = None
        self._runs: list[Provenance] = []

    @property
    def work_folder(self) -> Path:
        return self.path.with_name(f".{self.path.name}{WORK_FOLDER}")

    def earlier_runs(self) -> list[Provenance]:
        """Those that a job might take up: the unfinished ones, and then the complete one."""
        runs = runs_in(self.work_folder)
        with suppress(CnsolveError):  # `claim` will name the fault.
            runs += filter(None, [None if self._overwrite else self._record()])
        return runs

    def claim(self, work: Work) -> bool:
        """Whether the work is still to be done. It refuses work that would destroy something."""
        if not self._overwrite:
            self._found = self._record_or_refusal()
            try:
                if self._is_complete(work.record):
                    return False
            except CnsolveError as error:
                if not work.names():  # Otherwise, the run that began this work was allowed to.
                    raise self.error(f"{error}; {_REPLACE}") from None
        self._runs = [work.record, *runs_in(self.work_folder)]
        refuse_to_replace_inputs(self._files(), self._inputs)
        return True

    def publish(self, written: Written) -> None:
        """Until now, an earlier output has stayed as it was."""
        old_files = self._files()
        if not self._overwrite and self._record_or_refusal() not in (None, self._found):
            raise self.error(f"{self.path} appeared during this run; {_REPLACE}")
        for path in old_files:
            if path != self.path:  # A lone file is replaced in one step.
                path.unlink(missing_ok=True)
                with suppress(OSError):  # Only if it is empty.
                    path.parent.rmdir()
        for path, scratch in written.items():
            path.parent.mkdir(exist_ok=True)
            move_into_place(scratch, path)

    def _is_complete(self, wanted: Provenance) -> bool:
        if self._found:
            if changes := differences(self._found, wanted):
                raise self.error(f"{self.path} was made with {changes}")
            self._check()
            return True
        for begun in runs_in(self.work_folder, ANSWERS):
            if begun != wanted:
                raise self.error(f"{self.path} was begun with {differences(begun, wanted)}")
        return False

    def _record_or_refusal(self) -> Provenance | None:
        try:
            return self._record()
        except CnsolveError as error:
            raise self.error(f"{error}; {_REPLACE}") from None

    @abstractmethod
    def _record(self) -> Provenance | None:
        """How the output that is there was made. It raises an error if cnsolve cannot tell."""

    @abstractmethod
    def _check(self) -> None:
        """Raises an error if that output is damaged."""

    def _files(self) -> list[Path]:
        """What publishing replaces. It raises an error if one of them is someone else's."""
        return [self.path]
