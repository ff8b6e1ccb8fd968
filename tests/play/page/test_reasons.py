"""Reasons on the page, and how it keeps proofs apart from estimates."""

import re

import pytest
from page_support import GAME, HUMANS, button, column, discs, expect, status
from typer.testing import CliRunner

from cnsolve import Solver
from cnsolve.cli._app import app

pytestmark = pytest.mark.long

WON_ON_9X7 = "25414554276748677"
LOST_ON_12X10 = (
    "6,7,6,6,8,8,6,6,8,7,7,8,8,6,8,8,3,6,6,5,5,5,5,5,8,5,5,7,7,8,7,7,7,5,7,8,3,3,3,3,4,12,4"
)


def marks(page, *cells):
    """Waits until just these cells are marked. Each is a column and a row, from the bottom left."""
    expect(page.locator("#marks div")).to_have_count(len(cells))
    frame = page.locator("#discs").bounding_box()
    size, bottom = frame["width"] / 7, frame["y"] + frame["height"]
    boxes = [mark.bounding_box() for mark in page.locator("#marks div").all()]
    found = [
        ((box["x"] - frame["x"]) // size + 1, (bottom - box["y"]) // size + 1) for box in boxes
    ]
    assert sorted(found) == sorted(cells)


def amend(page, name, change):
    """Passes the server's answers on a route through `change`, which alters them in place."""

    def answer(route):
        change(fields := route.fetch(timeout=0).json())
        route.fulfill(json=fields)

    page.route(f"**/api/{name}", answer)


@pytest.mark.parametrize("way", ["pointer", "key", "finger"])
def test_a_column_shows_its_reason_and_marks_its_cells(page, way):
    page.goto(f"/?{HUMANS}&moves=4455")
    expect(page.locator(".score")).to_have_count(7)
    expect(page.locator("#reason")).to_contain_text("Point at a column")
    marks(page)
    if way == "pointer":
        column(page, 3).hover()
    elif way == "key":
        page.keyboard.press("ArrowLeft")
    else:
        page.locator(".score").nth(2).tap(force=True)
    expect(page.locator("#reason")).to_have_text(re.compile("^Column 3. X wins.* 2 and 6"))
    marks(page, (2, 1), (6, 1))
    expect(discs(page)).to_have_count(4)
    page.get_by_label("Scores").uncheck()
    expect(page.locator("#reason")).to_be_empty()
    marks(page)


def test_touching_a_score_on_a_phone_brings_its_reason_into_view(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"/?{HUMANS}&moves=4455")
    expect(page.locator(".score.best")).to_have_text(["Winin 3"] * 2)
    page.locator(".score").nth(2).tap(force=True)
    for part in "#reason", "#frame":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)


def test_a_mistake_shows_its_reason_and_marks_its_cells(page):
    page.goto(f"/?{HUMANS}&moves=445532&scores=off&review=on")
    mistake = page.locator("#mistakes button", has_text="Move 4")
    expect(mistake.locator("small")).to_have_text(re.compile("^O loses.* 2 and 6"))
    marks(page)
    mistake.click()
    expect(discs(page)).to_have_count(3)
    expect(page.locator("#reason")).to_have_text(re.compile("^Column 5. O loses.* 2 and 6"))
    marks(page, (2, 1), (3, 1), (6, 1))


def test_the_review_ends_with_the_commands_sentence(page):
    page.goto(f"/?moves={GAME}&scores=off&review=on")
    expect(page.locator("#conclusion")).to_contain_text("Move 9 decided")
    printed = CliRunner().invoke(app, ["review", GAME]).stdout
    assert " ".join(printed.split()).endswith(page.locator("#conclusion").inner_text())


def test_a_likely_mistake_is_marked_as_an_estimate(page):
    remark = "X played 5, where 4 looks much better (an estimate)"
    unproven = {"verdict": "unsettled", "likely_mistake": True, "reason": None, "remark": remark}
    amend(page, "review", lambda answer: answer["moves"][2].update(unproven))
    page.goto("/?moves=4455&scores=off&review=on")
    expect(page.locator("#review-summary")).to_contain_text("1 mistake proven; 1 move could not")
    expect(page.locator("#mistakes [data-verdict=likely]")).to_have_text(f"Move 3: {remark}.")
    expect(page.locator("#moves [data-verdict=likely]")).to_have_accessible_name(
        "Move 3: X in column 5, likely a mistake (an estimate)"
    )
    for mark in "likely", "mistake":
        expect(page.locator(f":is(#graph, #discs) [data-verdict={mark}]")).to_have_count(2)


@pytest.mark.parametrize(
    ("board", "game"), [("9x7", WON_ON_9X7), ("12x10", LOST_ON_12X10)], ids=["9x7", "12x10"]
)
def test_a_large_boards_review_ends_with_the_commands_sentence(page, monkeypatch, board, game):
    """How much is proven depends on the clock, so the command is given the server's review."""
    review, reviews = Solver.review, []

    def recorded(*arguments, **options):
        reviews.append(review(*arguments, **options))
        return reviews[-1]

    monkeypatch.setattr(Solver, "review", recorded)
    page.goto(f"/?board={board}&moves={game}&scores=off&review=on")
    conclusion = page.locator("#findings > :last-child")
    expect(conclusion).to_have_text(re.compile(r"[Mm]ove \d+"), timeout=900_000)
    monkeypatch.setattr(Solver, "review", lambda *_, **__: reviews[-1])
    printed = CliRunner().invoke(app, ["review", game, "--board", board]).stdout
    assert " ".join(printed.split()).endswith(conclusion.inner_text())


@pytest.mark.parametrize(
    ("query", "winner"),
    [
        (f"board=9x7&moves={WON_ON_9X7}", "O"),
        (f"board=12x10&moves={','.join(LOST_ON_12X10.split(',')[:36])}", "X"),
    ],
    ids=["9x7", "12x10"],
)
def test_following_a_proven_line_proves_more_and_ends_in_the_win(page, query, winner):
    page.goto(f"/?{HUMANS}&{query}")
    while "to move" in status(page).inner_text():
        expect(page.locator("#verdict")).to_contain_text(f"{winner} wins")
        expect(page.locator("#line .estimate")).to_have_count(0)
        page.locator("#line button").last.click()
    expect(status(page)).to_have_text(f"{winner} wins")


def test_a_proven_line_that_stops_short_says_so(page):
    amend(page, "analyse", lambda answer: answer.update(line=answer["line"][:1]))
    page.goto(f"/?{HUMANS}&moves=4455")
    for _ in range(2):
        expect(page.locator("#line-title")).to_have_text("Best line: 1 move so far")
        button(page, "Play best move").click()
    expect(page.locator("#line-title")).to_have_text("Best line: 1 move")
