"""Outputs and unfinished work that another version of cnsolve left."""

import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_support import InterruptedRunError, contents, generate, interrupt_at, read_table
from support import FIXTURES

from cnsolve import DatasetError, data
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve.data._labelling.labeller import Labeller
from cnsolve.data._storage.provenance import DIGEST, SAMPLER_DIGEST, differences


def interrupted(out, **options):
    with pytest.raises(InterruptedRunError):
        generate(out, 100, progress=interrupt_at("writing", 0), **options)


def without_digests(monkeypatch):
    options = property(lambda self: {"depth": self.depth, "heuristic": self.heuristic})
    monkeypatch.setattr(Labeller, "options", options)


def with_other_weights(monkeypatch):
    monkeypatch.setattr(Heuristic, "digest", lambda *_: "other weights")


def test_the_first_releases_output_counts_as_made_with_the_same_options(tmp_path):
    """A new option fails this unless its default is recorded as `differences` asks."""
    out = shutil.copytree(FIXTURES / "dataset-v1", tmp_path / "out")
    generate(out, 40, seed=1, split="2/1/1", progress=lambda *_: pytest.fail("it worked again"))
    assert contents(out) == contents(FIXTURES / "dataset-v1")


@pytest.mark.parametrize(
    ("value", "is_default"), [(None, True), (False, True), ([], True), (True, False), (3, False)]
)
def test_an_option_that_a_record_lacks_had_its_default(one_file, value, is_default):
    old = one_file.provenance
    new = old | {"options": old["options"] | {"later": value}}
    assert (differences(old, new) == []) == (differences(new, old) == []) == is_default


@pytest.mark.parametrize("earlier", [without_digests, with_other_weights])
def test_estimates_of_two_versions_are_not_mixed(tmp_path, monkeypatch, earlier):
    with monkeypatch.context() as patch:
        earlier(patch)
        interrupted(tmp_path / "out", depth=1)
    with pytest.raises(DatasetError, match="begun with another version of the heuristic windows"):
        generate(tmp_path / "out", 100, depth=1)
    assert DIGEST in generate(tmp_path / "out", 100, depth=1, overwrite=True).provenance["options"]


def test_games_of_two_versions_of_a_heuristic_are_not_mixed(tmp_path, monkeypatch):
    options = {"sampler": "minimax:depth=1", "plies": "4:12", "depth": 1}
    with monkeypatch.context() as patch:
        with_other_weights(patch)
        interrupted(tmp_path / "out", **options)
    with pytest.raises(DatasetError, match="begun with another version of the sampler minimax"):
        generate(tmp_path / "out", 100, **options)
    new = generate(tmp_path / "out", 100, overwrite=True, **options).provenance
    old = new | {"options": dict(new["options"])}
    del old["options"][SAMPLER_DIGEST]
    assert differences(old, new, finished=True) == [] != differences(old, new)


def test_finished_estimates_without_a_digest_are_complete(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        without_digests(patch)
        generate(tmp_path / "out", 20, depth=1)
    assert DIGEST not in generate(tmp_path / "out", 20, depth=1).provenance["options"]
    with pytest.raises(DatasetError, match="made with depth 1, not 2; use"):
        generate(tmp_path / "out", 20, depth=2)


def test_finished_estimates_of_other_weights_are_told_apart(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        with_other_weights(patch)
        generate(tmp_path / "out", 20, depth=1)
    with pytest.raises(DatasetError, match="made with another version of the heuristic"):
        generate(tmp_path / "out", 20, depth=1)
    result = data.verify(tmp_path / "out")
    assert (result.ok, result.solved_again) == (True, 0)


def test_exact_labels_saved_before_there_were_seals_are_kept(tmp_path):
    interrupted(tmp_path / "out")
    work, stages = tmp_path / "out/.work", set()
    rows = pq.read_table(work / "round0.tmp").to_pydict()
    rows = pa.table(rows | {"board": pa.array(map(list, rows["board"]), pa.list_(pa.int8(), 42))})
    pq.write_table(rows, work / "round0.tmp", write_page_checksum=True)
    for path in work.glob("labels-*"):
        with np.load(path) as archive:
            scores = archive["move_scores"]
        with path.open("wb") as file:
            np.savez(file, move_scores=scores)
    old = json.loads((FIXTURES / "dataset-v1/_manifest.json").read_text())
    record = json.loads((work / "provenance.tmp").read_text())
    record["options"] = {name: record["options"][name] for name in old["options"]}
    (work / "provenance.tmp").write_text(json.dumps(record))

    resumed = generate(tmp_path / "out", 100, progress=lambda stage, *_: stages.add(stage))
    assert stages == {"writing"}
    assert read_table(resumed) == read_table(generate(tmp_path / "whole", 100))
