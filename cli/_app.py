"""The list of commands. Each imports the engines only once it runs, so that help is instant."""

from typing import Annotated

import typer

from cnsolve import __version__
from cnsolve.cli._commands.analyse import analyse
from cnsolve.cli._commands.book import book
from cnsolve.cli._commands.bot import bot
from cnsolve.cli._commands.count import count
from cnsolve.cli._commands.generate import generate, label
from cnsolve.cli._commands.inspect import grade, inspect, verify
from cnsolve.cli._commands.match import match
from cnsolve.cli._commands.play import play
from cnsolve.cli._commands.serve import serve
from cnsolve.cli._commands.solve import solve

app = typer.Typer(
    name="cnsolve",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(analyse)
app.command("analyze", hidden=True)(analyse)
app.command()(generate)
app.command()(label)
app.command()(inspect)
app.command()(verify)
app.command()(grade)
app.command()(solve)
app.command()(count)
app.add_typer(book, name="book")
app.command()(match)
app.command()(play)
app.command()(serve)
app.command()(bot)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cnsolve {__version__}")
        raise typer.Exit


@app.callback()
def _cnsolve(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Solve Connect-N positions exactly, and write scored datasets."""
