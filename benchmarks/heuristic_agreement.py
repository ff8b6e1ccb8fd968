"""How often each heuristic's move keeps the result that the exact engine proves, on 7x6."""

import numpy as np

from cnsolve import UNPLAYABLE, Position, Solver, make_agent

CLASSIC = ["parity", "rays", "runs", "threats", "windows"]
DEPTHS = [2, 4, 8]
GAMES = 200
PLIES = range(12, 30)


def game_boards():
    """From games in which each move is at random or by a shallow search with a random heuristic."""
    rng = np.random.default_rng(0)
    names = ["random", *(f"minimax:depth=2,heuristic={each}" for each in CLASSIC)]
    agents = [make_agent(name, seed=0) for name in names]
    for _ in range(GAMES):
        position = Position()
        while not position.is_over:
            if position.ply in PLIES:
                yield position.board
            position = position.play(rng.choice(agents).choose(position))


def main():
    solver, boards = Solver(), np.unique(list(game_boards()), axis=0)
    outcomes = solver.move_score_boards(boards, weak=True)
    keeps = outcomes == outcomes.max(axis=1, keepdims=True)
    matters = (~keeps & (outcomes != UNPLAYABLE)).any(axis=1)
    hard = matters & ~solver.move_value_boards(boards, depth=max(DEPTHS)).proven
    print(
        f"{hard.sum()} positions in which the move matters and depth {max(DEPTHS)} proves nothing"
    )
    for heuristic in "learned", *CLASSIC:
        shares = []
        for depth in DEPTHS:
            found = solver.move_value_boards(boards[hard], depth=depth, heuristic=heuristic)
            chosen = found.move_values == found.value[:, np.newaxis]
            share = np.mean((chosen & keeps[hard]).sum(axis=1) / chosen.sum(axis=1))
            shares.append(f"depth {depth}: {share:.1%}")
        print(f"{heuristic:8}", *shares, sep="  ")


if __name__ == "__main__":
    main()
