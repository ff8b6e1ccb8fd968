"""The sandbox in headless Chromium."""

import re
import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=90_000)  # A first search compiles.

HUMANS = "x=human&o=human"
GAME = "4453433435"
LARGE = "board=20x20&connect=5"
LEVELS = ["Human", "Beginner", "Casual", "Intermediate", "Strong", "Expert", "Perfect"]
PHONE = {"width": 320, "height": 640}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def context(browser, server_url):
    viewport = {"width": 1200, "height": 800}
    return browser.new_context(base_url=server_url, has_touch=True, viewport=viewport)


@pytest.fixture
def page(context):
    page = context.new_page()
    yield page
    errors = page.page_errors()
    page.close()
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


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shows(page, moves):
    """Waits until the address has this line on show, and the board has its discs."""
    expect(page).to_have_url(re.compile(f"moves={moves}(&(?!ply)|$)"))
    expect(discs(page)).to_have_count(len(moves))


def columns_of(locator):
    return locator.locator("b")


def paste(page, text):
    page.get_by_label("A game to open").fill(text)
    page.keyboard.press("Enter")


def asks_for_no_move(page):
    """The agents' pace is half a second."""
    page.wait_for_timeout(700)
    return not any(request.url.endswith("/move") for request in page.requests())


def is_on_screen(page, locator):
    box, size = locator.bounding_box(), page.viewport_size
    return box["y"] >= 0 and box["y"] + box["height"] <= size["height"]


def test_a_new_size_and_its_moves_survive_a_reload(page):
    page.goto(f"/?{HUMANS}&scores=off&moves=44")
    for label, number in (("Columns", "12"), ("Rows", "9"), ("Line", "5")):
        page.get_by_role("spinbutton", name=label).fill(number)
    button(page, "Set up").click()
    for number in (12, 1, 2):
        column(page, number).click()
    page.keyboard.press("u")
    assert page.url.endswith(f"?board=12x9&connect=5&{HUMANS}&moves=12,1,2&ply=2&scores=off")
    page.reload()
    expect(page.locator("#geometry")).to_have_text("12\xd79, connect 5")
    expect(column(page, 12)).to_have_accessible_name(re.compile("Column 12; X"))
    expect(discs(page)).to_have_count(2)
    expect(columns_of(page.locator("#moves"))).to_have_text(["12", "1", "2"])


def test_scores_are_in_words_and_the_best_line_can_be_followed(page):
    page.goto(f"/?{HUMANS}&moves=4455")
    expect(page.locator("#verdict")).to_contain_text("X wins in 3 plies")
    expect(page.locator(".score.best")).to_have_text(["Winin 3"] * 2)
    expect(page.locator(".score.estimate")).to_have_count(0)
    button(page, "Play best move").click()
    expect(page.locator("#verdict")).to_contain_text("X wins in 2 plies")
    page.locator("#line button").last.click()
    expect(page.locator("#status")).to_have_text("X wins")


def test_other_moves_become_variations_and_the_game_is_one_click_away(page):
    page.goto(f"/?{HUMANS}&moves={GAME}")
    for key in ["ArrowUp"] * 6 + ["7", "7", "ArrowUp", "1"]:
        page.keyboard.press(key)
    shows(page, "445371")
    page.locator("#moves button").nth(6).click()
    expect(page.locator("#verdict")).to_contain_text("O wins in 27")
    button(page, "Play best move").click()
    shows(page, "44534335")
    expect(columns_of(page.locator("#moves"))).to_have_text(list(GAME))
    expect(page.locator("#variations .moves")).to_have_text(["5767", "61", "85"])

    button(page, "Back to game").click()
    expect(discs(page)).to_have_count(7)
    page.keyboard.press("End")
    shows(page, GAME)
    page.locator("#variations button").first.click()
    button(page, "Delete").click()
    expect(page.locator("#variations .moves")).to_have_text(["85"])
    button(page, "Take back").click()
    expect(page.locator("#variations .moves")).to_have_count(3)
    button(page, "Promote").click()
    expect(columns_of(page.locator("#moves"))).to_have_text(list("445377"))


