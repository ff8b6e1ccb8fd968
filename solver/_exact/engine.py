"""The exact engine as Python sees it: valid boards in, proven bounds out, on all threads."""

import threading

import numpy as np

from cnsolve._books.book_file import Book
from cnsolve._exact.alone import LoneProver
from cnsolve._exact.layout import Layout
from cnsolve._exact.proof import EXACT, Proof, for_the_mover, prove, unknown_bounds
from cnsolve._exact.root import Window
from cnsolve._exact.runner import Runner, Task
from cnsolve._exact.storage import Storage
from cnsolve._game.boards import legal_moves
from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.rules import Board, Boards
from cnsolve._game.scores import LOWER, UPPER, Mask, Scores
from cnsolve._support.limits import MAX_NODES
from cnsolve._support.progress import Progress, unreported
from cnsolve._support.stopping import NO_LIMIT, Limit, Stop

_WEAK: Window = (-1, 1)
_NODES_OF_A_GLANCE = 300
_NOTHING_KNOWN = unknown_bounds(1, 1)


class ExactEngine:
    """Threads may share one. It takes valid boards only, finished games included."""

    def __init__(self, geometry: Geometry, threads: int, memory: int, book: Book | None) -> None:
        self._geometry, self._book = geometry, book
        self._layout = Layout(geometry.width, geometry.height, geometry.connect)
        storage = Storage(self._layout, threads, memory, book)
        self._runner = Runner(self._layout, storage, threads)
        self._idle_provers: list[LoneProver] = []
        self._lock = threading.Lock()
        self._is_prepared = False

    @property
    def nodes(self) -> int:
        return self._runner.nodes

    @property
    def running_nodes(self) -> int:
        """Those of the searches under way, which `nodes` does not count yet."""
        running = self._runner.running.copy().values()
        return sum(int(each.nodes) for _, team in running for each in team)

    @property
    def bounds_so_far(self) -> tuple[int, int] | None:
        """On the score of the position that is being searched, if that is a single one."""
        for task, _ in self._runner.running.copy().values():
            bounds, left = task.parent, np.flatnonzero(task.unsolved())
            if bounds is None and len(left) == 1:
                bounds = task.bounds[left[0]]
                if task.by_move:
                    [legal] = legal_moves(task.boards[left], self._geometry)
                    bounds = for_the_mover(bounds, legal)
            if bounds is not None:
                return int(bounds[:, LOWER].max()), int(bounds[:, UPPER].max())
        return None

    def prepare(self) -> None:
        """Compiles or loads the kernel, where Ctrl-C can reach it and no time limit pays for it."""
        if not self._is_prepared:
            nothing = np.zeros((0, self._geometry.cells), np.int8)
            self._runner.on_one_thread(Task(nothing, unknown_bounds(0, 1), EXACT), Stop())
            self._is_prepared = True

    def score(self, board: Board, weak: bool) -> int:
        """One board's score. For an easy board this takes far less time than `bounds` does."""
        self.prepare()
        floor, ceiling = window = _WEAK if weak else EXACT
        task = Task(board[np.newaxis], _NOTHING_KNOWN.copy(), window)
        self._runner.try_quickly(task)
        if max(floor, task.bounds.item(LOWER)) < min(ceiling, task.bounds.item(UPPER)):
            self._runner.narrow(task, Stop())
        return min(max(floor, task.bounds.item(LOWER)), ceiling)

    def bounds(
        self, boards: Boards, limit: Limit, *, by_move: bool, weak: bool, progress: Progress | None
    ) -> Scores:
        """Bounds on each board's score as `(n, 2)`, or on each of its moves as `(n, width, 2)`."""
        window = _WEAK if weak else EXACT
        bounds = unknown_bounds(len(boards), self._geometry.width if by_move else 1)
        if by_move:
            legal = legal_moves(boards, self._geometry)
            bounds[~legal] = 0
        self.prepare()
        task = Task(boards, bounds, window, by_move, limit)
        self._runner.narrow(task, Stop(parent=limit.cancel), progress or unreported)
        bounds = bounds.clip(*window)
        return for_the_mover(bounds, legal) if by_move else bounds[:, 0]

    def best_moves(self, boards: Boards) -> Mask:
        """Which columns keep each board's score. That takes less search than every move's score."""
        own = self.bounds(boards, NO_LIMIT, by_move=False, weak=False, progress=None)[:, [LOWER]]
        legal = legal_moves(boards, self._geometry)
        # No child scores less than `-own`, and it does not matter by how much one scores more.
        children = np.stack(np.broadcast_arrays(-own, legal - own), axis=-1)
        self._runner.narrow(Task(boards, children, EXACT, by_move=True), Stop())
        return np.asarray(legal & (children[..., UPPER] == -own))

    def lone_move_bounds(self, boards: Boards, legal: Mask, nodes: int, stop: Stop) -> Scores:
        """Bounds that depend only on each board, `nodes` and the book. It runs on this thread."""
        with self._lock:
            provers = self._idle_provers
            prover = provers.pop() if provers else LoneProver(self._layout, self._book)
        prover.nodes = 0
        bounds = prover.move_bounds(boards, legal, nodes, stop)
        self._runner.counted(prover.nodes)
        with self._lock:
            provers.append(prover)
        return bounds

    def prove(
        self, position: Position, limit: Limit, *, move_scores: bool, best_line: bool
    ) -> Proof:
        """What can be proven about one position within the limit."""
        self.prepare()
        stop, nodes, own = Stop(limit.time, limit.cancel), 0, None

        def glance(positions: list[Position], bounds: Scores, window: Window) -> None:
            nonlocal nodes
            most = MAX_NODES if limit.nodes is None else limit.nodes // 2 // len(positions)
            task = _task(positions, bounds, window)
            nodes += self._runner.try_quickly(task, min(most, _NODES_OF_A_GLANCE))

        def narrow(positions: list[Position], bounds: Scores, window: Window) -> None:
            nonlocal nodes, own
            task = _task(positions, bounds, window)
            # The position may use up the limit, so its moves are always left a little. That
            # finds the move behind a proven win, since the table holds the hard part.
            if positions == [position]:
                own, kept_back = bounds, (limit.nodes or 0) // 16
            else:
                task, kept_back = task._replace(parent=own), 0
            if limit.nodes is not None:
                nodes += self._share_nodes(task, stop, limit.nodes - kept_back - nodes)
            else:
                nodes += self._runner.try_quickly(task)
                if task.unsolved().any() and not stop.is_set():
                    nodes += self._runner.narrow(task, stop)

        proof = prove(glance, narrow, position, move_scores=move_scores, best_line=best_line)
        return proof._replace(nodes=nodes)

    def _share_nodes(self, task: Task, stop: Stop, most: int) -> int:
        """Divides `most` nodes among the boards, on one thread so that the result is repeatable."""
        nodes = 0
        while (unsolved := task.unsolved().sum()) and not stop.is_set():
            each_board = Limit(nodes=int((most - nodes) // unsolved))
            spent = self._runner.on_one_thread(task._replace(each_board=each_board), stop)
            nodes += spent
            if not spent:
                break
        return nodes


def _task(positions: list[Position], bounds: Scores, window: Window) -> Task:
    return Task(np.array([each.board for each in positions]), bounds[:, np.newaxis], window)
