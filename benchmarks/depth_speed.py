"""Times the depth-limited engine, beside the negamax agent of kaggle-environments if installed."""

import random
import statistics
from importlib.util import find_spec
from time import perf_counter
from types import SimpleNamespace

from cnsolve import Geometry, Position, Solver, make_agent


def game_positions(count):
    """Positions from seeded 7x6 games between fair players, with a random move now and then."""
    rng, agent = random.Random(0), make_agent("minimax:depth=2", seed=0)
    positions, position = [], Position()
    while len(positions) < count:
        positions.append(position)
        column = rng.choice(position.legal_moves) if rng.random() < 0.2 else agent.choose(position)
        position = position.play(column)
        if position.is_over:
            position = Position()
    return positions


def seconds(function, *arguments, **options):
    started = perf_counter()
    function(*arguments, **options)
    return perf_counter() - started


def ms_per_move(choose, positions):
    choose(Position())
    return 1000 * statistics.mean(seconds(choose, position) for position in positions)


def kaggle_negamax():
    from kaggle_environments.envs.connectx.connectx import negamax_agent

    configuration = SimpleNamespace(rows=6, columns=7, inarow=4)
    return lambda position: negamax_agent(
        SimpleNamespace(board=position.board.tolist(), mark=position.player), configuration
    )


def moves():
    positions = game_positions(200)
    ours = {}
    for depth in 4, 8, 12:
        ours[depth] = ms_per_move(make_agent(f"minimax:depth={depth}", seed=0).choose, positions)
        print(f"depth {depth} on 7x6: {ours[depth]:.3f} ms a move")
    if find_spec("kaggle_environments"):
        theirs = ms_per_move(kaggle_negamax(), positions)
        print(f"Kaggle's depth-4 negamax: {theirs:.1f} ms a move, {theirs / ours[4]:.0f}x ours")
    else:
        print("Kaggle's negamax is left out: pip install kaggle-environments")


def depth_in_a_second():
    solver = Solver(Geometry(10, 10, 5), threads=1)
    for heuristic in "windows", "parity", "learned":
        found = solver.analyse("-", depth=100, time=1, heuristic=heuristic)
        print(
            f"one second on 10x10 connect 5, {heuristic}, all columns: depth {found.depth}, "
            f"{found.nodes / found.seconds / 1e6:.1f} million nodes a second"
        )


def deadlines():
    for geometry in Geometry(7, 6, 4), Geometry(10, 10, 5), Geometry(20, 20, 6):
        solver, position = Solver(geometry, book=False), Position(geometry).play(3)
        solver.prepare()
        for time in 0.01, 0.1, 1:
            best = make_agent(f"best:time={time}")
            make_agent("best:time=0.001").choose(position)
            taken = [seconds(solver.analyse, position, time=time) for _ in range(2)]
            taken += [seconds(best.choose, position) for _ in range(2)]
            print(
                f"{time} s on {geometry}: at worst {1000 * (max(taken) - time):+.1f} ms, "
                f"of {100 * time + 20:.0f} allowed"
            )


if __name__ == "__main__":
    moves()
    depth_in_a_second()
    deadlines()
