"""A game in the terminal, between any two of human and agent."""

import sys
import time
from collections.abc import Sequence
from random import Random

from cnsolve._game import rules
from cnsolve._game.notation import SYMBOLS, format_moves
from cnsolve._game.position import Position
from cnsolve._play.agents.names import parse_agent
from cnsolve._play.agents.protocol import BaseAgent
from cnsolve._solver import Solver
from cnsolve.cli._output.boards import draw_position, verdict_in_words
from cnsolve.cli._output.messages import printable, tell
from cnsolve.cli._output.numbering import Numbering
from cnsolve.cli._output.progress import search_status
from cnsolve.data._reading.text import live_lines

_HUMAN = "human"
_HINT_SECONDS = 3
_NODES_WITHIN_REACH = 10_000_000  # A few seconds' work.


class TerminalGame:
    def __init__(
        self,
        start: Position,
        players: Sequence[str],
        solver: Solver,
        seed: int | None,
        delay: float,
        numbering: Numbering,
    ) -> None:
        seeds = map(Random(seed).getrandbits, [32, 32])
        self._names = [printable(name) for name in players]
        specs = [None if name.strip().lower() == _HUMAN else parse_agent(name) for name in players]
        self._kinds = [spec.kind for spec in specs if spec]
        self._agents = [
            spec and spec.build(each, solver) for spec, each in zip(specs, seeds, strict=True)
        ]
        self._solver = solver
        self._delay = delay
        self._numbering = numbering
        self._history = [start]
        self._columns: list[int] = []
        self._typed = live_lines()
        self._has_quit = False

    @property
    def _position(self) -> Position:
        return self._history[-1]

    def run(self) -> None:
        """Plays to the end. However the game stops, its moves are printed, so that none is lost."""
        print(f"{self._position.geometry}: X is {self._names[0]}, O is {self._names[1]}.")
        if None in self._agents:
            print(self._instructions())
        self._draw()
        try:
            if "perfect" in self._kinds:
                self._warn_if_out_of_reach()
            while not (self._position.is_over or self._has_quit):
                if agent := self._agents[self._position.player - 1]:
                    self._agents_turn(agent)
                else:
                    self._humans_turn()
        except KeyboardInterrupt:
            print()
            raise
        finally:
            print(self._ending())

    def _warn_if_out_of_reach(self) -> None:
        """The trial is not wasted, since the agents share this solver's table."""
        with search_status(self._solver):
            [bounds] = self._solver.bound_boards([self._position.board], nodes=_NODES_WITHIN_REACH)
        if bounds.min() < bounds.max():
            tell("this opening is out of reach for perfect, whose moves may take hours; try best")

    def _agents_turn(self, agent: BaseAgent) -> None:
        agent.prepare()
        time.sleep(self._delay)
        player, started = self._position.player, time.perf_counter()
        with search_status(self._solver):
            column = agent.choose(self._position)
        seconds = time.perf_counter() - started
        print(f"{SYMBOLS[player]} plays {self._numbering.words([column])} ({seconds:.2f} s).")
        self._play(column)

    def _humans_turn(self) -> None:
        print(f"{SYMBOLS[self._position.player]} to move: ", end="", flush=True)
        line = next(self._typed, None)
        if line is None or not sys.stdin.isatty():  # No key has ended the prompt's line.
            print(printable(line.strip()) if line else "")
        width = self._position.geometry.width
        columns = {self._numbering.words([each]): each for each in range(width)}
        match "quit" if line is None else line.strip().lower():
            case "q" | "quit" | "exit":
                self._has_quit = True
            case "u" | "undo":
                self._undo()
            case "h" | "hint":
                self._hint()
            case word if word not in columns:
                print(self._instructions())
            case word if columns[word] not in self._position.legal_moves:
                print(f"Column {word} is full.")
            case word:
                self._play(columns[word])

    def _play(self, column: int) -> None:
        self._history.append(self._position.play(column))
        self._columns.append(column)
        self._draw()

    def _undo(self) -> None:
        """Goes back to the last turn of a human's."""
        plies = 2 if any(self._agents) else 1
        if len(self._columns) < plies:
            print("There is no move of yours to undo.")
            return
        del self._history[-plies:], self._columns[-plies:]
        self._draw()

    def _hint(self) -> None:
        analysis = self._solver.analyse(self._position, time=_HINT_SECONDS)
        label = "Best" if analysis.exact else "Best by an estimate"
        best = self._numbering.words(analysis.best_moves)
        print(f"{label}: {best}; {verdict_in_words(analysis)}.")

    def _draw(self) -> None:
        position = self._position
        changed = position.board != self._history[-2:][0].board
        marked = _winning_cells(position) if position.winner else changed.nonzero()[0].tolist()
        drawing = draw_position(position, self._numbering, highlight=marked)
        print(f"\n{drawing}\n", flush=True)

    def _instructions(self) -> str:
        span = self._numbering.words([0, self._position.geometry.width - 1], " to ")
        return f"Type a column from {span}, or undo, hint or quit (u, h, q)."

    def _ending(self) -> str:
        position = self._position
        if position.winner:
            result = f"{SYMBOLS[position.winner]} ({self._names[position.winner - 1]}) wins."
        else:
            result = "A draw." if position.is_over else "The game is unfinished."
        moves = self._columns if position.moves is None else position.moves
        text = format_moves(position.geometry, moves, self._numbering.first)
        if position.moves is None:
            return f"{result}\nMoves from the grid: {text}\nPosition: {position}"
        return f"{result}\nMoves: {text}"


def _winning_cells(position: Position) -> set[int]:
    shape, board = rules.shape_of(position.geometry), position.board
    return {
        cell
        for cell, disc in enumerate(board.tolist())
        if disc == position.winner and rules.completes_line(shape, board, cell, disc)
    }
