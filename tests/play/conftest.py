import threading

import pytest


@pytest.fixture(scope="session")
def searches():
    pytest.importorskip("starlette", reason="the web extra is not installed")
    from cnsolve.cli._web.searches import Searches

    return Searches(threads=1, memory="96MB", book=True)


@pytest.fixture(scope="session")
def server_url(searches):
    """The real server, on a free port of the loopback address."""
    from cnsolve.cli._web.server import Server

    server = Server(searches, 0)
    thread = threading.Thread(target=server.run, args=[server.sockets], daemon=True)
    thread.start()
    yield server.url
    server.should_exit = True
    thread.join(10)
