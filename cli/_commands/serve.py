"""`cnsolve serve`: the sandbox in a browser."""

from typing import Annotated

from typer import Option

from cnsolve._support.extras import require
from cnsolve.cli import _options as options


def serve(
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="The port; 0 for any free one.")
    ] = 8000,
    threads: options.Threads = None,
    memory: options.Memory = None,
    no_book: options.NoBook = False,
) -> None:
    """Play and explore in a browser, on this machine."""
    require("web", "pydantic", "starlette", "uvicorn")
    from cnsolve._support.stopping import Stop
    from cnsolve._support.threads import run_workers
    from cnsolve.cli._web.searches import Searches
    from cnsolve.cli._web.server import Server

    server = Server(Searches(threads=threads, memory=memory, book=not no_book), port)
    print(f"Open {server.url} in a browser. Ctrl-C stops the server.", flush=True)
    # Off the main thread uvicorn leaves Ctrl-C alone, where it would wait for every search.
    run_workers(lambda _: server.run(server.sockets), 1, Stop())
