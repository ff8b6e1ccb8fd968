"""How work with several stages reports on itself."""

from collections.abc import Callable

StageProgress = Callable[[str, int, int], None]
"""Called now and then with the name of the stage, its rows done and their total."""


def unreported(stage: str, done: int, total: int) -> None:
    """The progress callback for when none is given."""
