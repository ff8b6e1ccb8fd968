"""`cnsolve match`: a round robin between agents."""

import json
import re
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import format_moves
from cnsolve._support.errors import OptionError
from cnsolve.cli import _options as options
from cnsolve.cli._output.messages import printable, progress_bar, tell

if TYPE_CHECKING:
    from cnsolve._play.matches.results import Pairing

_HEADINGS = ["A", "B", "A wins", "B wins", "Draws", "A's rate", "95% interval", "A ms", "B ms"]
_NAME_COLUMNS = 2
_REASONS_SHOWN = 3


def match(
    agents: Annotated[
        list[str],
        Argument(
            metavar="AGENT AGENT...",
            help="random, rules, minimax:depth=4,heuristic=windows, perfect, best:time=1 "
            "or python:MODULE:NAME.",
            show_default=False,
        ),
    ],
    games: Annotated[int, Option("--games", metavar="N", help="Games in each pairing.")] = 100,
    seed: options.Seed = 0,
    opening_plies: Annotated[
        int,
        Option(
            "--opening-plies",
            metavar="N",
            help="Begin with N random moves. Each opening is played from both sides.",
        ),
    ] = 0,
    move_time: Annotated[
        float | None,
        Option(
            "--move-time", metavar="SECONDS", help="A move that takes longer forfeits the game."
        ),
    ] = None,
    as_json: options.Json = False,
    markdown: Annotated[bool, Option("--markdown", help="Print a Markdown table.")] = False,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    zero_based: options.ZeroBased = False,
    book: options.Book = None,
    no_book: options.NoBook = False,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Play every pairing of the agents, colours alternating."""
    from cnsolve._play.matches.referee import play_match

    if as_json and markdown:
        raise OptionError("give --json or --markdown, not both")
    geometry = Geometry.parse(board, connect)
    with progress_bar("games") as progress:
        pairings = play_match(
            agents,
            geometry,
            games=games,
            seed=seed,
            opening_plies=opening_plies,
            move_time=move_time,
            threads=threads,
            memory=memory,
            book=options.book_choice(book, no_book),
            progress=progress,
        )

    if as_json:
        settings = {"seed": seed, "opening_plies": opening_plies, "move_time": move_time}
        described = [_described(pairing, geometry, zero_based) for pairing in pairings]
        print(json.dumps(vars(geometry) | settings | {"pairings": described}))
    else:
        print((_as_markdown if markdown else _as_table)([_row(pairing) for pairing in pairings]))
    for pairing in pairings:
        _report_forfeits(pairing)


def _described(pairing: "Pairing", geometry: Geometry, zero_based: bool) -> dict[str, Any]:
    names = ["a", "b", "a_wins", "b_wins", "draws", "a_rate", "a_rate_interval"]
    names += ["a_ms_per_move", "b_ms_per_move"]
    games = [
        vars(game) | {"moves": format_moves(geometry, game.moves, zero_based=zero_based)}
        for game in pairing.games
    ]
    return {name: getattr(pairing, name) for name in names} | {"games": games}


def _row(pairing: "Pairing") -> list[str]:
    lowest, highest = pairing.a_rate_interval
    return [
        *map(printable, (pairing.a, pairing.b)),
        *map(str, (pairing.a_wins, pairing.b_wins, pairing.draws)),
        f"{pairing.a_rate:.1%}",
        f"{100 * lowest:.1f}-{highest:.1%}",
        f"{pairing.a_ms_per_move:.2f}",
        f"{pairing.b_ms_per_move:.2f}",
    ]


def _as_table(rows: list[list[str]]) -> str:
    return "\n".join("  ".join(row) for row in _aligned([_HEADINGS, *rows]))


def _as_markdown(rows: list[list[str]]) -> str:
    for row in rows:
        row[:_NAME_COLUMNS] = (
            re.sub(r"([][\\`*_|<>&~])", r"\\\1", name) for name in row[:_NAME_COLUMNS]
        )
    rule = ["---"] * _NAME_COLUMNS + ["--:"] * (len(_HEADINGS) - _NAME_COLUMNS)
    return "\n".join(f"| {' | '.join(row)} |" for row in _aligned([_HEADINGS, rule, *rows]))


def _aligned(rows: list[list[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [
            text.ljust(width) if index < _NAME_COLUMNS else text.rjust(width)
            for index, (text, width) in enumerate(zip(row, widths, strict=True))
        ]
        for row in rows
    ]


def _report_forfeits(pairing: "Pairing") -> None:
    for loser, rival, rivals_side in ((pairing.a, pairing.b, "b"), (pairing.b, pairing.a, "a")):
        reasons = Counter(
            game.forfeit for game in pairing.games if game.forfeit and game.winner == rivals_side
        )
        if reasons:
            commonest = reasons.most_common(_REASONS_SHOWN)
            causes = "; ".join(f"in {count} {reason}" for reason, count in commonest)
            tell(
                f"{loser} forfeited {reasons.total()} of {len(pairing.games)} games "
                f"against {rival}: {causes}"
            )
