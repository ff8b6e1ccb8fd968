"""Notices, errors and progress, all on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from cnsolve._support.progress import Progress


def printable(text: str) -> str:
    """Users' text with its control characters escaped, so that it cannot steer a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def tell(message: str) -> None:
    """Prints a notice or an error as one line."""
    print(f"cnsolve: {printable(message)}", file=sys.stderr, flush=True)


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress | None]:
    """A callback that draws a bar with the rate and the time left; None off a terminal."""
    if not sys.stderr.isatty():
        yield None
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
