"""Trains a small network to pick moves, in plain numpy, and grades it on unseen positions.

python examples/train.py
"""

from pathlib import Path

import numpy as np

from cnsolve import data

HIDDEN_UNITS = 256
LEARNING_RATE = 0.3


class Network:
    """One hidden layer, from the two players' discs to a preference for each column."""

    def __init__(self, cells: int, columns: int) -> None:
        rng = np.random.default_rng(0)
        self.first = rng.normal(0, 0.1, (2 * cells, HIDDEN_UNITS)).astype(np.float32)
        self.second = np.zeros((HIDDEN_UNITS, columns), np.float32)

    def forward(self, batch: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        planes = data.to_pettingzoo(batch["board"])["observation"]
        inputs = planes.reshape(len(planes), -1).astype(np.float32) - 0.25
        hidden = np.maximum(inputs @ self.first, 0)
        return inputs, hidden, np.where(batch["legal"], hidden @ self.second, -np.inf)

    def learn(self, batch: dict[str, np.ndarray]) -> None:
        """A step of gradient descent on the cross-entropy with `policy`."""
        inputs, hidden, logits = self.forward(batch)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        error = (odds / odds.sum(axis=1, keepdims=True) - batch["policy"]) / len(inputs)
        self.first -= LEARNING_RATE * inputs.T @ (error @ self.second.T * (hidden > 0))
        self.second -= LEARNING_RATE * hidden.T @ error


def train_and_grade(folder: Path, rows: int, epochs: int, plies: str) -> data.Accuracy:
    dataset = data.generate(folder, rows, plies=plies, split="90/0/10", rows_per_game=1)
    network = Network(dataset.geometry.cells, dataset.geometry.width)
    for epoch in range(epochs):
        for batch in dataset.batches(128, split="train", mirror=True, shuffle=True, seed=epoch):
            network.learn(batch)
    logits = np.concatenate([network.forward(batch)[2] for batch in dataset.batches(split="test")])
    return data.grade(dataset, predictions=logits, split="test").overall


if __name__ == "__main__":
    got = train_and_grade(Path("example-games"), rows=100_000, epochs=15, plies="18:36")
    print(f"best move      {got.best_move:.1%} (random play {got.random_best_move:.1%})")
    print(f"keeps outcome  {got.keeps_outcome:.1%} (random play {got.random_keeps_outcome:.1%})")
