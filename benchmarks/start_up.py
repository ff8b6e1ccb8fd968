"""Times `cnsolve analyse 4453`, first and cached, beside a bare import of numba and typer."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

ANALYSE = [sys.executable, "-m", "cnsolve", "analyse", "4453"]
IMPORT = [sys.executable, "-c", "import numba, typer"]
REPEATS = 9


def measured(command: list[str], cache: str) -> tuple[float, float]:
    """Seconds, and peak megabytes. This needs a Unix."""
    started = time.perf_counter()
    environment = os.environ | {"CNSOLVE_CACHE_DIR": cache}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    megabyte = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return time.perf_counter() - started, usage.ru_maxrss / megabyte


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        first, _ = measured(ANALYSE, cache)
        runs = [(*measured(ANALYSE, cache), measured(IMPORT, cache)[0]) for _ in range(REPEATS)]
    cached, megabytes, imports = map(statistics.median, zip(*runs, strict=True))
    print(f"first run: {first:.1f} s")
    print(f"cached: {cached:.2f} s and {megabytes:.0f} MB, {cached / imports:.1f}x the imports")


if __name__ == "__main__":
    main()
