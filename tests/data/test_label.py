import gzip
import io
import json
import os
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_support import TINY, InterruptedRunError, generate, interrupt_at, read_rows, read_table
from support import known_answers

from cnsolve import UNPLAYABLE, CnsolveError, DatasetError, Geometry, OptionError, Position, data
from cnsolve._game.reading.spelling import Reading
from cnsolve.data._reading import table as reading_table
from cnsolve.data._reading.arrow_rows import ArrowRows
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader

GAMES = ["4453", "1122337", "44", "7654321"]
BOARDS = [Position.parse(game).board.tolist() for game in GAMES]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def each_game(form):
    return lines(
        *(form.format(game, n=n, commas=",".join(game)) for n, game in enumerate(GAMES, 1))
    )


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def cell_rows(header, form="{}"):
    rows = zip(GAMES, BOARDS, strict=True)
    return lines(header, *(form.format(",".join(map(str, b)), len(g), g) for g, b in rows))


def uci(board, separator=","):
    columns = np.reshape(board, (6, 7))[::-1].T
    return separator.join("bxo"[cell] for cell in columns.flat)


@pytest.fixture
def label(tmp_path):
    """Labels content under a name. Depth 1 is instant, and reading is what is under test."""

    def run(name, content, **options):
        path = tmp_path / name
        if isinstance(content, dict):
            pq.write_table(pa.table(content), path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        options = {"depth": 1, "memory": "8MB", "overwrite": True, **options}
        return read_table(data.label(path, tmp_path / "out.parquet", **options))

    return run


CELL_HEADER = ",".join(f"f{cell}" for cell in range(1, 43))
UCI_HEADER = ",".join(f"{column}{row}" for column in "abcdefg" for row in range(1, 7))

SAME_POSITIONS = {
    "plain.txt": each_game("{}"),
    "remarks.txt": "# my games\n\n" + each_game("  {}\n"),
    "commas.txt": each_game("{commas}"),
    "spaces.txt": each_game("{commas}").replace(",", " "),
    "scores.txt": each_game("{} -{n}"),
    "grids.txt": lines(*(Position.from_board(board) for board in BOARDS)),
    "windows.csv": "\ufeff" + ("id,moves\n" + each_game("{n},{}")).replace("\n", "\r\n"),
    "old-mac.csv": ("id,moves\n" + each_game("{n},{}")).replace("\n", "\r"),
    "semicolons.csv": "sep=;\nMOVES ;weight\n" + each_game("{commas};0,5"),
    "tabs.tsv": "Moves\tid\n" + each_game("{}\t{n}"),
    "quoted.csv": '"id", "moves"\n' + each_game('"{n}", "[{commas}]" '),
    "title.csv": "My games, 2024,,\n,,\nid,moves,\n" + each_game("{n},{},") + ",,\n",
    "title-only.csv": "My games\n" + each_game("{},note"),
    "hashes.csv": "# made today, 2024\n#,moves\n" + each_game("#{n},{}") + "# the end\n",
    "pandas.csv": "id,moves\n" + each_game("{n},{}.0"),
    "one-column.csv": "moves\n" + each_game("{commas}"),
    "notes.csv": "note,moves\n" + each_game('"two\n\nlines",{}'),
    "packed.csv.gz": gzip.compress(("moves\n" + each_game("{}")).encode()),
    "uci.data": lines(*(f"{uci(board)},win" for board in BOARDS)),
    "uci-header.csv": lines(f"{UCI_HEADER},class", *(f"{uci(b).upper()},win" for b in BOARDS)),
    "uci-id.csv": lines(*(f"7;{uci(board, ';')}" for board in BOARDS)),
    "cells.csv": lines(*(",".join(map(str, board)) for board in BOARDS)),
    "boards.csv": "board\n" + lines(*(f'"{board}"' for board in BOARDS)),
    "objects.jsonl": each_game('{{"id": {n}, "moves": "{}"}}'),
    "numbers.jsonl": each_game('{{"Moves": {}}}'),
    "lists.jsonl": each_game("[{commas}]"),
    "kaggle.jsonl": lines(
        *(json.dumps({"board": board, "mark": 1 + board.count(0) % 2}) for board in BOARDS)
    ),
    "integers.parquet": {"moves": list(map(int, GAMES))},
    "floats.parquet": {"moves": list(map(float, GAMES))},
    "boards.parquet": {"board": BOARDS},
    "nested.parquet": {"board": [np.reshape(board, (6, 7)).tolist() for board in BOARDS]},
    "odd.parquet": {
        "moves": pa.array(GAMES).dictionary_encode(),
        "when": pa.array([2**62 + 1] * 4, pa.timestamp("us")),
        "took": pa.array([1] * 4, pa.duration("ns")),
        "note": pa.array(GAMES, pa.string_view()),
    },
    "squares.txt": lines("d1d2e1c1", *GAMES[1:]),
    "pandas-cells.csv": cell_rows("," + ",".join(map(str, range(42))), "7,{}"),
    "counted-cells.csv": cell_rows(f"{CELL_HEADER},moves", "{},{}"),
    "long-games.csv": cell_rows(f"{CELL_HEADER},moves", "{},35"),
    "counted-boards.jsonl": lines(
        *(json.dumps({"moves": 42 - b.count(0), "board": b}) for b in BOARDS)
    ),
    "reversed.parquet": {f"c{cell}": [b[cell] for b in BOARDS] for cell in reversed(range(42))},
    "sorted.jsonl": lines(
        *(json.dumps({f"c{n}": cell for n, cell in enumerate(b)}, sort_keys=True) for b in BOARDS)
    ),
    "winner-first.csv": cell_rows(f"winner,{CELL_HEADER}", "1,{}"),
    "decimal-commas.csv": lines(*(";".join(f"{cell},0" for cell in board) for board in BOARDS)),
    "savetxt.txt": saved(np.savetxt, BOARDS),
    "legal-mask.csv": "position,mask\n" + each_game("{},1111111"),
    "array.json": json.dumps([{"moves": game} for game in GAMES], indent=2),
    "strings.json": json.dumps(GAMES),
    "numbers.json": json.dumps(list(map(int, GAMES))),
    "games.npy": saved(np.save, GAMES),
    "fortran.npy": saved(np.save, np.asfortranarray(BOARDS, ">f4")),
    "records.npy": saved(
        np.save, np.array([(g, 1j) for g in GAMES], [("moves", "U9"), ("z", "c8")])
    ),
    "arrays.npz": saved(
        np.savez_compressed, x=np.reshape(BOARDS, (4, 6, 7, 1)), y=[0, 1, 1, 0], v=2
    ),
    "either.parquet": {"moves": [None, *GAMES[1:]], "board": BOARDS},
}


@pytest.mark.parametrize("name", SAME_POSITIONS)
def test_files_as_people_save_them_give_the_same_positions(label, name):
    assert label(name, SAME_POSITIONS[name])["board"].to_pylist() == BOARDS


def test_rows_order_and_columns_are_kept(label):
    table = label("in.csv", "id,Score,moves,input_moves\n007,=1+1,44,a\n008,,4 4,b\n")
    theirs = ["id", "input_Score", "input_input_moves", "input_moves"]
    assert table.column_names[:6] == [*theirs, "moves", "board"]
    assert [list(row.values()) for row in table.select([*theirs, "moves"]).to_pylist()] == [
        ["007", "=1+1", "44", "a", "44"],
        ["008", "", "4 4", "b", "44"],
    ]


def test_json_values_keep_their_types_and_long_numbers_their_digits(label, one_file):
    game = read_rows(one_file)[0]["moves"]
    content = f'{{"moves": {game}, "n": 1, "tags": ["a"]}}\n{{"moves": 44, "n": 2.5, "x": {{}}}}\n'
    assert label("in.jsonl", content).select(["moves", "n", "tags", "x"]).to_pylist() == [
        {"moves": game, "n": 1, "tags": ["a"], "x": None},
        {"moves": "44", "n": 2.5, "tags": None, "x": "{}"},
    ]


def test_labels_equal_those_of_generate(one_file, tmp_path):
    labelled = read_table(data.label(one_file.path, tmp_path / "out.parquet", memory="8MB"))
    assert labelled.select(one_file.columns).to_pylist() == read_rows(one_file)


def test_finished_games_are_labelled(label):
    row = label("in.txt", "1212121\n", depth=None).to_pylist()[0]
    assert (row["score"], row["outcome"], row["plies_to_end"]) == (-18, -1, 0)
    assert (row["move_scores"], row["policy"]) == ([UNPLAYABLE] * 7, [0] * 7)


def test_a_dataset_brings_its_own_geometry(tmp_path):
    tiny = generate(tmp_path / "tiny", 20, geometry=TINY, plies="5:8", shard_rows=8)
    assert data.label(tiny.path, tmp_path / "out.parquet", weak=True).geometry == TINY


def test_zero_based_moves_are_stored_from_1(label):
    assert label("in.csv", "moves\n0033\n", zero_based=True)["moves"].to_pylist() == ["1144"]


def test_column_chooses_by_name_or_number(label):
    content = "before,after\n4453,44531\n"
    assert label("in.csv", content, column="After")["moves"].to_pylist() == ["44531"]
    assert label("in.csv", content, column="1")["moves"].to_pylist() == ["4453"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("in.txt", "44\n\n48\n9\n4\n", {}, r"line 3: move 2 is '8'.*1 more.*`skip_invalid=True`"),
        ("in.txt", "44x3\n44\n", {}, "line 1: move 3"),
        ("in.txt", "44\n47\n330\n", {"skip_invalid": True}, "line 3: .*`zero_based=True`"),
        ("in.csv", "moves\n4.45E+17\n", {}, "line 2: .*rounding"),
        ("in.csv", "moves,id\n445312345671234000,1\n", {}, "rounding"),
        ("in.csv", "id,moves\n1,44\n2,\n", {}, "line 3: the position is missing"),
        ("in.csv", "id,moves\n1,44\n2,4,4\n", {}, "line 3: 3 cells"),
        ("in.csv", 'id,moves\n"1,44\n2,45\n', {}, "line 2: a quote is not closed"),
        ("in.csv", "a,b\n4453,4455\n", {}, "any of 'a', 'b'; choose with `column`"),
        ("in.csv", "a,b\nyes,no\n", {}, "found no positions"),
        ("in.csv", "a,b\n44,no\n", {"column": "c"}, "no column 'c'; it has 'a', 'b'"),
        ("in.csv", "id,game\n1,4.45E+17\n", {}, "found no positions"),
        ("in.txt", "44\n#REF!\n", {}, "line 2: move 1 is '#'"),
        ("in.csv", "moves\n3333.0\n", {"zero_based": True}, "rounding"),
        ("in.json", '[{"moves": "44"}, {"moves"', {}, "row 2: this is not an item of a JSON"),
        ("in.json", '[\n"44"] 7', {}, "goes on after"),
        ("in.txt", "44\n48\n9\n", {"skip_invalid": True}, r"line 2: .*2 of 3 rows are bad.$"),
        ("in.txt", "#N/A\n44\n45\n", {}, "line 1: "),
        ("in.txt", "NaN\n44\n45\n", {}, "line 1: "),
        ("in.txt", "d1d3e1\n44\n45\n", {}, "line 1: move 2 is d3"),
        ("in.csv", "#REF!,win\n4453,win\n4455,win\n", {}, "line 1: "),
        ("in.csv", "position,mask\n1,129\n1,3\n", {"column": "position"}, "bitboards"),
        ("in.csv", "red_bitboard,yellow_bitboard\n2177,16\n", {}, "bitboards"),
        ("in.csv", "a,moves\n" + "a,0\na,1\na,-1\n" * 9, {}, "from 1; and counting from 0 breaks"),
        ("in.parquet", {"moves": np.float32([44531236])}, {}, "rounding"),
        ("in.npy", saved(np.save, np.array([{}])), {}, "Python objects"),
        ("in.npy", saved(np.save, BOARDS)[:-9], {}, "damaged"),
        ("in.npz", saved(np.savez, BOARDS)[:-9], {}, "damaged"),
        ("in.csv", lines(*(",".join(map(str, [0] * 7 + b)) for b in BOARDS)), {}, "49 columns"),
        (
            "in.csv",
            lines(*(",".join(map(str, b)) for b in BOARDS)),
            {"column": "3"},
            "single cells",
        ),
        ("in.csv", "moves\n", {}, "has no rows"),
        ("in.csv", "", {}, "has no rows"),
        ("in.csv", "moves\n44\n".encode("utf-16"), {}, "not UTF-8"),
        ("in.xlsx", b"PK\x03\x04", {}, "save it as CSV"),
        ("in.csv.gz", b"moves\n", {}, "damaged .Not a gzip"),
        ("in.txt", "4" * 70_000, {}, "at most 65,536"),
        ("in.data", lines(uci(BOARDS[0]), uci(BOARDS[0])[:-1] + "x"), {}, "line 2: a disc floats"),
        ("in.data", lines(uci(BOARDS[0]), uci(BOARDS[0])[:-1] + "?"), {}, "line 2: a cell is '.'"),
        ("in.jsonl", '{"moves": "44"}\n{"moves"\n', {}, "line 2: this is not JSON"),
        ("in.jsonl", '{"moves": 33}\n', {"zero_based": True}, "leading zeros"),
        ("in.parquet", b"moves\n", {}, "not a Parquet file"),
        ("in.parquet", {"moves": [4453123456712345.0]}, {}, "row 1: .*rounding"),
        ("in.parquet", {"moves": ["44"], "board": BOARDS[:1]}, {}, "different positions"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_safely_is_explained(label, tmp_path, name, content, options, message):
    with pytest.raises(CnsolveError, match=message):
        label(name, content, **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_skip_invalid_sets_bad_rows_aside(label, tmp_path, caplog):
    table = label("in.csv", "id,moves\n1,44\n2,48\n3,45\n", skip_invalid=True)
    assert table["id"].to_pylist() == ["1", "3"]
    entry = json.loads((tmp_path / "out.invalid.jsonl").read_text())
    assert entry.pop("checksum")
    assert entry == {
        "line": 3,
        "reason": "move 2 is '8', but the columns are 1 to 7",
        "values": {"id": "2", "moves": "48"},
    }
    assert "out.invalid.jsonl: 1" in caplog.text


def test_only_our_own_unedited_file_of_bad_rows_is_replaced_or_removed(label, tmp_path):
    first, second = tmp_path / "out.invalid.jsonl", tmp_path / "out.invalid-2.jsonl"
    label("in.txt", "44\n48\n45\n", skip_invalid=True)
    label("in.txt", "44\n45\n")
    assert not first.exists()

    label("in.txt", "44\n48\n45\n49\n", skip_invalid=True)
    mended = first.read_text().replace('"48"', '"47"')
    assert label(first.name, mended, skip_invalid=True)["moves"].to_pylist() == ["47"]
    assert first.read_text() == mended and '"49"' in second.read_text()
    label("in.txt", "44\n", skip_invalid=True)
    assert first.read_text() == mended and not second.exists()


def test_an_unedited_file_of_bad_rows_is_safe_as_an_input(label, tmp_path):
    label("in.txt", "44\n48\n45\n", skip_invalid=True)
    path = tmp_path / "out.invalid.jsonl"
    wider = label(path.name, path.read_text(), geometry=Geometry(8, 6), skip_invalid=True)
    assert wider["moves"].to_pylist() == ["48"] and path.exists()


@pytest.mark.parametrize("name", ["in.txt", "in.jsonl", "in.npy"])
def test_an_input_cut_short_while_it_is_read_is_an_error(label, tmp_path, name):
    def cut(stage, done, total):
        if stage == "reading":
            os.truncate(tmp_path / name, 60_000)

    content = saved(np.save, [44] * 40_000) if name == "in.npy" else "4453\n" * 40_000
    with pytest.raises(DatasetError, match=r"changed while|damaged"):
        label(name, content, progress=cut)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl", "in.json", "in.npz"])
def test_wide_rows_come_in_chunks_of_a_few_megabytes(tmp_path, name):
    rows = [{"moves": "44", "note": "n" * 50_000}] * 240
    content = {
        "in.csv": lambda: lines("moves,note", *(",".join(row.values()) for row in rows)).encode(),
        "in.jsonl": lambda: lines(*map(json.dumps, rows)).encode(),
        "in.json": lambda: json.dumps(rows).encode(),
        "in.npz": lambda: saved(np.savez, moves=["44"] * 240, note=[b"n" * 50_000] * 240),
    }
    (tmp_path / name).write_bytes(content[name]())
    with source_at(tmp_path / name) as source:
        reader = PositionReader.open(source, Reading.of(Geometry()))
        chunks = [ArrowRows(reader.table).of(chunk) for chunk, _ in reader]
    assert sum(map(len, chunks)) == 240
    assert max(chunk.nbytes for chunk in chunks) < 5_000_000


def test_other_columns_survive_whatever_their_type(label, tmp_path):
    theirs = {
        "pair": pa.array([[1, 2], [3, 4], None], pa.list_(pa.int8(), 2)),
        "event": pa.array([{"at": 1}] * 3, pa.struct([("at", pa.timestamp("ns"))])),
    }
    table = label("in.parquet", {"moves": ["44", "48", "45"], **theirs}, skip_invalid=True)
    assert table["pair"].to_pylist() == [[1, 2], None]
    assert table["event"].combine_chunks() == theirs["event"][:2]
    assert "00:00:00.000000001" in (tmp_path / "out.invalid.jsonl").read_text()


def test_a_hive_folder_keeps_its_partition_columns(tmp_path):
    table = pa.table({"moves": GAMES, "ply": [4, 7, 2, 7], "by": ["a b", "a/b", None, "007"]})
    pq.write_to_dataset(table, tmp_path / "hive", partition_cols=["ply", "by"])
    labelled = read_table(data.label(tmp_path / "hive", tmp_path / "out.parquet", depth=1))
    kept = labelled.select(["input_moves", "input_ply", "by"]).rename_columns(table.column_names)
    assert kept.sort_by("moves").to_pylist() == table.sort_by("moves").to_pylist()


def test_column_names_the_first_cell_in_any_symbols(label):
    header = ",".join(f"cell_{cell}" for cell in range(42))
    signed = lines(header, *(",".join(map(str, board)).replace("2", "-1") for board in BOARDS))
    assert label("in.csv", signed, column="cell_0")["board"].to_pylist() == BOARDS


def test_real_moves_beside_cells_are_kept_however_short(label):
    board = ",".join(map(str, BOARDS[2]))
    assert label("in.csv", f"{CELL_HEADER},moves\n{board},44\n")["moves"].to_pylist() == ["44"]


def test_no_row_of_a_garbled_file_is_lost_in_silence(label, tmp_path, monkeypatch):
    monkeypatch.setattr(reading_table, "CHUNK_ROWS", 7)
    rng = random.Random(3)
    for _ in range(10):
        garbled = [
            "9" + "".join(rng.choices("12348x,; [.é", k=rng.randrange(9))) for _ in range(20)
        ]
        rows = [f"{n},{text if n % 3 == 1 else 4453}" for n, text in enumerate(garbled)]
        kept = label("in.csv", lines("id,moves", *rows), skip_invalid=True)
        set_aside = (tmp_path / "out.invalid.jsonl").read_text().splitlines()
        ids = kept["id"].to_pylist() + [json.loads(each)["values"]["id"] for each in set_aside]
        assert sorted(map(int, ids)) == list(range(20))


def test_label_resumes_and_notices_a_changed_input(one_file, tmp_path):
    source, out = tmp_path / "in.txt", tmp_path / "out.parquet"
    source.write_text(lines(*read_table(one_file)["moves"].to_pylist()))
    with pytest.raises(InterruptedRunError):
        data.label(source, out, progress=interrupt_at("labelling", 64))
    assert not out.exists()
    reports = []
    resumed = data.label(source, out, progress=lambda *report: reports.append(report))
    assert reports[0] == ("labelling", 64, 900)
    assert read_table(resumed)["move_scores"] == read_table(one_file)["move_scores"]
    source.write_text("1212121\n")
    with pytest.raises(DatasetError, match="made with input"):
        data.label(source, out)


def test_the_input_is_never_the_output(one_file):
    with pytest.raises(OptionError, match="is the input"):
        data.label(one_file.path, one_file.path, overwrite=True)


@pytest.mark.parametrize("step", [3000, pytest.param(1, marks=pytest.mark.long)])
def test_the_uci_outcomes(label, step):
    published = gzip.decompress(known_answers("uci/connect-4.data.gz").read_bytes()).splitlines()
    table = label("uci.data", b"\n".join(published[::step]), depth=None, weak=True, memory=None)
    outcomes = [{"win": 1, "draw": 0, "loss": -1}[each] for each in table["column_43"].to_pylist()]
    assert len(outcomes) == len(range(0, 67_557, step))
    assert table["outcome"].to_pylist() == outcomes
