import signal
from importlib import import_module

import pytest

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit
# that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--require-packages",
        action="store_true",
        help="Fail a test whose optional package is missing, instead of skipping it.",
    )


def pytest_configure(config):
    if config.getoption("--require-packages"):
        pytest.importorskip = lambda name, **_: import_module(name)
