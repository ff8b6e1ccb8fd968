"""Runs the app on this machine's loopback address, where no other machine can reach it."""

import os
import socket

import uvicorn

from cnsolve._support.errors import OptionError
from cnsolve._support.limits import MAX_SERVED_CONNECTIONS
from cnsolve.cli._web.app import make_app
from cnsolve.cli._web.searches import Searches

_HOST = "127.0.0.1"
_HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-cache"),  # An upgrade must not mix old modules with new ones.
]


class Server(uvicorn.Server):
    """Listens from the moment that it is made, and answers once it is `run` on its `sockets`."""

    def __init__(self, searches: Searches, port: int) -> None:
        try:
            self.sockets = [socket.create_server((_HOST, port))]
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise OptionError(f"cannot use port {port} ({reason}); try another --port") from None
        self.url = f"http://{_HOST}:{self.sockets[0].getsockname()[1]}/"
        settings = uvicorn.Config(
            make_app(searches),
            headers=_HEADERS,
            limit_concurrency=MAX_SERVED_CONNECTIONS + 1,  # The first that uvicorn refuses.
            log_level="error",
            ws="none",
        )
        super().__init__(settings)
