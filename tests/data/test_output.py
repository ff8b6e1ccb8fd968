import errno
import json
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from damage import killed
from data_support import (
    LATE,
    InterruptedRunError,
    generate,
    interrupt_at,
    read_rows,
    read_table,
    work_file,
)
from support import COMMAND, run_cnsolve

from cnsolve import DatasetError, OptionError, data
from cnsolve.data._labels.exact import ExactLabels
from cnsolve.data._storage import parquet, shard_writer
from cnsolve.data._storage.dataset_files import shard_name

FOLDER_OPTIONS = {"seed": 2, "split": "80/10/10", "split_by": "position", "shard_rows": 700}

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and rlimits")


def files_in(path):
    return sorted(str(each.relative_to(path).as_posix()) for each in path.rglob("*.*"))


def interrupted(path, stage, rows, **options):
    with pytest.raises(InterruptedRunError):
        generate(path, 2000, progress=interrupt_at(stage, rows), **FOLDER_OPTIONS, **options)


def test_a_folder_holds_full_shards_by_split_and_a_manifest(folder):
    shards = [f"train/part-0000{number}.parquet" for number in range(3)]
    shards += ["validation/part-00000.parquet", "test/part-00000.parquet"]
    assert files_in(folder.path) == sorted(["_manifest.json", *shards])
    manifest = json.loads((folder.path / "_manifest.json").read_text())
    assert [shard["path"] for shard in manifest["shards"]] == shards
    assert [shard["rows"] for shard in manifest["shards"]][:2] == [700, 700]
    for name, share in (("train", 1600), ("validation", 200), ("test", 200)):
        splits = pq.read_table(folder.path / name)["split"].to_pylist()
        assert set(splits) == {name}
        assert abs(len(splits) - share) < 60


@pytest.mark.parametrize("split", [None, "1/1/0"])
def test_shards_keep_their_order_when_their_numbers_gain_a_digit(tmp_path, monkeypatch, split):
    def moves_in(path):
        return read_table(data.Dataset(path))["moves"].to_pylist()

    options = {"shard_rows": 5, "split": split, "rows_per_game": 1}
    usual = generate(tmp_path / "usual", 40, **options).path
    monkeypatch.setattr(shard_writer, "shard_name", lambda number: shard_name(99_998 + number))
    out = generate(tmp_path / "out", 40, **options).path
    assert list(out.rglob("part-100000.parquet"))
    assert moves_in(out) == moves_in(usual)
    if split:
        assert moves_in(out / "train") == moves_in(usual / "train")
    (out / "_manifest.json").unlink()
    assert moves_in(out) == moves_in(usual)
    assert moves_in(data.label(out, tmp_path / "a.parquet", depth=1).path) == moves_in(usual)


def test_no_shard_is_empty(tmp_path):
    dataset = generate(tmp_path / "out", 10, split="1/0/0", shard_rows=5)
    assert files_in(dataset.path)[1:] == ["train/part-00000.parquet", "train/part-00001.parquet"]


def test_a_position_and_its_mirror_are_in_one_split_in_every_dataset(tmp_path):
    found = {}
    for seed, split in enumerate(["2/1/1", (50, 25, 25), "0.5/.25/.25"]):
        dataset = generate(
            tmp_path / str(seed),
            100,
            plies="3:3",
            depth=1,
            seed=seed,
            split=split,
            split_by="position",
        )
        for row in read_rows(dataset):
            rows = [row["board"][at : at + 7] for at in range(0, 42, 7)]
            key = min(str(rows), str([each[::-1] for each in rows]))
            assert found.setdefault(key, row["split"]) == row["split"]
    assert len(set(found.values())) == 3


@pytest.mark.parametrize(("stage", "rows"), [("sampling", 1), ("labelling", 900), ("writing", 1)])
def test_an_interrupted_run_resumes_to_the_same_rows(folder, tmp_path, stage, rows):
    interrupted(tmp_path / "out", stage, rows)
    assert all(name.endswith((".work", ".tmp")) for name in files_in(tmp_path / "out"))
    with pytest.raises(DatasetError, match="unfinished"):
        data.Dataset(tmp_path / "out")
    resumed = generate(tmp_path / "out", 2000, threads=2, **FOLDER_OPTIONS)
    assert read_table(resumed) == read_table(folder)
    assert files_in(resumed.path) == files_in(folder.path)


def test_resuming_labels_only_what_is_missing(folder, tmp_path, monkeypatch):
    interrupted(tmp_path / "out", "writing", 0)
    work_file(tmp_path / "out", "-0-64").unlink()
    labelled, answers = [], ExactLabels.solve

    def counted(self, solver, boards, **watch):
        labelled.append(len(boards))
        return answers(self, solver, boards, **watch)

    monkeypatch.setattr(ExactLabels, "solve", counted)
    assert read_table(generate(tmp_path / "out", 2000, **FOLDER_OPTIONS)) == read_table(folder)
    assert sum(labelled) == 64


