"""The picture that `cnsolve inspect --plot` draws."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cnsolve._support.errors import CnsolveError, OptionError
from cnsolve._support.files import refuse_to_replace_inputs, remove_leftovers, written_whole
from cnsolve.data import Summary

_FORMATS = (".png", ".svg", ".pdf")
_COLOURS = {"wins": "#0072b2", "draws": "#bbbbbb", "losses": "#d55e00", "unproven": "#f0e442"}
_CREATOR = "cnsolve inspect"
"""All three formats hold this as plain text, which shows later that the picture is ours."""
_LARGEST_PLOT_BYTES = 4 << 20


def check_path(path: Path, overwrite: bool, inputs: list[Path]) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise OptionError(f"a plot's name ends in {', '.join(_FORMATS)}, unlike {path}")
    if not path.parent.is_dir():
        raise OptionError(f"there is no folder {path.parent} for the plot")
    refuse_to_replace_inputs([path], inputs)
    if path.exists() and not overwrite:
        with path.open("rb") as file:
            if _CREATOR.encode() not in file.read(_LARGEST_PLOT_BYTES):
                raise CnsolveError(
                    f"{path} exists, and cnsolve did not draw it; use --overwrite to replace it"
                )


def draw_outcomes(summary: Summary, path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    plies = [row["ply"] for row in summary.by_ply]
    below = np.zeros(len(plies))
    for name in summary.by_outcome or ["rows"]:
        counts = [row[name] for row in summary.by_ply]
        axes.bar(plies, counts, bottom=below, label=name, color=_COLOURS.get(name))
        below = below + counts
    axes.set(title=f"{summary.rows:,} positions of {summary.geometry}", xlabel="ply", ylabel="rows")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if summary.by_outcome:
        figure.legend(title="The mover", loc="outside right upper")
    remove_leftovers(path)
    with written_whole(path) as temporary:
        figure.savefig(
            temporary, format=path.suffix[1:].lower(), dpi=150, metadata={"Creator": _CREATOR}
        )
