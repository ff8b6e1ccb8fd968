"""Datasets of scored positions. The names in `__all__` are public; everything else is private."""

from typing import TYPE_CHECKING

from cnsolve._support.lazy_exports import lazy_exports

if TYPE_CHECKING:
    from cnsolve.data._checking.grade import Accuracy, Grade, grade
    from cnsolve.data._checking.inspect import Summary, inspect
    from cnsolve.data._checking.verify import Verification, verify
    from cnsolve.data._dataset import Dataset
    from cnsolve.data._generate import generate
    from cnsolve.data._label import label
    from cnsolve.data._observations import (
        from_kaggle,
        from_openspiel,
        from_pettingzoo,
        to_kaggle,
        to_openspiel,
        to_pettingzoo,
    )

_EXPORTS = {
    "_dataset": ["Dataset"],
    "_generate": ["generate"],
    "_checking.grade": ["Accuracy", "Grade", "grade"],
    "_checking.inspect": ["Summary", "inspect"],
    "_label": ["label"],
    "_observations": [
        "from_kaggle",
        "from_openspiel",
        "from_pettingzoo",
        "to_kaggle",
        "to_openspiel",
        "to_pettingzoo",
    ],
    "_checking.verify": ["Verification", "verify"],
}

__all__ = [
    "Accuracy",
    "Dataset",
    "Grade",
    "Summary",
    "Verification",
    "from_kaggle",
    "from_openspiel",
    "from_pettingzoo",
    "generate",
    "grade",
    "inspect",
    "label",
    "to_kaggle",
    "to_openspiel",
    "to_pettingzoo",
    "verify",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
