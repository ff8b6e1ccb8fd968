"""The record of a match."""

import math
from dataclasses import dataclass

_Z_95 = 1.959964


@dataclass(frozen=True, kw_only=True)
class GameRecord:
    """One game. `first` and `winner` name a side of the pairing, "a" or "b"."""

    first: str
    moves: tuple[int, ...]
    """0-based columns, the random opening included."""
    winner: str | None
    forfeit: str | None = None
    """Why the loser forfeited, if they did."""


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """All the games between the agents named `a` and `b`."""

    a: str
    b: str
    games: tuple[GameRecord, ...]
    a_ms_per_move: float
    b_ms_per_move: float

    @property
    def a_wins(self) -> int:
        return sum(game.winner == "a" for game in self.games)

    @property
    def b_wins(self) -> int:
        return sum(game.winner == "b" for game in self.games)

    @property
    def draws(self) -> int:
        return sum(game.winner is None for game in self.games)

    @property
    def a_rate(self) -> float:
        """The share of games that `a` won, counting a draw as half."""
        return (self.a_wins + self.draws / 2) / len(self.games)

    @property
    def a_rate_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for `a_rate`. Draws make it wider than it need be."""
        rate, weight = self.a_rate, _Z_95**2 / len(self.games)
        centre = (rate + weight / 2) / (1 + weight)
        spread = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
        return max(0.0, min(rate, centre - spread)), min(1.0, max(rate, centre + spread))
