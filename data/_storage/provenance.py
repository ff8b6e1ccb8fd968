"""The record of how a dataset was made, kept in each file's metadata and in the manifest."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cnsolve import __version__
from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._support.errors import DatasetError
from cnsolve._support.progress import notices
from cnsolve.data._storage.parquet import METADATA_KEY, opened
from cnsolve.data._storage.schema import LabelKind
from cnsolve.data._storage.splits import BY_POSITION

Provenance = dict[str, Any]

FORMAT_VERSION = 3

DIGEST, SAMPLER_DIGEST = "heuristic_digest", "sampler_digest"
"""The options that tell two versions of one heuristic apart."""
_DIGESTED = {DIGEST: "heuristic", SAMPLER_DIGEST: "sampler"}


def new_provenance(
    command: str, geometry: Geometry, labels: LabelKind, options: dict[str, Any]
) -> Provenance:
    provenance = {
        "format": FORMAT_VERSION,
        "command": command,
        "geometry": asdict(geometry),
        "labels": labels,
        "seed": None,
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
    except (ValueError, TypeError, KeyError, AttributeError):
        raise DatasetError(f"the record of provenance in {origin} is damaged") from None
    raise DatasetError(f"{origin} is in format {provenance['format']}, which needs a newer cnsolve")


def file_provenance(path: Path) -> Provenance | None:
    with opened(path) as file:
        text = (file.metadata.metadata or {}).get(METADATA_KEY)
    return None if text is None else parse_provenance(text, path)


def geometry_of(provenance: Provenance) -> Geometry:
    return Geometry(**provenance["geometry"])


def settled_geometry(path: Path, provenance: Provenance | None, given: Geometry | None) -> Geometry:
    if provenance is None:
        if given is None:
            notices.info("%s names no geometry; assuming %s", path, STANDARD)
        return given or STANDARD
    named = geometry_of(provenance)
    if given not in (None, named):
        raise DatasetError(f"{path} is for {named}, not {given}")
    return named


def options_of(provenance: Provenance | None) -> dict[str, Any]:
    options: dict[str, Any] = provenance["options"] if provenance else {}
    # Formats 1 and 2 record `split_by` only if it is by game.
    is_unsaid = options.get("split") and not options.get("split_by")
    return options | {"split_by": BY_POSITION} if is_unsaid else options


def differences(old: Provenance, new: Provenance) -> str:
    """The first few settings that differ, in words. The versions are not among the settings.

    A record lacks the options that were added after it was written. So that it still matches, a
    new option must record its default as None, False or an empty list. A missing digest matches.
    """
    before, after = _settings(old), _settings(new)
    changed = [
        name
        for name in {**before, **after}
        if before.get(name) != after.get(name)
        and (before.get(name) or after.get(name) or (name in before and name in after))
        and (name in before or name not in _DIGESTED)
    ]
    settings = [
        f"{name} {json.dumps(before.get(name))}, not {json.dumps(after.get(name))}"
        for name in changed
        if name not in _DIGESTED
    ]
    digested = (_DIGESTED[name] for name in changed)
    others = (f"another version of the {option} {after.get(option)}" for option in digested)
    return "; ".join(settings[:3] or others)


def _settings(provenance: Provenance) -> dict[str, Any]:
    basics = {name: provenance[name] for name in ("command", "labels", "seed")}
    return {**basics, **provenance["geometry"], **options_of(provenance)}
