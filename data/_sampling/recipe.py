"""The options of `generate` that decide which positions it chooses, checked and filled in."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import Lines, blank_lines
from cnsolve._heuristics.catalogue import heuristic_for
from cnsolve._play.agents.names import AgentSpec, agent_spec
from cnsolve._play.agents.protocol import AnyAgent
from cnsolve._support.errors import OptionError
from cnsolve._support.limits import MAX_ROWS, real_number, whole_number
from cnsolve.data._labels.base import Labels
from cnsolve.data._storage.dataset_files import fingerprint
from cnsolve.data._storage.provenance import SAMPLER_DIGEST
from cnsolve.data._storage.splits import BY_GAME, BY_POSITION
from cnsolve.data._stored import StoredDataset

CAREFUL, RANDOM, ALL = "careful", "random", "all"

_AGENT_RANDOMNESS = 0.1
_UNRECORDED = ("geometry", "agent", "given_openings", "excluded")
_LABEL_FILTERS = ("decisive", "balance", "win_in", "one_best")

PlyRange = tuple[int, int] | int | str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    geometry: Geometry
    rows: int | None
    plies: tuple[int, int]
    sampler: str
    agent: AgentSpec | None
    """The sampler, if that is an agent."""
    randomness: float | None
    rows_per_game: int | None
    no_win_in_one: bool
    decisive: bool
    balance: bool
    win_in: tuple[int, int] | None
    one_best: bool
    split: list[float] | None
    split_by: str | None
    given_openings: Lines | None
    excluded: Sequence[StoredDataset]

    def __post_init__(self) -> None:
        if self.rows is None and self.sampler != ALL:
            raise OptionError('give `rows`, or `sampler="all"` for every position of the plies')
        if self.rows is None and self.balance:
            raise OptionError("`balance` needs `rows`")
        if self.balance and self.win_in:
            raise OptionError("give `balance` or `win_in`, not both")
        if self.no_win_in_one and self.win_in == (1, 1):
            raise OptionError("`no_win_in_one` leaves out all that `win_in=1` keeps")
        if self.sampler == ALL and (self.rows_per_game or self.splits_by_game):
            option = "`rows_per_game`" if self.rows_per_game else '`split_by="game"`'
            raise OptionError(f'`sampler="all"` plays no games, so it takes no {option}')

    def check_labels(self, labels: Labels) -> None:
        """Refuses labels that are too weak for the filters."""
        for name in self.label_filters:
            if not labels.proves_every_move or (name == "win_in" and labels.outcomes_only):
                raise OptionError(
                    f"`{name}` needs exact labels, which `{labels.option}` does not give"
                )

    @property
    def openings(self) -> Lines:
        """The lines that games start from; by default just the empty board."""
        given = self.given_openings
        return blank_lines(1, self.geometry.cells) if given is None else given

    @property
    def splits_by_game(self) -> bool:
        return self.split_by == BY_GAME

    @property
    def label_filters(self) -> list[str]:
        return [name for name in _LABEL_FILTERS if getattr(self, name)]

    @property
    def options(self) -> dict[str, Any]:
        """As a dataset records them. Files appear as checksums, since they may be moved."""
        given = self.given_openings
        options = {name: each for name, each in vars(self).items() if name not in _UNRECORDED} | {
            "openings": None if given is None else hashlib.sha256(given.tobytes()).hexdigest(),
            "exclude": sorted(fingerprint(dataset.files) for dataset in self.excluded),
        }
        if self.agent and (name := self.agent.options.get("heuristic")):
            options[SAMPLER_DIGEST] = heuristic_for(name, self.geometry).digest(self.geometry)
        return options


def row_count(name: str, rows: int | None) -> int | None:
    return None if rows is None else whole_number(name, rows, 1, MAX_ROWS)


def named_sampler(sampler: AnyAgent) -> tuple[str, AgentSpec | None]:
    """The name that a dataset records, and the agent if it is one."""
    if isinstance(sampler, str) and (plain := sampler.strip().lower()) in (CAREFUL, RANDOM, ALL):
        return plain, None
    try:
        spec = agent_spec(sampler)
    except OptionError as error:
        raise OptionError(f"a sampler is careful, random, all or an agent: {error}") from None
    if spec.time is not None:
        raise OptionError(f"{spec} has a time limit, so its games cannot be reproduced")
    # A function may play otherwise by the next call, so no two runs with one count as the same.
    return str(spec) if spec.code is None else f"{spec} #{secrets.token_hex(4)}", spec


def randomness_of(sampler: str, randomness: float | None) -> float | None:
    if randomness is None:
        return {CAREFUL: 0.0, RANDOM: 1.0, ALL: None}.get(sampler, _AGENT_RANDOMNESS)
    if sampler in (RANDOM, ALL):
        raise OptionError(f'`sampler="{sampler}"` takes no `randomness`')
    return real_number("`randomness`", randomness, 1)


def split_rule(
    given: str | None, shares: list[float] | None, sampler: str, plies: tuple[int, int]
) -> str | None:
    """By default, one that lets nothing leak. Positions of one ply are never a move apart."""
    if shares is None:
        if given is not None:
            raise OptionError("`split_by` needs `split`")
        return None
    if given is not None:
        if (plain := str(given).strip().lower()) not in (BY_POSITION, BY_GAME):
            raise OptionError(f"`split_by` is {BY_GAME} or {BY_POSITION}, not {given!r}")
        return plain
    if sampler == ALL and plies[0] < plies[1]:
        raise OptionError(
            '`sampler="all"` plays no games to split by, and training rows would give away the '
            'test rows one move from them; take one ply, or accept that with `split_by="position"`'
        )
    return BY_POSITION if sampler == ALL else BY_GAME


def ply_range(geometry: Geometry, plies: PlyRange | None) -> tuple[int, int]:
    """The default, 8:36 on 7x6, leaves out the slow first plies and the trivial last ones."""
    if plies is None:
        return geometry.cells // 5, geometry.cells * 6 // 7
    lowest, highest = _ends("a ply range is LO:HI, such as 8:36", plies)
    last = geometry.cells - 1
    if (lowest or 0) > last:
        raise OptionError(f"on {geometry}, the last ply with an unfinished position is {last}")
    return lowest or 0, min(highest, last)


def win_range(geometry: Geometry, moves: PlyRange | None) -> tuple[int, int] | None:
    """A lone number is both ends, as in "a win in 3"."""
    if moves is None:
        return None
    lowest, highest = _ends("`win_in` is a number of moves or LO:HI, such as 2:4", moves)
    lowest, most = highest if lowest is None else lowest, (geometry.cells + 1) // 2
    if not 1 <= lowest <= most:
        raise OptionError(f"on {geometry}, a win takes from 1 to {most} moves, not {lowest}")
    return lowest, highest


def _ends(usage: str, given: PlyRange) -> tuple[int | None, int]:
    text = ":".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    match = re.fullmatch(r"\s*(?:([0-9]{1,9})\s*:)?\s*([0-9]{1,9})\s*", text)
    if not match or int(match[1] or 0) > int(match[2]):
        raise OptionError(f"{usage}, not {given!r}")
    return int(match[1]) if match[1] else None, int(match[2])
