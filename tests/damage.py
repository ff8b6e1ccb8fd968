"""Seeded faults for the files that cnsolve stores, and kills for the processes that write them."""

import multiprocessing
import os
import signal
import sys
import threading

from cnsolve import CnsolveError

_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir"}


def inflict(path, others, rng):
    """Damages, truncates, removes or swaps a file, and says how. `others` are of its kind."""
    content = bytearray(path.read_bytes())
    # Half of the faults are near an end, where the headers and footers are.
    near = min(len(content), rng.choice([16, 200, 3000]))
    at = rng.choice(
        [*[rng.randrange(len(content))] * 2, rng.randrange(near), -1 - rng.randrange(near)]
    )
    at %= len(content)
    fault = rng.choice(
        ["flip"] * 4 + ["scribble", "zero", "truncate", "extend", "remove", "copy", "swap"]
    )
    if fault == "remove":
        path.unlink()
        return f"remove {path}"
    if fault in ("copy", "swap"):
        at = rng.choice([each for each in others if each != path])
        theirs = at.read_bytes()
        if fault == "swap" and at.parent == path.parent:
            at.write_bytes(content)
        content = theirs
    elif fault == "flip":
        content[at] ^= 1 << rng.randrange(8)
    elif fault == "truncate":
        del content[at:]
    elif fault == "extend":
        content += rng.randbytes(rng.randint(1, 99))
    else:
        size = len(content[at : at + rng.choice([2, 8, 512])])
        content[at : at + size] = bytes(size) if fault == "zero" else rng.randbytes(size)
    path.write_bytes(content)
    return f"{fault} {path} at {at}"


def result_or_refusal(command, *arguments):
    """What a command returns, or None if it ends in what the command line prints as one line."""
    try:
        return command(*arguments)
    except CnsolveError as error:
        message = str(error)
    assert message
    assert "\n" not in message
    return None


def killed(command, folder, seconds=None, operations=None):
    """Runs a command in a fork, and returns whether kill -9 came before its end.

    That comes after some seconds, or after some operations on the files in a folder.
    """

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def count(event, arguments):
        nonlocal operations
        if event in _FILE_EVENTS and str(arguments[0]).startswith(str(folder)):
            operations -= 1
            if operations < 0:
                die()

    def run():
        if seconds is None:
            sys.addaudithook(count)
        else:
            timer = threading.Timer(seconds, die)
            timer.daemon = True
            timer.start()
        command()

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0
