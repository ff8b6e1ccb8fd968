import io
import random

import pytest
from data_support import read_table

from cnsolve import Geometry, Position, PositionError, data
from cnsolve.cli._input.position_lines import LineReader

PIECES = [
    *"1234567440akxo.-+/[]()=#'\",;| \t\r\n\n\0\x1c\x85\u00a0\u2212\u2028\ufeff\u0664\u00b2\u00e9",
    *["4453", "-2", "moves", "score", "sep=", "4.45E+17", ".0", "\r\n", "9" * 30],
]


class Pipe(io.RawIOBase):
    """Hands over its content a few bytes at a time."""

    def __init__(self, content, rng):
        self._content, self._rng = io.BytesIO(content), rng

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._content.readinto(memoryview(buffer)[: self._rng.randint(1, 9)])


def read(file, geometry=None, zero_based=False, check=False):
    reader = LineReader(geometry or Geometry(), zero_based, check)
    return [line for batch in reader.batches(io.BufferedReader(file)) for line in batch]


def test_any_bytes_give_positions_or_reasons_however_they_arrive():
    rng, positions = random.Random(1), 0
    for _ in range(1500):
        noise = "".join(rng.choices(PIECES, k=rng.randrange(14))).encode()
        content = b"-\n" + noise + rng.randbytes(rng.choice([0, 0, 2])) + b"\n1"
        options = rng.choice([Geometry(), Geometry(12, 3)]), *rng.choices([False, True], k=2)
        try:
            lines = read(io.BytesIO(content), *options)
        except PositionError as error:
            assert "`zero_based=True`" in str(error)
            continue
        assert [(line.number, line.text, line.position) for line in lines] == [
            (line.number, line.text, line.position) for line in read(Pipe(content, rng), *options)
        ]
        assert lines[-1].number == len(content.splitlines())
        for line in lines:
            assert (line.position is None) != (line.error is None)
            if line.position:
                assert line.position == Position.parse(line.text, options[0], zero_based=options[1])
        positions += sum(line.position is not None for line in lines[1:-1])
    assert positions > 30


SAME_POSITIONS = [
    "\ufeff4453\r\n\r\n# a remark\r\n  112\r\n",
    '"4453"\n"112"\n',
    '="4453"\n="112"\n',
    "'4453\n'112\n",
    "4453.0\n112.0\n",
    "4453,\n112,\n",
    "4453;;\n;;\n112;;\n",
    "4453\u00a0\n\u00a0\n112\n",
    "4 4 5 3\n1 1 2\n",
    "4\t4\t5\t3\n1\t1\t2\n",
    "sep=;\nMy games\n\nMOVES\n[4, 4, 5, 3]\n(1,1,2)\n",
    "Move sequence\n4453\n112\n",
]


@pytest.mark.parametrize("content", SAME_POSITIONS)
def test_solve_and_label_read_a_text_file_alike(content, tmp_path):
    path = tmp_path / "games.txt"
    path.write_bytes(content.encode())
    labelled = data.label(path, tmp_path / "games.parquet", depth=1, memory="8MB")
    assert read_table(labelled)["moves"].to_pylist() == ["4453", "112"]
    assert [str(line.position) for line in read(io.BytesIO(content.encode()))] == ["4453", "112"]
