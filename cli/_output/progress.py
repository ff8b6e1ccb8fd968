"""Progress bars, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from cnsolve._support.progress import Progress, StageProgress, unreported


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """A callback that draws a bar with the rate and the time left, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield unreported
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,}/{task.total:,} " + unit),
        progress.TextColumn("{task.fields[rate]:,.0f}/s"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True),
        redirect_stdout=False,
        transient=True,
    ) as bar:

        def report(done: int, total: int) -> None:
            if not bar.tasks:  # Work resumed from an earlier run does not count towards the rate.
                bar.add_task(unit, completed=done, total=total, rate=0)
            task = bar.tasks[0]
            bar.update(task.id, completed=done, total=total, rate=task.speed or 0)

        yield report


@contextmanager
def stage_bars() -> Iterator[StageProgress]:
    """A callback that draws one bar after another, for the stages of work on a dataset."""
    current: str | None = None
    bar: Progress = unreported
    with ExitStack() as stack:

        def report(stage: str, done: int, total: int) -> None:
            nonlocal current, bar
            if stage != current:
                stack.close()
                current, bar = stage, stack.enter_context(progress_bar(f"rows, {stage}"))
            bar(done, max(done, total))

        yield report
