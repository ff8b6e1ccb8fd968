"""The `learned` heuristic worked out from scratch, in Python's unbounded integers."""

from collections import Counter

import numpy as np

from cnsolve._depth.network import FORCED_WIN, PER_LOG_ODDS
from cnsolve._heuristics import features
from cnsolve._heuristics.features import CLOSER, NEAR_TWICE, OPENER, PLAYABLE, THREAT
from cnsolve._heuristics.learned import LEARNED
from cnsolve._heuristics.network import ACTIVATION_BITS, WEIGHT_BITS
from cnsolve._heuristics.window_codes import all_windows


def learned(position, player):
    start = position.ply
    while not position.is_over and (column := forced_move(position)) is not None:
        position = position.play(column)
    if position.is_over:
        value = -(FORCED_WIN - (position.ply - start)) if position.winner else 0
    else:
        value = opinion(position)
    return value if position.player == player else -value


def wins_at_once(position):
    return [column for column in position.legal_moves if position.play(column).winner]


def forced_move(position):
    if wins := wins_at_once(position):
        return wins[0]
    safe = [each for each in position.legal_moves if not wins_at_once(position.play(each))]
    return None if len(safe) > 1 else (safe or position.legal_moves)[0]


def opinion(position):
    geometry = position.geometry
    network, role = LEARNED.weights(geometry), (geometry.cells - position.ply) % 2
    parts = features.features(geometry.connect).parts[list(feature_rows(position))]
    sums = network.part_vectors[parts].sum(axis=(0, 1), dtype=np.int64)
    hidden = network.hidden_weights[role] @ sums.clip(0) + network.hidden_biases[role]
    output = network.output_weights[role] @ (hidden >> WEIGHT_BITS).clip(0)
    value = (
        int(output + network.output_biases[role]) * PER_LOG_ODDS >> ACTIVATION_BITS + WEIGHT_BITS
    )
    return max(401 - FORCED_WIN, min(value, FORCED_WIN - 401))


def feature_rows(position):
    geometry, board = position.geometry, position.board.tolist()
    width, closer = geometry.width, 2 - geometry.cells % 2
    depth = [board[cell + width :: width].count(0) for cell in range(geometry.cells)]
    for column in range(width):
        yield features.column_row(board[column::width].count(0))

    threats, near_threats = set(), []
    for window in all_windows(geometry):
        pattern = features.blank_pattern(window)
        for cell in window.cells:
            state = {0: PLAYABLE * (depth[cell] == 0), closer: CLOSER}.get(board[cell], OPENER)
            pattern += features.cell_pattern(window, cell, state)
        yield features.features(geometry.connect).pattern_rows[pattern]
        owners = {board[cell] for cell in window.cells} - {0}
        gaps = [cell for cell in window.cells if not board[cell]]
        if len(owners) == 1 and len(gaps) == 1:
            threats.add((int(closer in owners), *gaps))
        elif len(owners) == 1 and len(gaps) == 2:
            near_threats.append((int(closer in owners), *gaps))
    gap_counts = Counter((role, gap) for role, *gaps in near_threats for gap in gaps)

    def level(role, cell):
        return THREAT if (role, cell) in threats else min(gap_counts[role, cell], NEAR_TWICE)

    def heat(cell):
        return level(0, cell) + 4 * level(1, cell)

    def is_odd(cell):
        return cell // width % 2

    def lower(role, cell):
        under = range(cell + width, geometry.cells, width)
        return sum({1 << is_odd(each) for each in under if (role, each) in threats})

    yield standing_row(geometry, threats, depth)
    for cell in filter(heat, range(geometry.cells)):
        yield features.cell_row(heat(cell), heat(cell + width), is_odd(cell), depth[cell])
        if lower_threats := lower(0, cell) + 4 * lower(1, cell):
            yield features.lower_threats_row(heat(cell), is_odd(cell), lower_threats)
    for role, *gaps in near_threats:
        if all(level(role, gap) != THREAT for gap in gaps):
            for trigger, target in gaps, gaps[::-1]:
                yield features.as_trigger(
                    role, depth[trigger], is_odd(trigger), level(1 - role, trigger - width)
                ) + features.as_target(
                    *(depth[target], is_odd(target), level(role, target - width)),
                    *(level(1 - role, target), heat(target + width), lower(1 - role, target)),
                )


def standing_row(geometry, threats, depth):
    width, firsts, closers_even, stacked = geometry.width, Counter(), 0, 0
    later = {(role, cell) for role, cell in threats if depth[cell]}
    reached = {(role, cell) for role, cell in later if (1 - role, cell + width) not in later}
    for column in range(width):
        upwards = range(column, geometry.cells, width)[::-1]
        for role, sign in (0, 1), (1, -1):
            for cell in upwards:
                if (1 - role, cell) in reached:
                    break
                if {(role, cell), (role, cell - width)} <= reached:
                    stacked += sign
                    break
        for cell in upwards:
            owners = tuple(role for role in (0, 1) if (role, cell) in reached)
            if owners and cell // width % 2:
                firsts[owners] += 1
                break
            if 1 in owners:
                closers_even += 1
                break
    lead, shared = firsts[0,] - firsts[1,], firsts[0, 1]
    opener_wins = lead > 0 or (lead == 0 and shared % 2)
    closer_wins = lead < -1 or shared or (lead == 0 and closers_even)
    result = 1 if opener_wins else -1 if closer_wins else 0
    return features.standing_row(result, lead, shared, closers_even, stacked)
