"""`cnsolve bot`: a bot for referees that speak the Riddles.io protocol."""

from time import perf_counter
from typing import Annotated

from typer import Argument, Exit

from cnsolve._game.geometry import Geometry
from cnsolve.cli import _options as options
from cnsolve.cli._input.live_lines import live_lines


def bot(
    agent: Annotated[
        str | None,
        Argument(metavar="[AGENT]", help="Who plays.", show_default="the best that time allows"),
    ] = None,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    seed: options.OptionalSeed = None,
    threads: options.Threads = None,
    memory: options.Memory = None,
    book: options.Book = None,
    no_book: options.NoBook = False,
) -> None:
    """Play for a Riddles.io or TheAIGames referee, over stdin and stdout."""
    launched = perf_counter()
    from cnsolve._play.contests.engine_process import STRONGEST, Setup
    from cnsolve.cli._games.bot import BotSession

    geometry, chosen_book = Geometry.parse(board, connect), options.book_choice(book, no_book)
    setup = Setup(geometry, agent or STRONGEST, seed, threads, memory, chosen_book)
    setup.check()
    if not BotSession(setup, perf_counter() - launched).run(live_lines()):
        raise Exit(1)
