"""`cnsolve bot`: a bot for referees that speak the Riddles.io protocol."""

from time import perf_counter
from typing import Annotated

from typer import Exit

from cnsolve._support.errors import CnsolveError
from cnsolve.cli import _options as options
from cnsolve.cli._command import argument
from cnsolve.cli._output.messages import tell


def bot(
    agent: Annotated[str | None, argument("[AGENT]", "Who plays, if not the strongest.")] = None,
    seed: options.OptionalSeed = None,
    *,
    game: options.GameFlags,
    resources: options.ResourceFlags,
) -> None:
    """Play for a Riddles.io or TheAIGames referee, over stdin and stdout."""
    launched = perf_counter()
    from cnsolve._books.book_file import choose_book
    from cnsolve._play.contests.clock import Clock
    from cnsolve._play.contests.contestant import Contestant
    from cnsolve.cli._games.bot_protocol import RefereeReport, place_disc
    from cnsolve.data._reading.text import live_lines

    choose_book(game.geometry, resources.keywords["book"])  # A bad one is refused before a game.
    referee, has_failed = RefereeReport(game.geometry), False
    contestant = Contestant(resources.solver(game.geometry), agent, seed)
    start_up = perf_counter() - launched  # Charged to the first move, which may have been waiting.
    for number, line in enumerate(live_lines(), 1):
        is_request = False
        try:
            if is_request := referee.hear(line):
                clock, start_up = Clock(referee.bank - start_up, referee.increment), 0
                position = referee.position()
                if contestant.geometry != position.geometry:
                    contestant.close()
                    contestant = Contestant(resources.solver(position.geometry), agent, seed)
                place_disc(contestant.choose(position, clock))
                has_failed |= contestant.has_failed
        except CnsolveError as error:
            if is_request:  # Silence would surely lose.
                place_disc(referee.geometry.width // 2)
            tell(f"line {number}: {error}")
            has_failed = True
    contestant.close()
    if has_failed:
        raise Exit(1)
