"""What Windows does differently, acted out on Linux."""

import os
import sys

import pytest

from cnsolve.cli._process import _Stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs eventfd")
def test_an_invalid_argument_on_stdout_means_a_closed_pipe_only_on_windows(monkeypatch):
    with _Stdout(os.eventfd(0), "w") as stdout:  # A short write to it gives EINVAL.
        with pytest.raises(OSError, match="Invalid argument: 'stdout'"):
            stdout.write(b"4")
        with monkeypatch.context() as patch, pytest.raises(BrokenPipeError):
            patch.setattr(sys, "platform", "win32")
            stdout.write(b"4")
