"""Optional dependencies."""

from importlib.util import find_spec

from cnsolve._support.errors import OptionError


def require(extra: str, *modules: str) -> None:
    """Raises an error that names the install command, unless an extra's modules are installed."""
    for module in modules:
        if find_spec(module) is None:
            raise OptionError(
                f'this needs {module}: run pip install ".[{extra}]" in the cnsolve folder'
            )
