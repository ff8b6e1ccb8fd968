"""How long work reports on itself: through a callback, and through the `cnsolve` logger."""

import logging
from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called now and then with the units of work done and their total."""

StageProgress = Callable[[str, int, int], None]
"""The same for work in several stages. The name of the stage comes first."""

notices = logging.getLogger("cnsolve")


def unreported(*_: object) -> None:
    """The progress callback for when none is given."""
