"""`rate`: an agent's Elo on the ladder, and how well it moved in those games."""

import os
import statistics
from contextlib import closing
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from cnsolve._game.geometry import STANDARD, Geometry, checked_geometry
from cnsolve._game.position import Position
from cnsolve._grading.accuracy import Accuracy, Tally
from cnsolve._grading.marks import NO_COLUMN, Guesses, marks_of
from cnsolve._play.agents.protocol import AnyAgent
from cnsolve._play.host import Host
from cnsolve._play.matches.entrants import entrants_of
from cnsolve._play.matches.ladder import FEWEST_GAMES, LADDER, OPENING_PLIES, USUAL_GAMES, climb
from cnsolve._play.matches.referee import Referee, Terms
from cnsolve._play.matches.results import GameRecord, Pairing
from cnsolve._solver import Solver
from cnsolve._support.errors import AgentError, OptionError
from cnsolve._support.limits import MAX_MATCH_GAMES, whole_number
from cnsolve._support.progress import Progress, unreported
from cnsolve._support.statistics import Interval

PHASES = ("opening", "middle", "end")
PHASE_PLIES = STANDARD.cells // len(PHASES)
_GAMES_AT_ONCE = 256
_POINTS = {"a": 1, None: 0.5, "b": 0}


@dataclass(frozen=True, kw_only=True)
class Strength:
    """What `rate` found. A mistake is a move that gives up a win or a draw, or is illegal."""

    name: str
    elo: float | None
    """`random` is 0. None if the agent is `at_top`, or lost every game."""
    interval: Interval | None
    at_top: bool
    """Whether it made no mistake, so that no game can tell how strong it is."""
    decisive: Accuracy | None
    """Over its moves in the positions where the choice of move changes the outcome."""
    by_phase: dict[str, Accuracy]
    """The same in the opening, the middle and the end: plies up to 13, up to 27 and later."""
    first_mistake: int | None
    """The median ply of its first mistake, over the games that have one."""
    games_with_mistake: int
    pairings: tuple[Pairing, ...] = field(repr=False)
    """The games against each step of the ladder that it met. The agent is always `a`."""

    @property
    def games(self) -> tuple[GameRecord, ...]:
        return tuple(game for pairing in self.pairings for game in pairing.games)

    def to_dict(self) -> dict[str, Any]:
        results = ("a_wins", "b_wins", "draws")
        return vars(self) | {
            "interval": self.interval and list(self.interval),
            "decisive": self.decisive and self.decisive.to_dict(),
            "by_phase": {phase: each.to_dict() for phase, each in self.by_phase.items()},
            "games": len(self.games),
            "pairings": [
                {"b": each.b, "b_elo": LADDER[each.b], **{n: getattr(each, n) for n in results}}
                for each in self.pairings
            ],
        }


def rate(
    agent: AnyAgent,
    geometry: Geometry = STANDARD,
    *,
    games: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | str | os.PathLike[str] = True,
    progress: Progress | None = None,
) -> Strength:
    """Rates an agent on a fixed scale, by playing it against opponents of known strength.

    By default it plays 400 games, and more if the interval is still wider than 40 Elo each way.
    The agent is called on this thread. An illegal move loses a game, and an exception is passed on.
    """
    if checked_geometry(geometry) != STANDARD:
        raise OptionError(
            f"ratings are for {STANDARD} only; on {geometry}, compare agents in a match "
            "(cnsolve match, or play_match)"
        )
    if games is not None:
        games = whole_number("`games`", games, FEWEST_GAMES, MAX_MATCH_GAMES)
    [entrant] = entrants_of([agent])
    terms = Terms(STANDARD, whole_number("`seed`", seed, 0), OPENING_PLIES, raises_errors=True)
    referees = {step.name: Referee(terms, entrant, step) for step in entrants_of([*LADDER])}
    solver = Solver(threads=threads, memory=memory, book=book)
    decisive, mistakes = Tally(len(PHASES), game_rows=STANDARD.cells // 2), list[int]()

    def play(step: str, numbers: range) -> list[float]:
        referee = referees[step]
        for batch in referee.batches(numbers, _GAMES_AT_ONCE):
            ended = {number: referee.games[number] for number in referee.play(host, batch)}
            mistakes.extend(_mark_moves(solver, ended, decisive))
            (progress or unreported)(batch.stop, max(numbers.stop, games or USUAL_GAMES))
        return [_POINTS[referee.games[number].winner] for number in numbers]

    with closing(Host(solver)) as host:
        entrant.load(host)
        try:
            elo, interval = climb(play, games)
        except AgentError as error:
            raise AgentError(error.position, error.reason + entrant.hint) from error.__cause__

    pairings = [referee.pairing() for referee in referees.values() if referee.games]
    records = [game for pairing in pairings for game in pairing.games]
    entrant.warn_of_forfeits(records, "a", "the ladder")
    by_phase = decisive.by_group()
    is_measured = mistakes and any(pairing.a_rate for pairing in pairings)
    return Strength(
        name=entrant.name,
        elo=elo if is_measured else None,
        interval=interval if is_measured else None,
        at_top=not mistakes,
        decisive=decisive.overall() if by_phase else None,
        by_phase={PHASES[phase]: each for phase, each in by_phase.items()},
        first_mistake=statistics.median_low(mistakes) if mistakes else None,
        games_with_mistake=len(mistakes),
        pairings=tuple(pairings),
    )


def _mark_moves(solver: Solver, games: dict[int, GameRecord], decisive: Tally) -> list[int]:
    """Tallies side a's moves that matter, as `grade` would. Gives each game's first mistake."""
    turns = []
    for number, game in sorted(games.items()):
        columns = [*game.moves, *([NO_COLUMN] if game.forfeit else [])]
        positions = list(accumulate(game.moves, Position.play, initial=Position()))
        for ply in range(OPENING_PLIES + number % 2, len(columns), 2):
            turns.append((number, ply, positions[ply].board, columns[ply]))
    if not turns:
        return []
    numbers, plies, boards, moves = map(np.array, zip(*turns, strict=True))
    outcomes = solver.move_score_boards(boards, weak=True)
    marks = marks_of(Guesses(moves), outcomes, STANDARD.cells - plies, is_weak=True)
    matters, is_wrong = marks["random_keeps_outcome"] < 1, marks["keeps_outcome"] == 0
    kept = {name: each[matters] for name, each in marks.items()}
    decisive.add(plies[matters] // PHASE_PLIES, numbers[matters], kept)
    _, firsts = np.unique(numbers[is_wrong], return_index=True)
    return list(plies[is_wrong][firsts].tolist())
