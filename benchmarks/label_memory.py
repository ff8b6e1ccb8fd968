"""The peak memory of `cnsolve label`, by the number of rows and by their width.

    python benchmarks/label_memory.py [--rows 300000 3000000] [--wide-rows 2000 20000]

The table is kept small, so that it is full in every run. A wide row holds 100 kB of random text.
This needs a Unix, and about 4 GB of free disk.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND = [sys.executable, "-m", "cnsolve"]
WIDE_BYTES = 100_000
ROWS_A_GROUP = 1000
DISTINCT_POSITIONS = 20_000


def write_input(path: Path, positions: Path, rows: int, note_bytes: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    moves = pq.read_table(positions)["moves"].to_pylist()
    if path.suffix == ".csv":
        with path.open("w") as file:
            file.write("id,moves\n")
            file.writelines(f"{row},{moves[row % len(moves)]}\n" for row in range(rows))
        return
    notes = [os.urandom(note_bytes // 2).hex() for _ in range(ROWS_A_GROUP)]
    table = pa.table({"moves": moves[: len(notes)], "note": notes})
    with pq.ParquetWriter(path, table.schema) as writer:
        for _ in range(rows // ROWS_A_GROUP):
            writer.write_table(table)


def peak_megabytes(*arguments: object) -> float:
    command = [*COMMAND, *map(str, arguments), "--memory=8MB"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="*", default=[300_000, 3_000_000])
    parser.add_argument("--wide-rows", type=int, nargs="*", default=[2000, 20_000])
    arguments = parser.parse_args()
    runs = [(100, 0), *((rows, 0) for rows in arguments.rows)]  # The first compiles.
    runs += [(rows, WIDE_BYTES) for rows in arguments.wide_rows]

    print("   input       rows  input MB  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        positions, out = Path(folder, "positions.parquet"), Path(folder, "out.parquet")
        peak_megabytes("generate", positions, f"--rows={DISTINCT_POSITIONS}", "--plies=32:38")
        for number, (rows, note_bytes) in enumerate(runs):
            source = Path(folder, "in.parquet" if note_bytes else "in.csv")
            # Not in this process: a child's peak counts the memory of the parent that forked it.
            writer = multiprocessing.Process(
                target=write_input, args=(source, positions, rows, note_bytes)
            )
            writer.start()
            writer.join()
            peak = peak_megabytes("label", source, out, "--overwrite")
            if number:
                size = source.stat().st_size / (1 << 20)
                print(f"{source.suffix[1:]:>8} {rows:>10,} {size:>9,.0f} {peak:>8,.0f}", flush=True)


if __name__ == "__main__":
    main()