CHANGES = {
    "new game": lambda page: button(page, "New game").click(),
    "board": lambda page: (page.get_by_label("Rows").fill("5"), button(page, "Set up").click()),
    "player": lambda page: page.get_by_label("Who plays X").select_option("Casual"),
    "side": lambda page: button(page, "I go second").click(),
    "paste": lambda page: paste(page, "121"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_of_game_board_or_player_can_be_taken_back(page, change):
    page.goto(f"/?moves={GAME}&lines={GAME}_2-1&scores=off")
    expect(discs(page)).to_have_count(10)
    before = page.url
    ways = [page.go_back, button(page, "Take back").click]
    for take_back in (
        [*ways, button(page, "Undo").click] if change in ("new game", "board") else ways
    ):
        CHANGES[change](page)
        expect(page).not_to_have_url(before)
        take_back()
        expect(page).to_have_url(before)
        expect(page.locator("#tree button")).to_have_count(11)
        expect(page.get_by_label("Who plays X")).to_have_value("human")


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("4453", "4453"),
        ("d1 d2 e1 c1", "4453"),
        ("3302", "4413"),
        ("https://example.org/?pos=4453", "4453"),
        ("http://127.0.0.1:8000/?board=5x4&moves=331", "331"),
        ("http://127.0.0.1:8000/?moves=41&lines=44_1-1", "41"),
        ("<http://127.0.0.1:8000/?x=human&moves=4453&ply=4#top>", "4453"),
        (". . . . . . .\n" * 4 + ". . . X . . .\n. . . O . . X", "744"),
    ],
    ids=lambda value: value[-12:],
)
def test_the_box_takes_what_analyse_takes(page, text, moves):
    page.goto("/?scores=off")
    paste(page, text)
    shows(page, moves)
    expect(page.locator("#tree button")).to_have_count(len(moves) + ("lines" in text))
    expect(button(page, "Start")).to_be_visible()


def test_stepping_back_through_a_pasted_link_keeps_its_game(page):
    page.goto("/?scores=off")
    paste(page, f"http://127.0.0.1:8000/?{HUMANS}&moves={GAME}&ply=1&scores=off")
    page.keyboard.type("uu")
    button(page, "Redo").focus()
    for _ in range(12):
        page.keyboard.press("Enter")
    shows(page, GAME)


def test_a_bad_paste_is_explained_and_costs_nothing(page):
    page.goto(f"/?{HUMANS}&moves=44&scores=off")
    paste(page, "4444444")
    expect(page.get_by_role("alert")).to_contain_text("column 4")
    expect(page.get_by_label("A game to open")).to_have_value("4444444")
    shows(page, "44")


def test_a_game_typed_quickly_loses_no_move(page):
    page.route("**/api/move", lambda route: None)
    page.goto("/?scores=off")
    page.keyboard.type(GAME)
    shows(page, GAME)


def test_a_link_shows_what_its_sender_saw_and_the_computer_waits(page, browser):
    page.goto(f"/?moves={GAME}&o=rules")
    for key in ["ArrowUp"] * 3 + ["1", "2", "3", "ArrowUp"]:
        page.keyboard.press(key)
    button(page, "Review game").click()
    other = browser.new_page()
    other.goto(page.url)
    for each in page, other:
        expect(each.locator("#review-summary")).to_contain_text("mistakes")
        expect(each.locator("#status")).to_have_text("O to move (paused)")
    assert asks_for_no_move(other) and other.url == page.url
    for part in "#tree", "#discs":
        seen = [each.locator(f"{part} > *").all_text_contents() for each in (page, other)]
        assert seen[0] == seen[1]
    expect(other.locator("#tree [aria-current]")).to_have_text("92")
    other.close()


