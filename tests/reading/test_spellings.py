"""Random positions in every container, order and set of symbols, written without the reader."""

import csv
import itertools
import json
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_support import read_table
from support import random_position
from typer.testing import CliRunner

from cnsolve import DatasetError, Geometry, Position, data
from cnsolve._game.reading.spelling import Reading
from cnsolve.cli._app import app
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader

GEOMETRIES = [Geometry(), Geometry(4, 4, 4), Geometry(11, 3, 5), Geometry(3, 5, 4)]
ORDERS = {
    "rows-from-top": lambda grid: grid,
    "rows-from-bottom": lambda grid: grid[::-1],
    "columns-from-bottom": lambda grid: grid[::-1].T,
    "columns-from-top": lambda grid: grid.T,
}
SYMBOLS = [(0, 1, 2), (0, 2, 1), (0, 1, -1), (0, -1, 1), (-1, 0, 1), ".XO", ".OX", "bxo", "_YR"]


def grids_of(positions, order, symbols, relative=False):
    grids = []
    for position in positions:
        grid = position.board.reshape(-1, position.geometry.width)
        if relative and position.player == 2:
            grid = np.choose(grid, [0, 2, 1])
        grids.append(ORDERS[order](np.array(list(symbols))[grid]))
    return np.array(grids)


def flat(grids):
    return grids.reshape(len(grids), -1)


def joined(grids, joint):
    return [joint.join(map(str, row)) for row in flat(grids)]


def as_floats(grids):
    return grids.astype(np.float32) if grids.dtype.kind == "i" else grids


def write_csv(path, rows, **options):
    with path.open("w", newline="") as file:
        csv.writer(file, **options).writerows(rows)


def with_heading(grids):
    cells = flat(as_floats(grids))
    return [
        ["id", *(f"c{n}" for n in range(cells.shape[1]))],
        *([n, *b] for n, b in enumerate(cells)),
    ]


