"""The child process in which a contestant searches.

Compiling cannot be interrupted, so it is kept out of the process that must answer on time.
The parent sends pickles: a Setup, then Requests. Each is answered by a CnsolveError, or else
the Setup by READY and a Request by a column.
"""

import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import IO, NamedTuple, NoReturn

from cnsolve._agents.checked import checked_choice
from cnsolve._agents.names import build_agent, parse_agent
from cnsolve._agents.searching import SearchingAgent
from cnsolve._errors import CnsolveError
from cnsolve._exact.book_file import choose_book
from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.rules import Board
from cnsolve._limits import whole_number
from cnsolve._solver import Solver
from cnsolve._workers import Stop

READY = "ready"
STRONGEST = "best:time=3600"
"""The clock stops it long before its own limit does."""


class Setup(NamedTuple):
    geometry: Geometry
    agent: str = STRONGEST
    seed: int | None = None
    threads: int | None = None
    memory: str | None = None
    book: bool | os.PathLike[str] = True

    def solver(self) -> Solver:
        return Solver(self.geometry, threads=self.threads, memory=self.memory, book=self.book)

    def check(self) -> None:
        """Raises what is wrong with the options now, before a game depends on them."""
        parse_agent(self.agent)
        whole_number("seed", self.seed or 0, 0)
        choose_book(self.geometry, self.book)
        self.solver()


class Request(NamedTuple):
    board: Board
    seconds: float


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a user's agent prints must not get into the replies.
    setup: Setup = pickle.load(sys.stdin.buffer)
    requests: SimpleQueue[tuple[Board, Stop]] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    try:
        try:
            _answer(setup, requests, replies)
        except CnsolveError as error:
            send(replies, error)
    except BrokenPipeError:
        pass
    os._exit(0)


def _listen(requests: SimpleQueue[tuple[Board, Stop]]) -> None:
    """Ends this process when the parent goes, even in the middle of a compile."""
    try:
        while True:
            request: Request = pickle.load(sys.stdin.buffer)
            requests.put((request.board, Stop(request.seconds)))
    finally:
        os._exit(0)


def _answer(setup: Setup, requests: SimpleQueue[tuple[Board, Stop]], replies: IO[bytes]) -> None:
    solver = setup.solver()
    agent = build_agent(parse_agent(setup.agent), seed=setup.seed, solver=solver)
    if isinstance(agent, SearchingAgent):
        agent.prepare(solver)
    Position.from_board(Position(setup.geometry).board, setup.geometry)  # Compiles validation.
    send(replies, READY)
    while True:
        board, stop = requests.get()
        if isinstance(agent, SearchingAgent):
            agent.stop = stop
        try:
            send(replies, checked_choice(agent, Position.from_board(board, setup.geometry)))
        except CnsolveError as error:
            send(replies, error)