def test_an_old_link_opens_and_its_agents_play_once_started(page):
    page.goto("/?board=7x6&connect=4&x=perfect&o=minimax:depth=2,heuristic=rays&moves=44551&ply=4")
    expect(page.get_by_label("Who plays O")).to_have_value("minimax:depth=2,heuristic=rays")
    expect(discs(page)).to_have_count(4)
    button(page, "Start").click()
    expect(page.locator("#status")).to_have_text("X wins")
    expect(page.locator(".player small")).to_have_text([re.compile(r"\d m?s a move")] * 2)
    expect(columns_of(page.locator("#moves"))).to_have_text(list("44551"))


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("board=21x6", "there is no board 21x6"),
        ("moves=4444444", "move 7 cannot go in column 4"),
        ("moves=4,%3Cb%3Ex", "move 2 cannot go in column <b>x"),
        ("x=%3Ci%3Eoracle", "there is no player <i>oracle"),
        ("moves=44&ply=3", "the game has no ply 3"),
        ("move=44", "there is no field move"),
        ("lines=44_7-1", "the variation 7-1 starts nowhere"),
    ],
)
def test_a_broken_link_is_explained_as_text_and_kept(page, query, reason):
    page.goto(f"/?{query}")
    expect(page.get_by_role("alert")).to_contain_text(reason)
    column(page, 2).hover()
    assert page.url.endswith(f"?{query}")
    button(page, "New game").click()
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text(reason)


def test_a_review_marks_mistakes_and_its_graph_leads_to_each_move(page):
    page.goto(f"/?{HUMANS}&moves={GAME}")
    button(page, "Review game").click()
    expect(page.locator("#review-summary")).to_have_text("3 mistakes.")
    expect(page.locator("#mistakes button").last).to_have_text(
        "Move 9: X played 3, giving up a win that 5 or 6 would have kept."
    )
    expect(page.locator("#moves [data-verdict=mistake] small")).to_have_text(["3", "8", "9"])
    expect(page.locator("#discs .mistake")).to_have_count(3)
    bars = page.locator("#graph button")
    heights = bars.evaluate_all("bars => bars.map((bar) => +bar.style.getPropertyValue('--for-x'))")
    assert heights == [1, 1, -1, -1, -1, -1, -1, 1, -1, -1]
    bars.nth(3).click()
    expect(discs(page)).to_have_count(4)


def test_a_large_board_shows_estimates_depth_and_a_search_that_stops(page):
    page.goto(f"/?{LARGE}&{HUMANS}&moves=10,11")
    expect(page.locator(".score.estimate b")).to_have_text([re.compile(r"^≈[+-]?\.\d\d$")] * 20)
    expect(page.locator("#verdict")).to_have_text(re.compile("^Not solved: about .* a win.$"))
    assert page.locator("#line button.estimate").count() > 2
    expect(page.get_by_label("Who plays O").locator("option")).to_have_text(LEVELS[:-1])

    button(page, "Think longer").click()
    expect(page.locator("#depth")).to_have_text(re.compile(r"^Depth \d+…$"))
    assert page.evaluate("progress.getAnimations()[0].playState") == "running"
    with page.expect_event("requestfailed"):
        button(page, "Stop").click()
    expect(page.locator("#depth")).to_have_text(re.compile(r"^Depth \d+$"))
    expect(button(page, "Think longer")).to_be_enabled()

    button(page, "Review game").click()
    expect(page.locator("#review-summary")).to_contain_text("2 moves could not be settled")
    expect(page.locator("#moves [data-verdict=unsettled]")).to_have_count(2)
    expect(page.locator("#graph .estimate")).to_have_count(2)


def test_the_list_of_moves_is_numbered_whole_and_still(page):
    drawn = "544444422222233333355555666666711111177777"
    page.goto(f"/?{HUMANS}&moves={drawn}&connect=8")
    expect(page.locator("#moves small")).to_have_text([str(number + 1) for number in range(42)])
    assert page.evaluate("tree.scrollHeight <= tree.clientHeight")
    place = page.locator("#moves button").last.bounding_box()
    page.keyboard.press("Home")
    assert page.locator("#moves button").last.bounding_box() == place


