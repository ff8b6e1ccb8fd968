"""How long work reports on itself. Notices, such as a first compile, go to the `cnsolve` logger."""

import logging
from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called now and then with the units of work done and their total."""

notices = logging.getLogger("cnsolve")
