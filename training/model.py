"""The network of solver/_heuristics/network.py in floating point, and how it is fitted."""

import numba
import numpy as np
import torch

from cnsolve._heuristics.features import MOST_ROWS, PARTS, column_row, features
from cnsolve._heuristics.network import ACTIVATION_BITS, HIDDEN_UNITS, UNITS, WEIGHT_BITS, Network
from cnsolve._support.limits import MAX_SIDE

BATCH = 4096
WEIGHT_DECAY = 0.03


class Model(torch.nn.Module):
    def __init__(self, connect):
        super().__init__()
        _, self.parts, self.common_parts = features(connect)
        # Only the columns' parts start at random, so a part that no game shows stays at zero.
        self.part_vectors = torch.nn.Parameter(torch.zeros(int(self.parts.max()) + 1, UNITS))
        columns = np.unique(self.parts[column_row(0) : column_row(MAX_SIDE) + 1])
        self.part_vectors.data[columns] = torch.randn(len(columns), UNITS) * 0.03
        self.hidden = torch.nn.Linear(UNITS, 2 * HIDDEN_UNITS)
        self.output_weights = torch.nn.Parameter(torch.randn(2, HIDDEN_UNITS) * 0.2)
        self.output_biases = torch.nn.Parameter(torch.zeros(2))

    def for_lines_of(self, connect):
        """A model for another line length that starts with all that this one can pass on."""
        other, weights = Model(connect), self.state_dict()
        other.part_vectors.data[: self.common_parts] = weights.pop("part_vectors")[
            : self.common_parts
        ]
        other.load_state_dict(weights, strict=False)
        return other

    def forward(self, bags, picks, roles):
        """The log odds of winning for the picked samples."""
        each = np.arange(len(bags.features) + 1)
        parts = self.parts[bags.features].ravel()
        vectors = SumsOfRows.apply(self.part_vectors, parts, each * PARTS, each[:-1])
        inputs = SumsOfRows.apply(vectors, bags.rows, bags.starts, picks).relu()
        hidden = self.hidden(inputs).relu().view(-1, 2, HIDDEN_UNITS)
        for_each_role = (hidden * self.output_weights).sum(2) + self.output_biases
        return for_each_role.gather(1, roles[:, None])[:, 0]

    def optimiser(self):
        return torch.optim.AdamW(self.parameters(), weight_decay=WEIGHT_DECAY, fused=True)

    def learn(self, optimiser, samples, rates, rng):
        """One pass, with the learning rate going from one value to another. Returns the mean
        cross-entropy, in which a draw counts as half a win."""
        bags, batches = Bags(samples), max(1, len(samples.roles) // BATCH)
        roles, wins = torch.tensor(samples.roles).long(), torch.tensor(samples.outcomes + 1) / 2
        order, total = np.array_split(rng.permutation(len(roles)), batches), 0
        for picks, rate in zip(order, np.linspace(*rates, batches), strict=True):
            log_odds = self(bags, picks, roles[picks])
            loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, wins[picks])
            optimiser.param_groups[0]["lr"] = float(rate)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item()
        return total / batches

    def network(self):
        def whole(weights, bits, kind):
            rounded = np.rint(weights.detach().numpy() * 2**bits)
            assert np.abs(rounded).max() < np.iinfo(kind).max
            return rounded.astype(kind)

        product_bits = ACTIVATION_BITS + WEIGHT_BITS
        return Network(
            whole(self.part_vectors, ACTIVATION_BITS, np.int16),
            whole(self.hidden.weight, WEIGHT_BITS, np.int16).reshape(2, HIDDEN_UNITS, UNITS),
            whole(self.hidden.bias, product_bits, np.int32).reshape(2, HIDDEN_UNITS),
            whole(self.output_weights, WEIGHT_BITS, np.int32),
            whole(self.output_biases, product_bits, np.int32),
        )


class Bags:
    """The samples' features, numbered anew, since a step need not work on those that none has."""

    def __init__(self, samples):
        is_used = np.zeros(MOST_ROWS, bool)
        is_used[samples.rows] = True
        self.features = np.flatnonzero(is_used)
        self.rows = (np.cumsum(is_used) - 1).astype(np.uint16)[samples.rows]
        self.starts = np.append(0, np.cumsum(samples.counts, dtype=np.int64))


class SumsOfRows(torch.autograd.Function):
    """`embedding_bag` for some of the bags. PyTorch's own sorts all the indices on each step."""

    @staticmethod
    def forward(context, table, *bags):
        context.bags, context.rows = bags, len(table)
        return torch.from_numpy(_gathered(table.detach().numpy(), *bags))

    @staticmethod
    def backward(context, gradients):
        scattered = _scattered(gradients.contiguous().numpy(), context.rows, *context.bags)
        return torch.from_numpy(scattered), None, None, None


@numba.njit
def _gathered(table, rows, starts, picks):
    sums = np.zeros((len(picks), UNITS), np.float32)
    for index, pick in enumerate(picks):
        for row in rows[starts[pick] : starts[pick + 1]]:
            for unit in range(UNITS):
                sums[index, unit] += table[row, unit]
    return sums


@numba.njit
def _scattered(gradients, table_rows, rows, starts, picks):
    totals = np.zeros((table_rows, UNITS), np.float32)
    for index, pick in enumerate(picks):
        for row in rows[starts[pick] : starts[pick + 1]]:
            for unit in range(UNITS):
                totals[row, unit] += gradients[index, unit]
    return totals