def test_a_long_list_follows_the_move_on_show(page):
    moves = ",".join(str(ply % 19 + 1) for ply in range(150))
    page.goto(f"/?board=20x20&connect=20&{HUMANS}&moves={moves}&scores=off")
    expect(page.locator("#moves [aria-current]")).to_be_in_viewport()
    for key in "Home", "ArrowDown":
        page.keyboard.press(key)
    expect(page.locator("#moves button").first).to_be_in_viewport()


def test_a_level_waits_to_be_started_and_shows_when_it_is_paused(page):
    page.goto("/?scores=off")
    expect(page.get_by_label("Who plays O").locator("option")).to_have_text(LEVELS)
    page.get_by_label("Who plays O").select_option("Beginner")
    button(page, "I go second").click()
    expect(page.get_by_label("Who plays X")).to_have_value("rules")
    expect(page.locator(".player small")).to_have_text(["paused", "plays second"])
    assert asks_for_no_move(page)
    button(page, "Start").click()
    expect(discs(page)).to_have_count(1)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#status")).to_have_text("X to move (paused)")
    expect(button(page, "Resume")).to_be_visible()


def test_perfect_gives_way_on_a_board_where_it_cannot_answer(page):
    page.goto("/?o=perfect&scores=off")
    page.get_by_role("spinbutton", name="Columns").fill("9")
    button(page, "Set up").click()
    expect(page.get_by_label("Who plays O")).to_have_value("best")


def test_shortcuts_work_after_a_picker_and_enter_drops_the_aimed_disc(page):
    page.goto("/?scores=off")
    page.get_by_label("Who plays O").focus()
    for _ in range(2):
        page.keyboard.press("ArrowUp")
    expect(page.get_by_label("Who plays O")).to_have_value("minimax")
    page.get_by_label("Who plays O").select_option("Human")
    page.keyboard.type("12")
    shows(page, "12")
    button(page, "New game").focus()
    column(page, 6).hover()
    page.keyboard.press("Enter")
    shows(page, "126")
    button(page, "Undo").click()
    page.keyboard.press("Enter")
    shows(page, "126")


def test_on_a_phone_an_error_is_in_sight_and_can_be_retried(page):
    page.set_viewport_size(PHONE)
    page.route("**/api/move", lambda route: route.abort(), times=1)
    page.goto("/?o=rules&scores=off")
    column(page, 1).tap()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    assert is_on_screen(page, page.get_by_role("alert"))
    button(page, "Try again").tap()
    shows(page, "14")


def test_a_pinch_drops_no_disc(page):
    page.goto(f"/?{HUMANS}&scores=off")
    touch = page.context.new_cdp_session(page).send
    fingers = [dict(zip("xy", centre(column(page, each)), strict=True)) for each in (3, 5)]
    for kind, points in ("Start", fingers[:1]), ("Start", fingers), ("End", []):
        touch("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    column(page, 7).tap()
    shows(page, "7")


@pytest.mark.parametrize("query", [f"moves={GAME}&ply=5&review=on", f"{LARGE}&moves=10"])
def test_nothing_overflows_a_narrow_phone(page, query):
    page.set_viewport_size(PHONE)
    page.goto(f"/?{query}")
    expect(page.locator(".score").first).to_be_visible()
    rights = "[...document.querySelectorAll('body *')].map((e) => e.getBoundingClientRect().right)"
    assert (
        max(page.evaluate(rights)) <= 320 == page.evaluate("document.documentElement.scrollWidth")
    )


def test_the_page_says_when_the_server_is_compiling(page):
    page.set_viewport_size(PHONE)
    held = []
    page.route("**/api/prepare", lambda route: held.append(route))
    page.goto("/")
    expect(page.locator("#compiling")).to_be_visible()
    assert is_on_screen(page, page.locator("#compiling"))
    held[0].continue_()
    expect(page.locator("#compiling")).to_be_hidden()
