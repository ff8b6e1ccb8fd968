"""Positions for benchmarks and tuning, from seeded random play that avoids losing at once."""

import random

from cnsolve import Geometry, Position


def seeded_positions(geometry: Geometry, plies: range, count: int, seed: int) -> list[Position]:
    rng = random.Random(seed)
    positions: list[Position] = []
    while len(positions) < count:
        if position := _random_game(geometry, rng.choice(plies), rng):
            positions.append(position)
    return positions


def _random_game(geometry: Geometry, plies: int, rng: random.Random) -> Position | None:
    position = Position(geometry)
    for _ in range(plies):
        columns = rng.sample(position.legal_moves, len(position.legal_moves))
        safe = next(filter(_is_safe, map(position.play, columns)), None)
        if safe is None:
            return None
        position = safe
    return position


def _is_safe(position: Position) -> bool:
    can_win = any(position.play(column).winner for column in position.legal_moves)
    return not position.is_over and not can_win
