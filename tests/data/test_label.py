import gzip
import json
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_support import TINY, InterruptedRunError, generate, interrupt_at, read_rows, read_table
from support import known_answers

from cnsolve import UNPLAYABLE, CnsolveError, DatasetError, OptionError, Position, data
from cnsolve.data._reading import delimited

GAMES = ["4453", "1122337", "44", "7654321"]
BOARDS = [Position.parse(game).board.tolist() for game in GAMES]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def each_game(form):
    return lines(
        *(form.format(game, n=n, commas=",".join(game)) for n, game in enumerate(GAMES, 1))
    )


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


UCI_HEADER = ",".join(f"{column}{row}" for column in "abcdefg" for row in range(1, 7))

WRITES_STRING_VIEWS = pa.cpp_version_info.major >= 21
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
    "hashes.csv": "# made today, 2024\n" + each_game("#{n},{}") + "# the end\n",
    "pandas.csv": "id,moves\n" + each_game("{n},{}.0"),
    "unnamed.csv": "id,partie\n" + each_game("{n},{}"),
    "headless.csv": each_game("{n},{}"),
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
    "kaggle.jsonl": lines(*(json.dumps({"board": board, "mark": 1}) for board in BOARDS)),
    "text.parquet": {"game": GAMES},
    "integers.parquet": {"moves": list(map(int, GAMES))},
    "floats.parquet": {"moves": list(map(float, GAMES))},
    "boards.parquet": {"board": BOARDS},
    "nested.parquet": {"board": [np.reshape(board, (6, 7)).tolist() for board in BOARDS]},
    "odd.parquet": {
        "moves": pa.array(GAMES).dictionary_encode(),
        "when": pa.array([2**62 + 1] * 4, pa.timestamp("us")),
        "took": pa.array([1] * 4, pa.duration("ns")),
        "note": pa.array(GAMES, pa.string_view() if WRITES_STRING_VIEWS else pa.large_string()),
    },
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
        ("in.txt", "44\n\n48\n9\n", {}, r"line 3: move 2 is '8'.*1 more.*`skip_invalid=True`"),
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
        ("in.json", '[{"moves": "44"}]', {}, "one JSON array"),
        ("in.csv", "moves\n", {}, "has no rows"),
        ("in.csv", "", {}, "has no rows"),
        ("in.csv", "moves\n44\n".encode("utf-16"), {}, "not UTF-8"),
        ("in.xlsx", b"PK\x03\x04", {}, "save it as CSV"),
        ("in.csv.gz", b"moves\n", {}, "not a gzip file"),
        ("in.txt", "4" * 70_000, {}, "at most 65,536"),
        ("in.data", lines(uci(BOARDS[0]), uci(BOARDS[0])[:-1] + "x"), {}, "line 2: a disc floats"),
        ("in.data", lines(uci(BOARDS[0]), uci(BOARDS[0])[:-1] + "?"), {}, "line 2: a cell is"),
        ("in.jsonl", '{"moves": "44"}\n{"moves"\n', {}, "line 2: this is not JSON"),
        ("in.jsonl", '{"moves": 33}\n', {"zero_based": True}, "leading zeros"),
        ("in.parquet", b"moves\n", {}, "not a Parquet file"),
        ("in.parquet", {"moves": [4453123456712345.0]}, {}, "row 1: .*rounding"),
        ("in.parquet", {"moves": [int(float(44531234567123457))]}, {}, "rounding"),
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
    assert json.loads((tmp_path / "out.invalid.jsonl").read_text()) == {
        "line": 3,
        "reason": "move 2 is '8', but the columns are 1 to 7",
        "values": {"id": "2", "moves": "48"},
    }
    assert "out.invalid.jsonl: 1" in caplog.text


def test_no_row_of_a_garbled_file_is_lost_in_silence(label, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_ROWS", 7)
    rng = random.Random(3)
    for _ in range(10):
        garbled = [
            "9" + "".join(rng.choices("12348x,; [.é", k=rng.randrange(9))) for _ in range(20)
        ]
        rows = [f"{n},{rng.choice([text, '4453'])}" for n, text in enumerate(garbled)]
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
