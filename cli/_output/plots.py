"""The picture that `cnsolve inspect --plot` draws."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cnsolve._support.errors import OptionError
from cnsolve._support.files import written_whole
from cnsolve.data import Summary

_FORMATS = (".png", ".svg", ".pdf")
_COLOURS = {"wins": "#0072b2", "draws": "#bbbbbb", "losses": "#d55e00", "rows": "#0072b2"}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise OptionError(f"a plot's name ends in {', '.join(_FORMATS)}, unlike {path}")
    if not path.parent.is_dir():
        raise OptionError(f"there is no folder {path.parent} for the plot")


def draw_outcomes(summary: Summary, path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    plies = [row["ply"] for row in summary.by_ply]
    below = np.zeros(len(plies))
    for name in summary.by_outcome or ["rows"]:
        counts = [row[name] for row in summary.by_ply]
        axes.bar(plies, counts, bottom=below, label=name, color=_COLOURS[name])
        below = below + counts
    axes.set(title=f"{summary.rows:,} positions of {summary.geometry}", xlabel="ply", ylabel="rows")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if summary.by_outcome:
        figure.legend(title="The mover", loc="outside right upper")
    with written_whole(path) as temporary:
        figure.savefig(temporary, format=path.suffix[1:].lower(), dpi=150)
