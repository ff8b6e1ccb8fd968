import io
import os
import random

import numpy as np
import pytest
from data_support import read_table
from support import random_position

from cnsolve import CnsolveError, Geometry, Position, PositionError, data
from cnsolve._game.reading.spelling import Reading
from cnsolve.cli._input.position_lines import LineReader
from cnsolve.data._reading.files import source_at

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


def batches(file, geometry=None, zero_based=False, check=False):
    reader = LineReader(Reading.of(geometry or Geometry(), zero_based), check=check)
    if not file.seekable():
        return list(reader.pipe(io.BufferedReader(file)))
    with source_at(file) as source:
        return list(reader.file(source))


def read(file, *options):
    return [
        (number, text, moves, None if error else board.tolist())
        for batch in batches(file, *options)
        for (_, number), text, moves, *_, error, board in zip(*vars(batch).values(), strict=True)
    ]


def test_any_bytes_give_positions_or_reasons_however_they_arrive():
    rng, positions = random.Random(1), 0
    for _ in range(500):
        noise = "".join(rng.choices(PIECES, k=rng.randrange(14))).encode()
        content = b"-\n" + noise + rng.randbytes(rng.choice([0, 0, 2])) + b"\n1"
        options = rng.choice([Geometry(), Geometry(12, 3)]), *rng.choices([False, True], k=2)
        try:
            lines = read(io.BytesIO(content), *options)
        except PositionError as error:
            assert "is 0, but columns count from 1" in str(error)
            continue
        assert lines == read(Pipe(content, rng), *options)
        assert lines[-1][0] == len(content.splitlines())
        for _, text, _, board in lines:
            if board:
                position = Position.parse(text, options[0], zero_based=options[1])
                assert board == position.board.tolist()
        positions += sum(board is not None for *_, board in lines[1:-1])
    assert positions > 10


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
    "d1 d2 e1 c1\na1 a2 b1\n",
    "?pos=4453\nhttps://example.org/?pos=112\n",
    "Move sequence\n4453\n112\n",
]


@pytest.mark.parametrize("content", SAME_POSITIONS)
def test_solve_and_label_read_a_text_file_alike(content, tmp_path):
    path = tmp_path / "games.txt"
    path.write_bytes(content.encode())
    labelled = data.label(path, tmp_path / "games.parquet", depth=1, memory="8MB")
    assert read_table(labelled)["moves"].to_pylist() == ["4453", "112"]
    assert [moves for _, _, moves, _ in read(io.BytesIO(content.encode()))] == ["4453", "112"]


def test_a_file_shows_its_spelling_but_a_pipe_goes_by_the_usual_ones():
    boards = [Position.parse(game).board for game in ("445", "12234", "77")]
    content = "".join(f"{' '.join(map(str, np.choose(b, [0, 1, -1])))}\n" for b in boards).encode()
    expected = [board.tolist() for board in boards]
    assert [board for *_, board in read(io.BytesIO(content))] == expected
    assert [board for *_, board in read(Pipe(content, random.Random(1)))] == [None] * 3
    uci = ",".join("bxo"[cell] for cell in boards[0].reshape(6, 7)[::-1].T.flat)
    usual = f"{uci}\n{Position.from_board(boards[1])}\n77\n".encode()
    assert [board for *_, board in read(Pipe(usual, random.Random(1)))] == expected


def test_lines_that_arrive_together_come_as_one_batch_of_boards():
    [batch] = batches(io.BytesIO(b"4453\n" * 5000))
    assert batch.boards.shape == (5000, 42)


GAMES = [str(random_position(Geometry(), 18, random.Random(seed))) for seed in range(250)]
SORTED_AND_ROUNDED = "\n".join([g[:16] for g in GAMES] + [str(int(float(g))) for g in GAMES[:30]])
TURNED_OVER = f"{'3' * 40}12\n" * 3000 + f"12{'3' * 40}\n" * 1000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("position,mask\n1,3\n", "bitboards"),
        (
            "30\n" + "77\n" * 9,
            r"line 1: .*from 1; and counting from 0 breaks 9 of the rows \(.*line 2",
        ),
        pytest.param(SORTED_AND_ROUNDED, "rounding", id="rounded after many shorter games"),
    ],
)
def test_a_file_that_would_be_misread_gets_no_answers(content, message):
    with (
        source_at(io.BytesIO(content.encode())) as file,
        pytest.raises(CnsolveError, match=message),
    ):
        LineReader(Reading.of(Geometry())).file(file)


def test_cells_in_digits_that_could_be_moves_are_looked_over_too():
    reader = LineReader(Reading.of(Geometry(), symbols="3,1,2"))
    with (
        source_at(io.BytesIO(TURNED_OVER.encode())) as file,
        pytest.raises(CnsolveError, match="rows-from-bottom"),
    ):
        reader.file(file)


@pytest.mark.parametrize("content", ["id,moves\n1,4\n2,5\n", '[{"moves": "4"},\n{"moves": "5"}]'])
def test_a_table_in_a_pipe_is_read_as_a_table(content):
    reading, writing = os.pipe()
    os.write(writing, content.encode())
    os.close(writing)
    with io.FileIO(reading) as pipe:
        assert [moves for _, _, moves, _ in read(pipe)] == ["4", "5"]


def test_a_title_above_the_header_says_who_is_to_move():
    position = Position.parse("45")
    swapped = str(Position.from_board(position.board)).translate(str.maketrans("XO", "OX"))
    content = f"O to move\nboard\n{swapped}\n".encode()
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    with io.FileIO(reading) as pipe:
        for file in (pipe, io.BytesIO(content)):
            assert [board for *_, board in read(file)] == [position.board.tolist()]
