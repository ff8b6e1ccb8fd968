"""The entry point: runs a command and turns however it ends into a message and an exit status."""

import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from cnsolve._errors import CnsolveError, OptionError
from cnsolve._progress import notices
from cnsolve.cli._app import app
from cnsolve.cli._terminal import tell

FAILED = 1
WRONG_USAGE = 2
INTERRUPTED = 130


class _NoticePrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def main() -> NoReturn:
    # Nothing here multiplies matrices, and OpenBLAS's threads reserve much address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    notices.addHandler(_NoticePrinter())
    notices.setLevel(logging.INFO)
    notices.propagate = False

    status = _run()
    with suppress(OSError):
        sys.stdout.flush()
    if status == 0:
        sys.exit(0)
    os._exit(status)  # An orderly exit could wait for, or crash, a thread that is compiling.


def _run() -> int:
    try:
        try:
            app(prog_name="cnsolve")
        finally:
            sys.stdout.flush()
    except SystemExit as stopped:
        if isinstance(stopped.__context__, BrokenPipeError):
            os._exit(0)
        return int(stopped.code or 0)
    except BrokenPipeError:
        os._exit(0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except CnsolveError as error:
        tell(str(error))
        return WRONG_USAGE if isinstance(error, OptionError) else FAILED
    except OSError as error:
        tell(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
        return FAILED
    except MemoryError:
        tell("out of memory; try a smaller --memory")
        return FAILED
    return 0
