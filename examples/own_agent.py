"""An agent of your own. From this folder: cnsolve match python:own_agent:Cautious random"""

import random

import cnsolve


class Cautious:
    """Wins if it can, and otherwise plays at random, but not so as to lose at once."""

    def __init__(self, seed=None):
        self.random = random.Random(seed)

    def choose(self, position):
        legal = position.legal_moves
        safe = [column for column in legal if not winning_moves(position.play(column))]
        return self.random.choice(winning_moves(position) or safe or legal)


def winning_moves(position):
    return [column for column in position.legal_moves if position.play(column).winner]


def main():
    [pairing] = cnsolve.play_match([f"python:{__file__}:Cautious", "random"], games=10, seed=1)
    print(f"won {pairing.a_wins}, drew {pairing.draws}, lost {pairing.b_wins}")


if __name__ == "__main__":
    main()
