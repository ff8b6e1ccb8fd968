"""The sandbox in headless Chromium."""

import re
import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=90_000)  # A first search compiles.

HUMANS = "x=human&o=human"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def tab(browser, server_url):
    return browser.new_page(base_url=server_url, has_touch=True)


@pytest.fixture
def page(tab):
    tab.set_viewport_size({"width": 1200, "height": 800})
    yield tab
    errors = tab.page_errors()
    tab.goto("about:blank")
    assert not errors


def column(page, number):
    return page.locator("#columns button").nth(number - 1)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def discs(page):
    return page.locator("#discs .disc")


def test_a_whole_game_by_click_touch_drag_and_keys(page):
    page.goto(f"/?{HUMANS}&scores=off")
    column(page, 4).click()
    column(page, 1).tap()
    page.mouse.move(*centre(column(page, 7)))
    page.mouse.down()
    page.mouse.move(*centre(column(page, 5)))
    page.mouse.up()
    for key in ("1", "ArrowLeft", "ArrowLeft", "Enter", "1", "6", "7"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("moves=4151316&"))
    expect(page.locator("#status")).to_have_text("X wins")
    expect(page.locator(".winning")).to_have_count(4)


def test_undo_and_redo_pass_over_the_agents_move(page):
    page.goto("/?o=rules&scores=off")
    column(page, 1).click()
    expect(discs(page)).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(discs(page)).to_have_count(0)
    page.get_by_role("button", name="Redo").click()
    expect(page).to_have_url(re.compile("moves=14&scores"))


def test_a_disc_falls_without_waiting_for_the_engine(page):
    page.route("**/api/*", lambda route: None)
    page.goto("/")
    page.evaluate("addEventListener('pointerup', () => (falling = document.getAnimations()))")
    column(page, 3).click()
    assert page.evaluate("falling.some((each) => each.effect.target.matches('#discs .disc'))")
    expect(page.locator("#status")).to_have_text("O is thinking…")
    page.unroute_all(behavior="ignoreErrors")


def test_a_new_size_and_its_moves_survive_a_reload(page):
    page.goto(f"/?{HUMANS}&scores=off&moves=44")
    for label, number in (("Columns", "12"), ("Rows", "9"), ("Line", "5")):
        page.get_by_role("spinbutton", name=label).fill(number)
    page.get_by_role("button", name="Start", exact=True).click()
    for number in (12, 1, 2):
        column(page, number).click()
    page.keyboard.press("u")
    assert page.url.endswith(f"?board=12x9&connect=5&{HUMANS}&moves=12,1,2&ply=2&scores=off")
    page.reload()
    expect(page.locator("#geometry")).to_have_text("12\xd79, connect 5")
    expect(column(page, 12)).to_have_accessible_name(re.compile("Column 12; X"))
    expect(discs(page)).to_have_count(2)
    expect(page.locator("#moves button")).to_have_text(["12", "1", "2"])


def test_scores_are_in_words_and_the_best_line_can_be_followed(page):
    page.goto(f"/?board=4x4&connect=3&{HUMANS}&moves=22")
    expect(page.locator("#verdict")).to_contain_text("X wins in 3 plies")
    expect(page.locator(".score.best")).to_have_text(["Winin 3"])
    expect(page.locator(".score.estimate")).to_have_count(0)
    page.get_by_role("button", name="Play best move").click()
    expect(page.locator("#verdict")).to_contain_text("X wins in 2 plies")
    page.locator("#line button").last.click()
    expect(page.locator("#status")).to_have_text("X wins")


def test_a_review_marks_the_moves_that_changed_the_result(page):
    page.goto(f"/?board=5x4&{HUMANS}&moves=3322441")
    page.get_by_role("button", name="Review game").click()
    expect(page.locator("#review-summary")).to_have_text("2 mistakes.")
    expect(page.locator("#mistakes li")).to_have_text(
        [
            "?? Move 3: X played 2, giving up a draw that 3 would have kept.",
            "?? Move 4: O played 2, giving up a win that 4 would have kept.",
        ]
    )
    expect(page.locator("#discs [data-mark]")).to_have_count(2)


def test_two_agents_play_with_their_times_shown(page):
    page.goto("/?board=4x4&connect=3&x=perfect&o=random&moves=22&scores=off")
    expect(page.locator("#status")).to_have_text("X wins")
    expect(page.locator(".player small")).to_have_text([re.compile(r"\d m?s a move")] * 2)


def test_the_largest_board_fits_a_phone_and_marks_its_estimates(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"/?board=20x20&connect=5&{HUMANS}")
    expect(page.locator(".score.estimate")).to_have_text([re.compile("^≈")] * 20)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("board=21x6", "there is no board 21x6"),
        ("moves=4444444", "move 7 cannot go in column 4"),
        ("moves=4,<b>x</b>", "move 2 cannot go in column <b>x</b>"),
        ("x=<i>oracle</i>", "unknown agent '<i>oracle</i>'"),
    ],
)
def test_a_bad_link_is_explained_as_text(page, query, reason):
    page.goto(f"/?{query}")
    expect(page.get_by_role("alert")).to_contain_text(reason)
