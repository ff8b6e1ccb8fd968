"""Which rows and columns are read, what is asked instead, and what is told."""

import bz2
import json
import lzma
import random
import re
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_support import read_table
from support import random_position, run_cnsolve

from cnsolve import CnsolveError, DatasetError, Geometry, Position, PositionError, data
from cnsolve._game.reading.spelling import Reading
from cnsolve.cli._input.one_position import position_in_file
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader

POSITIONS = [random_position(Geometry(), plies, random.Random(plies)) for plies in range(11, 17)]
GAMES = list(map(str, POSITIONS))
GRIDS = np.array([each.board.reshape(6, 7) for each in POSITIONS])
BOARDS = GRIDS.reshape(-1, 42).tolist()
PLANES = np.stack([GRIDS == 1, GRIDS == 2], axis=1)


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        if isinstance(content, np.ndarray):
            np.save(path, content)
        else:
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


def read(path, column=None, **options):
    with source_at(path) as source:
        reader = PositionReader.open(source, Reading.of(source.geometry(None), **options), column)
        return [board for rows in reader.strictly() for board in rows.boards.tolist()]


def lines(*rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def each_game(form):
    return lines(*(form.format(game, n=n) for n, game in enumerate(GAMES, 1)))


def slashed(grid, symbols=".XO", joint="/"):
    return joint.join("".join(symbols[cell] for cell in row) for row in grid)


def replay(position):
    geometry, played = position.geometry, range(position.ply + 1)
    boards = [Position.from_moves(position.moves[:ply], geometry).board.tolist() for ply in played]
    size = {"columns": geometry.width, "rows": geometry.height, "inarow": geometry.connect}
    # The last step is an illegal action, which leaves the board as it was.
    steps = [[{"action": 9, "observation": {"board": board}}, {}] for board in boards + boards[-1:]]
    return {"configuration": size, "info": {"EpisodeId": 7}, "steps": steps}


SHAPES = {
    "unnamed.csv": "id,partie\n" + each_game("123{n},{}"),
    "headless.csv": each_game("{n},{}"),
    "hashes.csv": "# made today, 2024\n" + each_game("#{n},{}") + "# the end\n",
    "heading.csv": "c1\n" + each_game("{}"),
    "series.csv": ",0\n" + each_game("{n},{}"),
    "title.txt": "My best games\n" + each_game("{}"),
    "counted.csv": lines("moves,game", *(f"{len(game)},{game}" for game in GAMES)),
    "counted-as-floats.csv": lines(
        "moves,board", *(f"{len(g)}.0,{slashed(b)}" for g, b in zip(GAMES, GRIDS, strict=True))
    ),
    "legal.jsonl": lines(*({"legal_moves": [1, 2, 3], "before": board} for board in BOARDS)),
    "packed.csv.bz2": bz2.compress(each_game("{}").encode()),
    "packed.jsonl.xz": lzma.compress(each_game('{{"moves": "{}"}}').encode()),
    "wrapped.json": {"board": "7x6", "tags": ["a"], "games": [{"moves": g} for g in GAMES]},
    "wrapped-strings.json": {"moves": GAMES, "score": [0] * 6},
    "wrapped-boards.json": {"boards": GRIDS.tolist()},
    "pandas.json": json.dumps({"id": dict(enumerate("abcdef")), "moves": dict(enumerate(GAMES))}),
    "nested.jsonl": lines(*({"legal": [1, 2], "state": {"moves": game}} for game in GAMES)),
    "replays.jsonl": lines(*map(replay, POSITIONS)),
    "planes-first.npy": PLANES.astype(np.float32),
    "planes-last.npy": PLANES.transpose(0, 2, 3, 1),
    "planes.jsonl": lines(*({"observation": each} for each in PLANES.astype(int).tolist())),
    "scalars.csv": lines("board", *(f'"{list(grid.ravel())}"' for grid in GRIDS)),
    "row-per-field.csv": lines(
        *("1;" + ";".join(",".join(map(str, row)) for row in grid) for grid in GRIDS)
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_ordinary_shapes_are_read(save, name):
    assert read(save(name, SHAPES[name])) == BOARDS


@pytest.mark.parametrize(
    "row",
    [
        {"moves": GAMES[0], "players": [{"name": "a"}, {"name": "b"}]},
        {"moves": list(map(int, GAMES[0]))},
        {"board": GRIDS[0].tolist()},
        {"state": {"board": slashed(GRIDS[0]).split("/")}},
    ],
)
def test_one_object_is_one_row(save, row):
    assert read(save("in.json", row)) == read(save("in.jsonl", lines(row))) == BOARDS[:1]


def test_any_letter_may_be_the_empty_cell(save):
    for letter in set(ascii_lowercase) - {"r", "y"}:
        for joint in ("", "/", "\n"):
            cells = (f'"{slashed(grid, letter + "RY", joint)}"' for grid in GRIDS)
            path = save("in.csv", lines("board", *cells))
            assert read(path, symbols=f"{letter},R,Y") == BOARDS, (letter, joint)


def test_a_bad_row_changes_neither_the_column_nor_the_other_rows(save, tmp_path):
    planes = PLANES.astype(int).tolist()
    rows = [{"legal_moves": [1, 2], "before": each} for each in [planes[0][:1] * 3, *planes]]
    labelled = data.label(save("in.jsonl", lines(*rows)), tmp_path / "a.parquet", skip_invalid=True)
    assert read_table(labelled)["board"].to_pylist() == BOARDS


ROUNDED = [str(int(float(game + "1212"))) for game in GAMES[2:]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "id,note\n1234,a\n1235,b\n", "found no positions"),
        ("in.csv", "id\n1234567\n", "found no positions"),
        ("in.jsonl", lines({"legal_moves": [1, 2, 3, 4, 5, 6, 7]}), "found no positions"),
        ("in.json", {"legal_moves": [1, 2, 3]}, "found no positions"),
        ("in.csv", "1,4453\n2,445\n", "any of 'column_1', 'column_2'"),
        ("in.csv", "moves,game\n4,4453\n2,44\n", "any of 'moves', 'game'"),
        ("in.csv", "a,b\n" + each_game("{0},{0}"), "any of 'a', 'b'"),
        ("in.csv", "id,moves,mirror\n4453,4435\n", "has 3 fields, but no row has more than 2"),
        ("in.csv", lines("moves", *ROUNDED), "rounding"),
        ("in.jsonl", lines(*({"moves": int(each)} for each in ROUNDED)), "rounding"),
        (
            "in.csv",
            lines(",".join("abcdefghijklmnop"), ",".join("0" * 16)),
            "16 columns hold cells",
        ),
        ("in.json", {"a": [{"moves": "4"}], "b": [{"moves": "4"}]}, "under each of 'a', 'b'"),
        ("in.json", '{\n"moves": "44",\n}', "this is not JSON"),
        ("in.json", '{\n"moves": "44"\n}\n' * 2, "Extra data: line 4"),
        ("in.json", {n: {"moves": "44"} for n in range(2)}, "any of '0.moves', '1.moves'"),
        ("in.json", "[]", "has no rows"),
        ("in.json", "{}", "has no rows"),
        ("in.csv", lines("moves,board", *[f"4,{'.' * 38}X..."] * 2, f"5,{'.' * 42}"), "line 4: "),
        ("in.npy", GRIDS[0], r"shape \(6, 7\)"),
        ("in.jsonl", '{"moves": 44}\n{"moves": ' + "4" * 5000 + "}\n", "too many digits"),
        ("in.jsonl", '{"moves": 44}\n{"moves": 4, "a": "\\ud800"}\n', "half of a character"),
        ("in.csv.xz", b"moves\n44\n" * 9, "is damaged"),
        ("in.npy", np.zeros((4, 3, 6, 7)), r"shape \(4, 3, 6, 7\)"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_could_be_misread_is_refused_with_its_cause(save, name, content, message):
    with pytest.raises(CnsolveError, match=message):
        read(save(name, content))


def test_short_games_are_read_by_name_by_column_or_as_the_first_without_a_header(save):
    expected = [Position.parse("4453").board.tolist()]
    assert read(save("in.csv", "id,moves\n1234,4453\n")) == expected
    assert read(save("in.csv", "id,play\n1234,4453\n"), "play") == expected
    assert read(save("in.csv", "4453,1234,win\n")) == expected


def test_one_long_game_that_a_float_holds_is_no_evidence(save):
    rng = random.Random(1)
    games = (str(random_position(Geometry(), 17, rng)) for _ in range(99))
    game = next(each for each in games if float(each) == int(each))
    assert read(save("in.jsonl", lines({"moves": int(game)}))) == [
        Position.parse(game).board.tolist()
    ]


def test_what_was_inferred_is_told_and_drawn(save, caplog):
    caplog.set_level("INFO", "cnsolve")
    read(save("named.csv", "moves\n44\n"))
    assert not caplog.records
    read(save("in.csv", SHAPES["unnamed.csv"]))
    [told] = caplog.records
    assert "6 rows; the positions are in 'partie'" in told.getMessage()
    caption, *rows = told.drawing.splitlines()
    assert caption.strip() == "Line 2, O to move:"
    assert Position.parse("\n".join(rows)) == POSITIONS[0]


def test_a_question_draws_each_choice(save, tmp_path):
    asked = run_cnsolve("label", save("in.csv", "a,b\n44,5\n"), tmp_path / "out.parquet").stderr
    _, first, second = re.split(r"\n  The first in '[ab]', . to move:\n", asked)
    assert (Position.parse(first), Position.parse(second)) == tuple(
        map(Position.parse, ("44", "5"))
    )


def with_movers(heading, names, symbols=".XO"):
    """The second symbol began in every other pair of rows."""
    rows = [f"board,{heading}"]
    for n, (position, grid) in enumerate(zip(POSITIONS, GRIDS, strict=True)):
        order = [0, 2, 1] if n // 2 % 2 else [0, 1, 2]
        rows += [f"{slashed(np.choose(grid, order), symbols)},{names[order[position.player] - 1]}"]
    return lines(*rows)


@pytest.mark.parametrize(
    ("heading", "names", "symbols"),
    [
        ("to_move", "XO", ".XO"),
        ("Player", "12", "012"),
        ("current_player", "01", "012"),
        ("turn", ("Red", "Yellow"), ".RY"),
        ("task", ("X to move", "O to play and win"), ".XO"),
        ("mark", ("1", "-1"), ("0 ", "1 ", "-1 ")),
    ],
)
def test_who_is_to_move_is_followed_on_request_and_never_contradicted(
    save, tmp_path, heading, names, symbols
):
    path = save("in.csv", with_movers(heading, names, symbols))
    with pytest.raises(DatasetError, match=f'`to_move="{heading}"`'):
        data.label(path, tmp_path / "out.parquet", skip_invalid=True)
    assert read(path, to_move=heading) == BOARDS


def test_a_column_that_agrees_counts_or_is_dismissed_changes_nothing(save):
    even = slashed(GRIDS[1])
    assert read(save("in.csv", f"board,to_move,turn,player\n{even},X,12,Ann\n")) == BOARDS[1:2]
    assert read(save("in.csv", f"board,player\n{even},O\n"), to_move="none") == BOARDS[1:2]
    with pytest.raises(DatasetError, match="'Ann' names no player"):
        read(save("in.csv", f"board,player\n{even},Ann\n"), to_move="player")


@pytest.mark.parametrize(
    ("caption", "symbols"),
    [
        ("O to move", ".OX"),
        ("To move: O", ".OX"),
        ("Last move: 4. It is O's turn.", ".OX"),
        ("Player 2 to play", "021"),
        ("Turn: 2", ".XO"),
        ("Next move: 2", ".XO"),
        ("Yellow to move", ".YR"),
        ("Yellow to move", "⚪🟡🔴"),
        ("🔴 to move", "⚪🔴🟡"),
    ],
)
def test_a_caption_says_who_is_to_move(caption, symbols):
    drawing = slashed(GRIDS[1], symbols, "\n")
    for text in (f"{caption}\n{drawing}", f"{drawing}\n\n{caption}"):
        assert Position.parse(text) == POSITIONS[1]


def test_a_title_is_followed(save):
    assert read(save("in.txt", lines("X to move", slashed(GRIDS[1])))) == BOARDS[1:2]
    path = save("in.txt", lines("Puzzles, O to move", slashed(GRIDS[1], ".OX")))
    assert read(path) == read(path, symbols=".,O,X") == BOARDS[1:2] != read(path, to_move="none")
    with pytest.raises(DatasetError, match="line 2: 'x' is to move"):
        read(save("in.txt", lines("X to move", slashed(GRIDS[0]))))


def test_a_column_may_agree_with_the_caption_of_each_board(save):
    content = f"board,player\n{slashed(GRIDS[1], '.OX')} O to move,"
    assert read(save("in.csv", content + "O")) == BOARDS[1:2]
    with pytest.raises(DatasetError, match="'player' names the wrong player"):
        read(save("in.csv", content + "X"))


def test_a_caption_that_cannot_be_true_is_refused():
    with pytest.raises(PositionError, match="'x' is to move"):
        Position.parse(f"{slashed(GRIDS[0])} X to move")


def test_a_replay_is_one_game_and_names_its_geometry(save, tmp_path):
    game = Position.parse("1233", Geometry(4, 4, 4))
    for content in (replay(game), json.dumps(replay(game))):
        path = save("replay.json", content)
        assert position_in_file(str(path), None, zero_based=True).moves == game.moves
        labelled = data.label(path, tmp_path / "out.parquet", depth=1, overwrite=True)
        [row] = read_table(labelled).to_pylist()
        assert (labelled.geometry, row["moves"]) == (game.geometry, "1233")
        assert row["info"] == {"EpisodeId": 7}


def test_one_position_may_be_the_row_of_a_table(save):
    files = {"a.csv": f"id,moves\n1,{GAMES[0]}", "a.json": {"board": BOARDS[0]}}
    for name, content in files.items():
        assert position_in_file(str(save(name, content)), None) == POSITIONS[0]
    with pytest.raises(PositionError, match="several positions"):
        position_in_file(str(save("b.csv", "id,moves\n1,44\n2,45\n")), None)


def test_users_values_come_out_unchanged(save, tmp_path):
    def labelled(name, content, column):
        out = data.label(save(name, content), tmp_path / "out.parquet", depth=1, overwrite=True)
        return read_table(out)[column].to_pylist()

    notes = ['he said "no" , then left', "two\r\n\r\n# lines", " spaced ", "\ufffd\u2028"]
    cells = ['"he said ""no"" , then left"', '"two\r\n\r\n# lines"', *notes[2:]]
    assert labelled("in.csv", lines("moves,a", *(f"44,{c}" for c in cells)), "a") == notes
    for values in ([True, 0.5], [[True], [0.5]], [{"b": 1}, {"b": False}], [2**60 + 1, 0.5]):
        content = lines(*({"moves": "44", "a": each} for each in values))
        assert labelled("in.jsonl", content, "a") == list(map(json.dumps, values))


@pytest.mark.parametrize("options", [{}, {"every_ply": True}])
def test_each_part_may_have_categories_of_its_own(tmp_path, options):
    (tmp_path / "in").mkdir()
    for part, notes in enumerate(["ab", "cd", "ea"]):
        note, view = pa.array(notes).dictionary_encode(), pa.array(notes, pa.string_view())
        table = pa.table({"moves": ["-", "8" if part == 1 else "-"], "note": note, "view": view})
        pq.write_table(table, tmp_path / "in" / f"{part}.parquet")
    out = data.label(tmp_path / "in", tmp_path / "o.parquet", depth=1, skip_invalid=True, **options)
    labelled = read_table(out)
    assert labelled["note"].to_pylist() == labelled["view"].to_pylist() == list("abcea")


def test_a_column_may_be_all_null_in_one_part(tmp_path):
    (tmp_path / "in").mkdir()
    for part, note in enumerate([None, "a", None]):
        table = pa.table({"state": [{"moves": "44"}], "note": [note]})
        pq.write_table(table, tmp_path / "in" / f"{part}.parquet")
    labelled = read_table(data.label(tmp_path / "in", tmp_path / "out.parquet", depth=1))
    assert labelled["note"].to_pylist() == [None, "a", None]
