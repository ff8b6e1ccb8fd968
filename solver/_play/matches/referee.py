"""A round robin: every pairing plays the same openings, from both sides."""

import itertools
import math
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from random import Random
from time import perf_counter
from typing import NamedTuple, cast

from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._game.position import Position
from cnsolve._play.agents.names import AgentSpec, agent_spec
from cnsolve._play.agents.protocol import AnyAgent
from cnsolve._play.host import Answer, Host, HostEndedError, LocalHost, Seat
from cnsolve._play.matches.results import GameRecord, Pairing
from cnsolve._solver import Solver
from cnsolve._support.errors import AgentError, OptionError
from cnsolve._support.limits import MAX_MATCH_GAMES, MIN_MEMORY, positive_seconds, whole_number
from cnsolve._support.progress import Progress, notices, unreported
from cnsolve._support.resources import memory_budget, thread_count
from cnsolve._support.stopping import Stop
from cnsolve._support.threads import run_workers

_SIDES = ("a", "b")
_GRACE_SECONDS = 0.5
"""How long a late agent is waited for. That is quicker than ending its process for a new one."""


def play_match(
    agents: Sequence[AnyAgent],
    geometry: Geometry = STANDARD,
    *,
    games: int = 100,
    seed: int = 0,
    opening_plies: int = 0,
    move_time: float | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | str | os.PathLike[str] = True,
    progress: Progress | None = None,
) -> list[Pairing]:
    """Plays `games` games between every two of the agents, who take turns to move first.

    An illegal move, an exception or a move that takes over `move_time` seconds forfeits a game.
    If an agent is not a name but a function or an object, all games are played on this thread.
    """
    if isinstance(agents, str) or len(agents) < 2:
        raise OptionError("a match needs at least two agents")
    specs = [agent_spec(agent) for agent in agents]
    is_local = any(spec.code is not None for spec in specs)
    pairs = list(itertools.combinations(range(len(agents)), 2))
    games = whole_number("`games`", games, 1, MAX_MATCH_GAMES // len(pairs))
    total = games * len(pairs)
    workers = min(thread_count(threads), 1 if is_local else total)
    share = max(MIN_MEMORY, memory_budget(memory) // workers)
    solver = Solver(geometry, threads=1, memory=share, book=book)
    referee = _Referee(
        geometry,
        whole_number("`seed`", seed, 0),
        whole_number("`opening_plies`", opening_plies, 0, geometry.cells - 1),
        math.inf if move_time is None else positive_seconds("`move_time`", move_time),
    )
    for spec in specs:
        if not spec.is_users_code:  # Compiled once here, the kernels are cached for every host.
            spec.prepare(solver)

    played: dict[int, _Played] = {}
    numbers, stop = itertools.count(), Stop()
    hosts = [(LocalHost if is_local else Host)(solver) for _ in range(workers)]

    def tick() -> None:
        (progress or unreported)(len(played), total)

    def work(worker: int) -> None:
        _seat(hosts[worker], [Seat(spec, 0) for spec in specs])  # A bad agent is refused at once.
        while (number := next(numbers)) < total and not stop.is_set():
            a, b = pairs[number // games]
            played[number] = referee.play(hosts[worker], specs[a], specs[b], number % games)
            if is_local:
                tick()

    with ExitStack() as cleanup:
        for host in hosts:
            cleanup.callback(host.close)
        if is_local:
            work(0)
        else:
            run_workers(work, workers, stop, tick)

    names, in_order = _names(agents, specs), (played[number] for number in range(total))
    pairings = [
        referee.pairing(names[a], names[b], list(itertools.islice(in_order, games)))
        for a, b in pairs
    ]
    for pairing in pairings:
        _warn_of_repeats(pairing)
    return pairings


def _names(agents: Sequence[AnyAgent], specs: list[AgentSpec]) -> list[str]:
    """Functions and objects of the same name, such as two lambdas, are numbered by their place."""
    names = [
        each if isinstance(each, str) else str(spec)
        for each, spec in zip(agents, specs, strict=True)
    ]
    return [
        f"{name} {place}" if spec.code is not None and names.count(name) > 1 else name
        for place, (name, spec) in enumerate(zip(names, specs, strict=True), 1)
    ]


def _warn_of_repeats(pairing: Pairing) -> None:
    if 2 * pairing.distinct_games < len(pairing.games):
        notices.warning(
            "only %d of the %d games between %s and %s differ, so the rate says little; "
            "`opening_plies=%d` would vary them",
            *(pairing.distinct_games, len(pairing.games), pairing.a, pairing.b),
            max(4, pairing.opening_plies + 2),
        )


class _Played(NamedTuple):
    record: GameRecord
    seconds: dict[str, float]
    turns: dict[str, int]


@dataclass(frozen=True)
class _Referee:
    geometry: Geometry
    seed: int
    opening_plies: int
    move_time: float

    def play(self, host: Host, a: AgentSpec, b: AgentSpec, game: int) -> _Played:
        """A game depends on the seed and its number, and not on who else is in the match."""
        by_player = _SIDES[::-1] if game % 2 else _SIDES
        position = self._opening(Random(f"{self.seed} opening {game // 2}"))
        seeds = Random(f"{self.seed} game {game}")
        seconds, turns = dict.fromkeys(_SIDES, 0.0), dict.fromkeys(_SIDES, 0)
        _seat(host, [Seat(spec, seeds.getrandbits(32)) for spec in (a, b)])

        winner = forfeit = None
        while not position.is_over and not forfeit:
            side = by_player[position.player - 1]
            choice, taken = self._ask(host, side, position)
            seconds[side] += taken
            turns[side] += 1
            if isinstance(choice, str):
                winner, forfeit = by_player[2 - position.player], choice
            else:
                position = position.play(choice)
                winner = side if position.winner else None
        record = GameRecord(
            first=by_player[0], moves=position.moves or (), winner=winner, forfeit=forfeit
        )
        return _Played(record, seconds, turns)

    def pairing(self, a: str, b: str, played: list[_Played]) -> Pairing:
        def ms_per_move(side: str) -> float:
            turns = sum(game.turns[side] for game in played)
            return 1000 * sum(game.seconds[side] for game in played) / max(1, turns)

        return Pairing(
            a=a,
            b=b,
            games=tuple(game.record for game in played),
            a_ms_per_move=ms_per_move("a"),
            b_ms_per_move=ms_per_move("b"),
            opening_plies=self.opening_plies,
        )

    def _opening(self, random: Random) -> Position:
        """Random moves that leave no win in one. It stops early if there is no such move."""
        position = Position(self.geometry)
        for _ in range(self.opening_plies):
            columns = random.sample(position.legal_moves, len(position.legal_moves))
            quiet = next(filter(_is_quiet, map(position.play, columns)), None)
            if quiet is None:
                break
            position = quiet
        return position

    def _ask(self, host: Host, side: str, position: Position) -> tuple[int | str, float]:
        """The column, or else the reason for a forfeit; and the seconds taken."""
        too_slow, started = f"it took more than {self.move_time:g} s", perf_counter()
        host.ask(_SIDES.index(side), position)
        try:
            choice, seconds = cast(Answer, host.reply(self.move_time + _GRACE_SECONDS))
        except TimeoutError:
            host.end_process()
            return too_slow, perf_counter() - started
        except HostEndedError:
            return "its process ended", perf_counter() - started
        if seconds > self.move_time:
            return too_slow, seconds
        return choice.reason if isinstance(choice, AgentError) else choice, seconds


def _seat(host: Host, seats: list[Seat]) -> None:
    host.seat(seats)
    host.reply()


def _is_quiet(position: Position) -> bool:
    replies = (position.play(column) for column in position.legal_moves)
    return not position.is_over and not any(reply.winner for reply in replies)
