"""The errors that cnsolve raises for bad input. Each message is one line, fit to show a user."""


class CnsolveError(ValueError):
    """The base of every error that cnsolve raises for bad input."""


class OptionError(CnsolveError):
    """An option or argument is unknown, contradicts another or is past a limit."""


class PositionError(CnsolveError):
    """A position cannot be read, or breaks the rules."""


class ZeroMoveError(PositionError):
    """A move 0 in 1-based input: a sign that all of the input is 0-based."""


class BookError(CnsolveError):
    """An opening book is damaged, or is for another geometry."""


class DatasetError(CnsolveError):
    """A dataset or a file of positions cannot be read or written as asked."""
