"""The sandbox's server, over real connections to the loopback address."""

import json
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from queue import Empty, SimpleQueue
from random import Random
from urllib.parse import urlsplit

import pytest
from support import COMMAND, ROOT, random_position
from typer.testing import CliRunner

from cnsolve import Geometry, OptionError, Position, Solver
from cnsolve._support import limits as _limits
from cnsolve.cli._app import app

SMALL = {"width": 5, "height": 4}
STATIC = ROOT / "cli" / "_web" / "static"


def send(url, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
    content = json.dumps(body).encode() if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json"} | headers
    connection.request("GET" if body is None else "POST", path, content, headers)
    return connection


@pytest.fixture
def ask(server_url):
    def ask(path, body=None, **headers):
        with closing(send(server_url, path, body, **headers)) as connection:
            response = connection.getresponse()
            text = response.read().decode()
        is_json = response.headers["Content-Type"] == "application/json"
        return response.status, json.loads(text) if is_json else text

    return ask


def test_an_analysis_agrees_with_the_solver(ask):
    moves = [0, 0, 0, 0, 1, 1, 2]
    status, answer = ask("/api/analyse", {**SMALL, "moves": moves, "time": 30})
    scores = Solver(Geometry(5, 4)).move_scores(Position.from_moves(moves, Geometry(5, 4)))
    assert status == 200
    assert answer["move_scores"] == [None, *scores[1:]]
    assert answer["columns"][0] is None
    loss = {"at_least": -1, "at_most": -1, "plies": 2, "value": None, "expected": -1}
    assert answer["columns"][1] == loss


def test_reasons_come_when_they_are_asked_for(ask):
    request = {**SMALL, "moves": [1, 1, 2, 2], "time": 30}
    assert ask("/api/analyse", request)[1]["reasons"] is None
    reason = ask("/api/analyse", request | {"why": True})[1]["reasons"][3]
    assert (reason["kind"], reason["cells"]) == ("double_threat", [15, 19])


def test_a_whole_review_comes_in_steps_and_ends_as_the_command_does(ask, monkeypatch):
    monkeypatch.setattr("cnsolve.cli._web.searches._REVIEW_SECONDS", 0)
    game, answers = Position.parse("2233115", Geometry(5, 4)), []
    while not (answers and answers[-1]["done"]):
        request = {**SMALL, "moves": game.moves, "time": 30, "whole_game": True}
        answers.append(ask("/api/review", request)[1])
        assert len(answers[-1]["moves"]) == game.ply and len(answers) < 30
    assert len(answers) > 1
    printed = CliRunner().invoke(app, ["review", str(game), "--board", "5x4"]).stdout
    assert printed.splitlines()[-1] == answers[-1]["conclusion"]
    mistakes = [move for move in answers[-1]["moves"] if move["verdict"] == "mistake"]
    assert mistakes and all(move["reason"]["line"][0] == move["column"] for move in mistakes)


def test_a_review_is_the_librarys(ask):
    game = Position.parse("33224", Geometry(5, 4))
    for move in Solver(game.geometry).review(game).to_dict()["moves"]:
        answer = ask("/api/review", {**SMALL, "moves": game.moves[: move["ply"] + 1]})[1]
        assert move.items() <= answer.items()


def test_a_pasted_board_gets_moves_that_lead_to_it(ask):
    rng = Random(2)
    for plies in range(0, 63, 4):
        position = random_position(Geometry(9, 7, 5), plies, rng)
        position = position.play(rng.choice(position.legal_moves))
        text = ",".join(map(str, position.board))
        answer = ask("/api/read", {**vars(position.geometry), "text": text})[1]
        assert Position.from_moves(answer["moves"], position.geometry) == position


def test_an_agent_moves_by_its_seed(ask):
    def columns():
        return [ask("/api/move", {"agent": "random", "seed": n})[1]["column"] for n in range(8)]

    assert columns() == columns()
    assert len(set(columns())) > 1
    assert ask("/api/move", {"agent": "minimax", "moves": [0, 6, 0, 6, 0]})[1]["column"] == 0


@pytest.mark.parametrize(
    ("route", "body", "status", "reason"),
    [
        ("analyse", b"{", 400, "Invalid JSON"),
        ("analyse", b"[" * 5000, 400, "Invalid JSON"),
        ("analyse", b"[]", 400, "should be an object"),
        ("analyse", b'{"time": NaN}', 400, "time"),
        ("analyse", b" " * (_limits.MAX_REQUEST_BYTES + 1), 413, "Too Large"),
        ("analyse", {"width": 21}, 400, "width must be a whole number from 1 to 20"),
        ("analyse", {"moves": [0] * 7}, 400, "is full"),
        ("analyse", {"moves": [True]}, 400, "moves.0"),
        ("analyse", {"time": 0}, 400, "greater than 0"),
        ("analyse", {"time": 31}, 400, "less than or equal to 30"),
        ("analyse", {"book": "book.bin"}, 400, "book: Extra inputs"),
        ("review", {"moves": []}, 400, "at least 1 item"),
        ("prepare", {"height": 0}, 400, "height must be"),
        ("read", {"text": " "}, 400, "there is no position"),
        ("read", {"text": "." * 28 + "X......O......"}, 400, "no game was found"),
        ("read", {"text": "." * 35 + "XXX...."}, 400, "as many discs"),
        ("move", {}, 400, "agent: Field required"),
        ("move", {"agent": "oracle"}, 400, "unknown agent"),
        ("move", {"agent": "best:time=31"}, 400, "at most 30 seconds"),
        ("move", {"agent": "minimax:heuristic=python:mine:value"}, 400, "heuristic"),
        ("move", {"agent": "perfect", "width": 20, "height": 20}, 400, "exact engine"),
        ("move", {"agent": "rules", "moves": [0, 1, 0, 1, 0, 1, 0]}, 400, "the game is over"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_reason(ask, route, body, status, reason):
    answer = ask(f"/api/{route}", body)
    assert answer[0] == status
    assert reason in answer[1]
    assert "`" not in answer[1] and "--" not in answer[1]


def test_users_code_is_never_loaded(ask, tmp_path, monkeypatch):
    (tmp_path / "unwelcome.py").write_text("def choose(position):\n    return 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("python:unwelcome:choose", f" PYTHON:{tmp_path / 'unwelcome.py'}:choose"):
        assert ask("/api/move", {"agent": name}) == (400, "the server does not run python: agents")
    assert "unwelcome" not in sys.modules


def test_damaged_requests_never_break_the_server(ask):
    rng = Random(6)
    junk = [b"", b"-", b"0", b"9", b"9" * 400, b'"', b"[", b"null", b"1e999", b"\xff", b"\\ud800"]
    clean = json.dumps({**SMALL, "connect": 3, "moves": [1, 2], "agent": "rules", "seed": 1})
    statuses = set()
    for _ in range(400):
        at = rng.randrange(len(clean))
        body = clean[:at].encode() + rng.choice(junk) + clean[at + rng.randrange(2) :].encode()
        status, answer = ask("/api/move", body)
        assert answer
        statuses.add(status)
    assert statuses == {200, 400}


def test_only_this_machines_names_are_served(ask):
    assert ask("/", Host="localhost:1234")[0] == 200
    for host in ("cnsolve.invalid", "localhost.invalid", "127.0.0.1.invalid"):
        assert ask("/", Host=host) == (400, "Invalid host header")


def test_a_form_from_another_page_is_refused(ask):
    assert ask("/api/move", {"agent": "rules"}, **{"Content-Type": "text/plain"})[0] == 415


def test_only_the_static_files_are_served(ask):
    for path in STATIC.iterdir():
        status, text = ask(f"/{path.name}")
        assert status == 200
        assert set(re.findall(r"https?://[^/]+", text)) <= {"http://www.w3.org"}
    assert ask("/../app.py")[0] == 404


def test_the_page_states_the_real_limits():
    sides, lines = [1, _limits.MAX_SIDE], [_limits.MIN_CONNECT, _limits.MAX_CONNECT]
    address, engine = ((STATIC / name).read_text("utf-8") for name in ("address.js", "engine.js"))
    assert f"width: {sides}, height: {sides}, connect: {lines}" in address
    assert re.search(rf"longer: \[[\d, ]* {_limits.MAX_REQUEST_SECONDS}\]", engine)


def test_the_views_only_read_the_model():
    readers = "reviewOf", "knowledge.conclusionOf", "root.lines", "node.path", "players.map"
    for name in "analysis", "board", "messages", "moves", "review", "table":
        code = (STATIC / f"{name}.js").read_text("utf-8")
        assert not re.search(r"model\.[\w.]+ (\S*[^=!<>\s])?= ", code), name
        assert all(call.startswith(readers) for call in re.findall(r"model\.([\w.]+)\(", code)), (
            name
        )


def test_few_geometries_are_held(ask, searches):
    for width in range(8, 14):
        assert ask("/api/move", {"agent": "rules", "width": width})[0] == 200
    assert searches._held.cache_info().currsize == _limits.MAX_SERVED_GEOMETRIES


def test_searches_queue_and_stop_when_abandoned(server_url, monkeypatch):
    started, stopped = SimpleQueue(), threading.Semaphore(0)

    def endless(solver, position, time, why, cancel):
        started.put(position.moves[0])
        cancel.wait()
        stopped.release()

    monkeypatch.setattr(Solver, "analyse", endless)
    clients = []
    for column in range(_limits.MAX_SERVED_SEARCHES):
        clients.append(send(server_url, "/api/analyse", {**SMALL, "moves": [column]}))
        assert started.get(timeout=120) == column
    clients.append(send(server_url, "/api/analyse", {**SMALL, "moves": [4]}))
    with pytest.raises(Empty):
        started.get(timeout=0.3)

    clients[0].close()
    assert started.get(timeout=10) == 4
    for client in clients:
        client.close()
        assert stopped.acquire(timeout=10)


def test_an_untimed_agent_is_not_hurried_into_a_move(ask, monkeypatch):
    monkeypatch.setattr("cnsolve.cli._web.searches.MAX_REQUEST_SECONDS", 0.05)
    status, reason = ask("/api/move", {"agent": "minimax:depth=40"})
    assert status == 400
    assert "minimax needs more than" in reason


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 503)])
def test_the_stated_number_of_connections_is_served(searches, extra, status):
    from cnsolve.cli._web.server import Server

    server = Server(searches, 0)
    threading.Thread(target=server.run, args=[server.sockets], daemon=True).start()
    with ExitStack() as stack:
        stack.callback(setattr, server, "should_exit", True)
        address = "127.0.0.1", urlsplit(server.url).port
        for _ in range(_limits.MAX_SERVED_CONNECTIONS + extra - 1):
            stack.enter_context(socket.create_connection(address))
        assert stack.enter_context(closing(send(server.url, "/"))).getresponse().status == status


def test_a_port_in_use_is_explained(server_url, searches):
    from cnsolve.cli._web.server import Server

    with pytest.raises(OptionError, match="try another --port"):
        Server(searches, urlsplit(server_url).port)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.usefixtures("searches")
def test_the_command_serves_until_ctrl_c():
    command = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with closing(send(url, "/")) as connection:
                assert b"<title>cnsolve" in connection.getresponse().read()
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(10) == 130
        assert server.stderr.read() == ""