def test_a_run_of_several_rounds_resumes_to_the_same_rows(tmp_path):
    whole, rounds = generate(tmp_path / "whole", 270, balance=True), []

    def stop_in_second_round(stage, done, total):
        rounds.append(stage == "labelling" and total != 270 and done > 100)
        if rounds[-1]:
            raise InterruptedRunError

    with pytest.raises(InterruptedRunError):
        generate(tmp_path / "out", 270, balance=True, progress=stop_in_second_round)
    assert read_table(generate(tmp_path / "out", 270, balance=True)) == read_table(whole)


@pytest.mark.parametrize("name", ["-0-64", "positions-round0-0"])
def test_damaged_work_is_noticed_and_redone(folder, tmp_path, name, caplog):
    interrupted(tmp_path / "out", "labelling", 900)
    path = work_file(tmp_path / "out", name)
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)
    assert read_table(generate(tmp_path / "out", 2000, **FOLDER_OPTIONS)) == read_table(folder)
    assert caplog.text.count("damaged;") == 1
    assert f"{path} was damaged; doing that work again" in caplog.messages


@pytest.mark.parametrize("record", [b"", b"{", "other seed"])
def test_damage_to_the_record_of_a_run_costs_no_labels(tmp_path, record):
    interrupted(tmp_path / "out", "writing", 0)
    path, stages = work_file(tmp_path / "out", "begun"), set()
    path.write_bytes(
        path.read_bytes().replace(b'"seed": 2', b'"seed": 3') if record == "other seed" else record
    )
    generate(tmp_path / "out", 2000, progress=lambda stage, *_: stages.add(stage), **FOLDER_OPTIONS)
    assert stages == {"writing"}


@pytest.mark.parametrize("name", ["out", "out.parquet"])
def test_a_complete_output_is_left_alone_and_other_options_are_refused(tmp_path, name):
    first = generate(tmp_path / name, 20)
    rows, written = read_table(first), first.files[0].stat().st_mtime_ns
    generate(tmp_path / name, 20, threads=2, memory="4MB")
    with pytest.raises(DatasetError, match=r"made with seed 0, not 1; use `overwrite=True`"):
        generate(tmp_path / name, 20, seed=1)
    assert first.files[0].stat().st_mtime_ns == written
    assert read_table(generate(tmp_path / name, 20, seed=1, overwrite=True)) != rows
    assert not list(tmp_path.rglob("*.work"))


def test_other_options_do_not_discard_unfinished_labels(tmp_path):
    interrupted(tmp_path / "out", "labelling", 900)
    with pytest.raises(DatasetError, match="begun with"):
        generate(tmp_path / "out", 5)
    assert files_in(generate(tmp_path / "out", 5, overwrite=True).path) == [
        "_manifest.json",
        "part-00000.parquet",
    ]


def test_overwriting_keeps_the_old_output_until_the_new_is_ready(folder, tmp_path):
    old = generate(tmp_path / "out", 30, shard_rows=4)
    (old.path / "README.md").write_text("mine")
    interrupted(old.path, "writing", 1, overwrite=True)
    assert data.verify(old.path).rows == 30
    generate(old.path, 2000, **FOLDER_OPTIONS)
    assert files_in(old.path) == ["README.md", *files_in(folder.path)]


def test_other_peoples_files_are_not_replaced(tmp_path):
    (tmp_path / "notes.parquet").write_text("mine")
    with pytest.raises(DatasetError, match="`overwrite"):
        generate(tmp_path / "notes.parquet", 5)
    with pytest.raises(DatasetError, match="holds other files"):
        generate(tmp_path, 5, overwrite=True)
    assert files_in(tmp_path) == ["notes.parquet"]
    assert (tmp_path / "notes.parquet").read_text() == "mine"


def test_a_damaged_output_does_not_pass_for_complete(folder, tmp_path):
    copy = shutil.copytree(folder.path, tmp_path / "copy")
    (copy / "test/part-00000.parquet").write_bytes(b"")
    with pytest.raises(DatasetError, match="checksum; use `overwrite=True`"):
        generate(copy, 2000, **FOLDER_OPTIONS)


