"""The cores and memory that this process may use.

A container, a Slurm job or a systemd unit sets its limits on a control group, and proclimits finds
the tightest among the groups that hold this process.
"""

import math
import os
import re
import sys

import psutil

from cnsolve._support.errors import OptionError
from cnsolve._support.limits import MAX_THREADS, MIN_MEMORY, whole_number

if sys.platform == "linux":
    import proclimits

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_LARGEST_DEFAULT_MEMORY = 2 << 30
_ROOM_TO_COMPILE = 256 << 20
"""Under `ulimit -v`, the compiler aborts the process if a table has taken its room."""


def thread_count(threads: int | None) -> int:
    """The number of threads asked for, checked; by default the cores that this process may use."""
    if threads is not None:
        return whole_number("`threads`", threads, 1, MAX_THREADS)
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = min(len(os.sched_getaffinity(0)), math.ceil(proclimits.get_cpu_limit() or cores))
    return min(cores, MAX_THREADS)


def memory_budget(memory: int | str | None) -> int:
    """The bytes asked for (a number, or text such as `512MB`), checked against what there is."""
    usable = max(MIN_MEMORY, usable_memory(_ROOM_TO_COMPILE))
    if memory is None:
        return max(MIN_MEMORY, min(usable // 4, _LARGEST_DEFAULT_MEMORY))
    size = _parse_size(memory) if isinstance(memory, str) else whole_number("`memory`", memory, 0)
    if size < MIN_MEMORY:
        raise OptionError(f"`memory` must be at least {format_size(MIN_MEMORY)}, not {memory}")
    if size > usable:
        raise OptionError(
            f"`memory` of {format_size(size)} is more than the {format_size(usable)} "
            "that this process may use"
        )
    return size


def usable_memory(spare_address_space: int = 0) -> int:
    """The most bytes that this process can hope to allocate."""
    limits = [psutil.virtual_memory().total]
    if sys.platform == "linux":
        # Unlike get_memory_budget, this answers in sandboxes that state a limit but no statistics.
        if (group_limit := proclimits.describe().raw_memory_limit) is not None:
            limits.append(group_limit)
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            limits.append(max(0, address_space - process.memory_info().vms - spare_address_space))
    return int(min(limits))


def format_size(size: float) -> str:
    """A number of bytes as `memory_budget` reads it, such as `1.5GB`."""
    prefix = max(
        (prefix for prefix in _UNITS if _UNITS[prefix] <= max(size, 1)), key=_UNITS.__getitem__
    )
    return f"{size / _UNITS[prefix]:.4g}{prefix.upper()}B"


def _parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)(?:i?b)?", text.strip().lower())
    if not match:
        raise OptionError(f"`memory` must be a size such as 512MB or 4GB, not {text!r}")
    return int(float(match[1]) * _UNITS[match[2]])
