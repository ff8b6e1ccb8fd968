"""Solves empty boards, and prints a table of their results.

    python benchmarks/empty_boards.py --connect 5 --widths 5:12 --heights 4:8
    python benchmarks/empty_boards.py --connect 4 --widths 8:8 --heights 6:6

Each height is left at the first width that is not solved in time. With `--confirm`, another
installation of cnsolve gets the same time on each board, and must agree if it finishes.
The time is CPU time for each thread, so that other work on the machine does not change the table.
"""

import argparse
import json
import resource
import shlex
import signal
import subprocess
import sys
from functools import partial
from typing import Any

from cnsolve import Geometry

RESULTS = {0: "Draw", 1: "First player wins", -1: "Second player wins"}


def solve(command: list[str], geometry: Geometry, arguments: argparse.Namespace) -> Any:
    """What `solve` prints about the empty board, with its statistics; None if time runs out."""
    game = ["--board", f"{geometry.width}x{geometry.height}", "--connect", str(geometry.connect)]
    resources = ["--no-book", "--threads", str(arguments.threads), "--memory", arguments.memory]
    command = [*command, "solve", *game, *resources, "--format", "jsonl", "--stats"]
    options: Any = {"capture_output": True, "text": True}
    subprocess.run(command, input="", check=True, **options)  # Compiling is not timed.
    seconds = arguments.seconds * arguments.threads
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (seconds, seconds))
    done = subprocess.run(command, input="-\n", preexec_fn=limit, **options)
    if done.returncode == -signal.SIGKILL:
        return None
    done.check_returncode()
    return json.loads(done.stdout) | json.loads(done.stderr.splitlines()[-1])


def span(text: str) -> range:
    lowest, highest = map(int, text.split(":"))
    return range(lowest, highest + 1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--connect", type=int, default=5)
    parser.add_argument("--widths", type=span, default="5:12")
    parser.add_argument("--heights", type=span, default="4:8")
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory", default="4GB")
    parser.add_argument("--confirm", metavar="COMMAND", type=shlex.split)
    arguments = parser.parse_args()

    print("| Board | Result | Ends on move | Nodes | Confirmed |")
    print("|---|---|--:|--:|---|")
    for height in arguments.heights:
        confirm = arguments.confirm
        for width in arguments.widths:
            geometry = Geometry(width, height, arguments.connect)
            ours = solve([sys.executable, "-m", "cnsolve"], geometry, arguments)
            if ours is None:
                print(f"| {width}x{height} | Not solved in time | | | |", flush=True)
                break
            theirs = confirm and solve(confirm, geometry, arguments)
            if theirs and theirs["score"] != ours["score"]:
                sys.exit(f"the two disagree on {geometry}")
            confirm = theirs and confirm  # It would not finish a wider board either.
            print(
                f"| {width}x{height} | {RESULTS[ours['outcome']]} | {ours['plies_to_end']} "
                f"| {ours['nodes']:,} | {'Yes' if theirs else 'No'} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
