"""The record of how a dataset was made, kept in each file's metadata and in the manifest."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cnsolve import __version__
from cnsolve._game.geometry import Geometry
from cnsolve._support.errors import DatasetError
from cnsolve.data._storage.parquet import METADATA_KEY, opened
from cnsolve.data._storage.schema import LabelKind

Provenance = dict[str, Any]

FORMAT_VERSION = 2

DIGEST, SAMPLER_DIGEST = "heuristic_digest", "sampler_digest"
"""The options that tell two versions of one heuristic apart. Earlier outputs do not have them."""
_DIGESTED = {DIGEST: "heuristic", SAMPLER_DIGEST: "sampler"}


def new_provenance(
    command: str, geometry: Geometry, labels: LabelKind, seed: int | None, options: dict[str, Any]
) -> Provenance:
    needs_version_2 = labels == "budgeted" or options.get("split_by")
    provenance = {
        "format": 2 if needs_version_2 else 1,  # So earlier releases read all that they can.
        "command": command,
        "geometry": asdict(geometry),
        "labels": labels,
        "seed": seed,
        "options": options,
        "version": __version__,
    }
    return parse_provenance(json.dumps(provenance), "the options")


def parse_provenance(text: str | bytes, origin: object) -> Provenance:
    try:
        provenance: Provenance = json.loads(text)
        if provenance["format"] <= FORMAT_VERSION:
            geometry_of(provenance)
            _settings(provenance)
            return provenance
    except (ValueError, TypeError, KeyError):
        raise DatasetError(f"the record of provenance in {origin} is damaged") from None
    raise DatasetError(f"{origin} is in format {provenance['format']}, which needs a newer cnsolve")


def file_provenance(path: Path) -> Provenance | None:
    with opened(path) as file:
        text = (file.metadata.metadata or {}).get(METADATA_KEY)
    return None if text is None else parse_provenance(text, path)


def geometry_of(provenance: Provenance) -> Geometry:
    return Geometry(**provenance["geometry"])


def differences(old: Provenance, new: Provenance, *, finished: bool = False) -> list[str]:
    """The settings that differ, in words. The program's version is not one of them.

    A record lacks the options that were added after it was written. So that it still matches, a
    new option must record its default as None, False or an empty list. A missing digest is
    unknown, which matters only if rows or labels are still to be added.
    """
    before, after = _settings(old), _settings(new)
    for name in _DIGESTED.keys() - before.keys() if finished else ():
        after.pop(name, None)
    changed = [
        name
        for name in {**before, **after}
        if before.get(name) != after.get(name)
        and (before.get(name) or after.get(name) or (name in before and name in after))
    ]
    if set(changed) <= _DIGESTED.keys():
        options = (_DIGESTED[name] for name in changed)
        return [f"another version of the {option} {after.get(option)}" for option in options]
    return [
        f"{name} {json.dumps(before.get(name))}, not {json.dumps(after.get(name))}"
        for name in changed
        if name not in _DIGESTED
    ]


def _settings(provenance: Provenance) -> dict[str, Any]:
    basics = {name: provenance[name] for name in ("command", "labels", "seed")}
    return {**basics, **provenance["geometry"], **provenance["options"]}