def write_hive(path, grids):
    table = pa.table({"state": grids.tolist(), "part": [n // 10 for n in range(len(grids))]})
    pq.write_to_dataset(table, path, partition_cols=["part"])


CONTAINERS = {
    "tight.txt": lambda path, g: path.write_text("\n".join(joined(g, ""))),
    "spaced.txt": lambda path, g: path.write_text("\n".join(joined(g, " "))),
    "headless.csv": lambda path, g: write_csv(path, [[*row, "win"] for row in flat(g)]),
    "headed.tsv": lambda path, g: write_csv(path, with_heading(g), delimiter="\t"),
    "nested.csv": lambda path, g: write_csv(path, [["n", "s"], *enumerate(g.tolist())]),
    "lines.jsonl": lambda path, g: path.write_text(
        "\n".join(json.dumps({"board": board}) for board in flat(g).tolist())
    ),
    "array.json": lambda path, g: path.write_text(json.dumps(g.tolist())),
    "columns.parquet": lambda path, g: pq.write_table(
        pa.table({str(n): column for n, column in enumerate(flat(as_floats(g)).T)}), path
    ),
    "hive": write_hive,
    "grids.npy": lambda path, g: np.save(path, as_floats(g)),
    "flat.npz": lambda path, g: np.savez(path, states=flat(g), values=np.zeros(len(g))),
}


def read(path, geometry=GEOMETRIES[0], cells=None, symbols=None, relative=False):
    with source_at(path) as source:
        reader = PositionReader.open(source, Reading.of(geometry, False, cells, symbols, relative))
        return [board for rows in reader.strictly() for board in rows.boards.tolist()]


def positions_of(geometry, rng, count, plies=None):
    plies = plies or range(geometry.cells)
    return [random_position(geometry, rng.choice(plies), rng) for _ in range(count)]


def may_be_taken_for(_, symbols, relative):
    """Whether a file in this spelling could be read without flags."""
    return not relative and symbols[1] in (1, "X", "x", "Y")


@pytest.mark.parametrize("share", [0.06, pytest.param(1, marks=pytest.mark.long)])
def test_every_combination_is_read_with_its_flags_and_never_misread_without(share, tmp_path):
    rng, outcomes = random.Random(1), []
    pools = {geometry: positions_of(geometry, rng, 60) for geometry in GEOMETRIES}
    every = itertools.product(GEOMETRIES, CONTAINERS, ORDERS, SYMBOLS, (False, True))
    for number, case in enumerate(each for each in every if rng.random() < share):
        geometry, container, *spelling = case
        positions = rng.sample(pools[geometry], rng.choice([1, 3, 20, 20]))
        boards, grids = [each.board.tolist() for each in positions], grids_of(positions, *spelling)
        path = tmp_path / f"{number}-{container}"
        CONTAINERS[container](path, grids)
        assert read(path, geometry, *spelling) == boards, case
        try:
            found = read(path, geometry)
        except DatasetError:
            outcomes.append("refused")
            assert len(positions) < 20 or not may_be_taken_for(*spelling), case
            continue
        outcomes.append("right" if found == boards else "twin")
        if found != boards:  # Then these very bytes are also what a likelier spelling writes.
            others = [Position.from_board(board, geometry) for board in found]
            likelier = itertools.product(ORDERS, [*SYMBOLS, (-1, 1, 0), (2, 1, 0), "_RY", "oxb"])
            assert any(
                np.array_equal(flat(grids_of(others, *each)), flat(grids))
                for each in likelier
                if may_be_taken_for(*each, False) or each[1] == "_RY"
            ), case
    assert min(outcomes.count("right"), outcomes.count("refused")) > len(outcomes) / 5


@pytest.mark.parametrize(
    ("symbols", "plies", "is_read"),
    [((0, 1, 2), [8], True), ((0, 1, -1), [7, 8], True), ((0, 1, -1), [8], False)],
)
def test_a_few_bad_rows_do_not_change_the_choice(symbols, plies, is_read, tmp_path):
    rng, path, out = random.Random(2), tmp_path / "in.npy", tmp_path / "out.parquet"
    positions = positions_of(Geometry(), rng, 40, plies)
    # These two rows say that the wrong player began; or, among even rows alone, that anyone did.
    misleading = symbols if not is_read else (symbols[0], symbols[2], symbols[1])
    bad = grids_of(positions_of(Geometry(), rng, 2, [5]), "rows-from-top", misleading)
    np.save(path, np.concatenate([bad, grids_of(positions, "rows-from-top", symbols)]))
    if is_read:
        labelled = read_table(data.label(path, out, depth=1, skip_invalid=True))
        assert labelled["board"].to_pylist() == [each.board.tolist() for each in positions]
    else:
        with pytest.raises(DatasetError, match="who began"):
            data.label(path, out, depth=1, skip_invalid=True)


def test_rows_late_in_a_file_count_too(tmp_path):
    """Up to there, boards of the mover and the opponent pass for our own."""
    even, odd = (
        grids_of([Position.parse(g)], "rows-from-top", (0, 1, 2), True) for g in ("44", "4")
    )
    np.save(tmp_path / "in.npy", np.concatenate([even.repeat(9000, 0), odd.repeat(3000, 0)]))
    with pytest.raises(DatasetError, match='`symbols="0,1,2"` `relative=True`'):
        read(tmp_path / "in.npy")


@pytest.mark.parametrize(("even", "odd", "is_read"), [(9000, 1000, True), (8192, 3, False)])
def test_later_rows_show_who_began_unless_they_are_few(even, odd, is_read, tmp_path):
    positions = [Position.parse("4453")] * even + [Position.parse("445")] * odd
    np.save(tmp_path / "in.npy", grids_of(positions, "rows-from-top", (0, 1, -1)))
    if is_read:
        assert read(tmp_path / "in.npy") == [each.board.tolist() for each in positions]
    else:
        with pytest.raises(DatasetError, match="who began"):
            read(tmp_path / "in.npy")


def test_the_small_files_of_a_folder_show_who_began_together(tmp_path):
    positions = [Position.parse("4453")] * 10 + [Position.parse("445")] * 10
    write_hive(tmp_path / "in", grids_of(positions, "rows-from-top", (0, 1, -1)))
    assert read(tmp_path / "in") == [each.board.tolist() for each in positions]


def test_if_nothing_fits_the_closest_and_its_first_bad_row_are_named(tmp_path):
    grids = grids_of(positions_of(Geometry(), random.Random(3), 9, [7]), "columns-from-top", ".RY")
    grids[1:][grids[1:] == "Y"] = "R"
    np.save(tmp_path / "in.npy", grids)
    with pytest.raises(DatasetError, match=r"row 2: the first player.*closest: columns from top"):
        read(tmp_path / "in.npy")


def test_a_last_column_that_could_shift_the_board_is_asked_about(tmp_path):
    positions = [Position.parse(game) for game in ("44", "445", "2", "7766")]
    write_csv(tmp_path / "in.csv", [[*each.board, each.player] for each in positions])
    with pytest.raises(DatasetError, match="could start at any of 'column_1', 'column_2'"):
        read(tmp_path / "in.csv")


def test_the_commands_take_the_same_flags_and_say_how_they_read(tmp_path, caplog):
    def run(*words):
        flags = ["--cells", "columns-from-top", "--symbols", "-1,0,1", "--relative"]
        return CliRunner().invoke(app, [*map(str, words), *flags], catch_exceptions=False).stdout

    caplog.set_level("INFO", "cnsolve")
    position, path = Position.parse("11223"), tmp_path / "in.txt"
    CONTAINERS["spaced.txt"](path, grids_of([position], "columns-from-top", (-1, 0, 1), True))
    run("label", path, tmp_path / "a.parquet", "--depth", 1)
    run(
        "generate",
        tmp_path / "b.parquet",
        "--openings",
        path,
        "--plies",
        "5:5",
        "--rows",
        1,
        "--depth",
        1,
    )
    for name in ("a.parquet", "b.parquet"):
        assert pq.read_table(tmp_path / name)["board"].to_pylist() == [position.board.tolist()]
    assert str(Position.from_board(position.board)) in run(
        "solve", path, "--depth", 1, "--format=csv"
    )
    analysis = json.loads(run("analyse", "--file", path, "--depth", 1, "--json"))
    assert analysis["board"] == position.board.tolist()
    assert caplog.text.count("columns from top, with -1,0,1 for empty, the mover") == 4
