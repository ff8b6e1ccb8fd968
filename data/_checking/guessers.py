"""What is graded: an agent, a model, or predictions. Each is a function from questions to marks."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cnsolve._game.boards import plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import Keys, keys_of
from cnsolve._game.position import position_of, trusted_position
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Scores
from cnsolve._grading.marks import NO_COLUMN, UNREADABLE, Guesses, Marks, marks_of
from cnsolve._jit.records import Int64s
from cnsolve._play.agents.models import MODEL_BATCH, VALUES, Model, logits_and_values
from cnsolve._play.agents.protocol import BaseAgent, Choice, UnreadableMoveError
from cnsolve._support.errors import AgentError, DatasetError, IllegalMoveError
from cnsolve._support.progress import notices
from cnsolve.data._reading.predictions import array_predictions, array_values
from cnsolve.data._storage.move_strings import read_move_strings
from cnsolve.data._storage.schema import playable, sortable

_AGENT_BATCH = 64


class Questions(NamedTuple):
    """Some unfinished positions of a dataset, with the right answers."""

    geometry: Geometry
    boards: Boards
    move_strings: pa.Array
    """Null where the dataset has none."""
    numbers: Int64s
    """Each one's place among the rows of its split."""
    per_move: Scores
    is_weak: bool
    mask_illegal: bool
    progress: Callable[[int], None]

    def batches(self, size: int) -> Iterator[slice]:
        for start in range(0, len(self.boards), size):
            self.progress(int(self.numbers[start]))
            yield slice(start, start + size)

    def marks(self, guesses: Guesses, rows: Int64s | slice = slice(None)) -> Marks:
        """Marks each guess against the row given for it."""
        per_move, empty_cells = self.per_move[rows], self.geometry.cells - plies(self.boards)[rows]
        guesses = guesses.masked(playable(per_move)) if self.mask_illegal else guesses
        return marks_of(guesses, per_move, empty_cells, self.is_weak)


Guesser = Callable[[Questions], Marks]


def ask_agent(agent: BaseAgent, asked: Questions) -> Marks:
    geometry, boards, moves = asked.geometry, asked.boards, list[int]()
    reached, is_read = read_move_strings(geometry, asked.move_strings)
    has_history = is_read & (reached == boards).all(axis=1)
    for batch in asked.batches(MODEL_BATCH if agent.is_batched else _AGENT_BATCH):
        positions = [
            position_of(geometry, boards[row], str(asked.move_strings[row]))
            if has_history[row]
            else trusted_position(geometry, boards[row], None, 0)
            for row in range(len(boards))[batch]
        ]
        moves += map(_move_of, agent.choose_together([agent] * len(positions), positions))
    return asked.marks(Guesses(np.array(moves, np.int8)))


def _move_of(choice: Choice) -> int:
    if isinstance(choice, IllegalMoveError):
        return UNREADABLE if isinstance(choice, UnreadableMoveError) else NO_COLUMN
    if isinstance(choice, AgentError):
        raise DatasetError(str(choice)) from choice
    return choice


def ask_model(model: Model, asked: Questions) -> Marks:
    batches = (asked.boards[batch].copy() for batch in asked.batches(MODEL_BATCH))
    answers = [logits_and_values(model(each), len(each), asked.geometry.width) for each in batches]
    logits, values = zip(*answers, strict=True)
    guesses = array_predictions(asked.geometry, np.concatenate(logits)).guesses
    if values[0] is not None:
        given = array_values(np.concatenate(values), VALUES)
        guesses = guesses._replace(values=given.guesses.values)
    return asked.marks(guesses)


def by_position(name: str, guesses: Guesses, keys: Keys) -> Guesser:
    """If a position has several answers, its row gets the mean of their marks."""
    order = np.argsort(sortable(keys), kind="stable")
    known, starts = np.unique(sortable(keys)[order], return_index=True)
    answers_by_key = pa.LargeListArray.from_arrays(np.append(starts, len(order)), order)
    if len(known) < len(keys):
        notices.info("%s: a position with several answers gets the mean of their marks", name)

    def look_up(asked: Questions) -> Marks:
        wanted = sortable(keys_of(asked.geometry, asked.boards, mirror_invariant=False))
        nearest = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        for row in np.flatnonzero(known[nearest] != wanted)[:1]:
            position = asked.move_strings[row].as_py()
            position = position or position_of(asked.geometry, asked.boards[row], None)
            raise DatasetError(
                f"{name} has no prediction for the position {position}; "
                "to grade another split, use `split`"
            )
        found, first, key_of_row = np.unique(nearest, return_index=True, return_inverse=True)
        lists = answers_by_key.take(found)
        answers, owners = lists.flatten().to_numpy(), lists.value_parent_indices().to_numpy()
        return {
            figure: (np.bincount(owners, each) / np.bincount(owners))[key_of_row]
            for figure, each in asked.marks(guesses.take(answers), first[owners]).items()
        }

    return look_up
