"""Files of named arrays, for saved work. Each says what it is for, and has a checksum."""

import io
from pathlib import Path

import numpy as np

from cnsolve._support.files import written_whole
from cnsolve.data._storage.schema import Columns

_ORIGIN = "origin"


def save_arrays(path: Path, arrays: Columns, origin: str) -> None:
    with written_whole(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays, **{_ORIGIN: np.array(origin)})  # type: ignore[arg-type]


def load_arrays(path: Path, *origins: str | None) -> Columns | None:
    """None if the file is damaged, or has none of these origins."""
    content = path.read_bytes()
    try:
        with np.load(io.BytesIO(content)) as archive:
            # numpy reads only as far as an array's header says, and so may miss the CRC.
            if archive.zip.testzip():
                return None
            arrays = dict(archive)
    except Exception:  # Damage makes zipfile and numpy raise errors of a dozen kinds.
        return None
    origin = str(arrays.pop(_ORIGIN)) if _ORIGIN in arrays else None
    return arrays if origin in origins else None
