"""A progress bar for each stage of work on a dataset."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from cnsolve._support.progress import Progress, StageProgress
from cnsolve.cli._output.messages import progress_bar


@contextmanager
def stage_bars() -> Iterator[StageProgress]:
    current: str | None = None
    bar: Progress | None = None
    with ExitStack() as stack:

        def report(stage: str, done: int, total: int) -> None:
            nonlocal current, bar
            if stage != current:
                stack.close()
                current, bar = stage, stack.enter_context(progress_bar(f"rows, {stage}"))
            if bar:
                bar(done, max(done, total))

        yield report