@pytest.mark.parametrize("name", ["out", "out.parquet"])
def test_a_second_run_on_the_same_output_is_refused(tmp_path, name):
    refusals = []

    def intrude(stage, done, total):
        with pytest.raises(
            DatasetError, match=r"another run is writing .* holds .*lock"
        ) as refusal:
            generate(tmp_path / name, 20, overwrite=True)
        refusals.append(refusal)

    assert generate(tmp_path / name, 20, progress=intrude).rows == 20
    assert refusals


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_without_flock_a_job_that_was_killed_on_another_host_resumes(tmp_path, monkeypatch):
    def no_flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    def on_another_host():
        monkeypatch.setattr("socket.gethostname", lambda: "another")
        generate(tmp_path / "out", 20, progress=lambda *_: signal.raise_signal(signal.SIGKILL))

    monkeypatch.setattr("fcntl.flock", no_flock)
    monkeypatch.setattr("cnsolve._support.files._LEASE_SECONDS", 1)
    assert killed(on_another_host, tmp_path, seconds=600)
    assert "another" in (tmp_path / "out/.work/lock.lease").read_text()
    assert files_in(generate(tmp_path / "out", 20).path) == ["_manifest.json", "part-00000.parquet"]


def test_a_disk_that_fills_up_among_the_shards_leaves_none(folder, tmp_path, monkeypatch):
    add_seal = parquet.add_seal

    def fill_up(path):
        if pq.read_metadata(path).num_rows < 700:
            raise OSError(errno.ENOSPC, "No space left on device")
        add_seal(path)

    with monkeypatch.context() as patch:
        patch.setattr(parquet, "add_seal", fill_up)
        with pytest.raises(OSError, match="No space") as raised:
            generate(tmp_path / "out", 2000, **FOLDER_OPTIONS)
    assert raised.value.filename == str(tmp_path / "out")
    assert not list(tmp_path.rglob("*.parquet"))
    assert read_table(generate(tmp_path / "out", 2000, **FOLDER_OPTIONS)) == read_table(folder)


@posix_only
def test_a_failed_write_is_one_line_and_resumes(one_file, tmp_path):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (one_file.path.stat().st_size - 999,) * 2)

    out = tmp_path / "out.parquet"
    arguments = ("generate", out, "--rows", 900, "--seed", 1, "--plies", LATE)
    failed = run_cnsolve(*arguments, preexec_fn=limit_file_size)
    assert (failed.returncode, failed.stderr) == (1, f"cnsolve: {out}: File too large\n")
    assert not out.exists()
    assert read_table(generate(out, 900, seed=1)) == read_table(one_file)


def started(out, *arguments):
    """The command, once it has labelled something."""
    command = [*COMMAND, "generate", str(out), *map(str, arguments)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    before = len(list(out.glob(".work/*-answers-*")))
    while process.poll() is None and len(list(out.glob(".work/*-answers-*"))) <= before:
        time.sleep(0.005)
    return process


@posix_only
def test_ctrl_c_ends_with_130_and_kill_9_loses_nothing(tmp_path):
    whole = generate(tmp_path / "whole", 12_000, plies="24:36")
    for sent, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        process = started(tmp_path / "out", "--rows", 12_000, "--plies", "24:36", "--seed", 0)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == status
    assert read_table(generate(tmp_path / "out", 12_000, plies="24:36")) == read_table(whole)


@pytest.mark.parametrize("sizes", [[900], [7] * 100, [1, 500, 3, 300]])
def test_row_groups_of_wide_rows_are_bounded_by_bytes(tmp_path, monkeypatch, sizes):
    monkeypatch.setattr(parquet, "row_groups", partial(parquet.row_groups, most_bytes=100_000))
    notes = [f"{row:04}" * 250 for row in range(sum(sizes))]
    whole, starts = pa.table({"note": notes}), [0, *accumulate(sizes)]
    parquet.write_tables(tmp_path / "a.parquet", map(whole.slice, starts, sizes), {}, 1)
    groups = list(parquet.read_tables(tmp_path / "a.parquet"))
    assert pa.concat_tables(groups)["note"].to_pylist() == notes
    assert {len(group) for group in groups[:-1]} == {99}


@pytest.mark.parametrize("distinct", [1, 900])
def test_wide_rows_are_read_a_few_at_a_time(tmp_path, monkeypatch, distinct):
    monkeypatch.setattr(parquet, "_READ_BYTES", 100_000)
    notes = [f"{row % distinct:04}" * 250 for row in range(900)]
    pq.write_table(pa.table({"note": notes}), tmp_path / "a.parquet")
    tables = list(parquet.read_tables(tmp_path / "a.parquet"))
    assert pa.concat_tables(tables)["note"].to_pylist() == notes
    assert 90_000 < max(table.nbytes for table in tables) <= 101_000


@pytest.mark.parametrize("name", ["g.csv", "g.JSONL", "g.npz", "g.csv.gz", "-"])
def test_the_name_of_another_format_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OptionError, match=r"writes Parquet.* end the name in \.parquet"):
        generate(name, 5)
    assert list(tmp_path.iterdir()) == []
