"""The picture's script, in headless Chromium."""
import re
from itertools import combinations

import pytest
from browsers import errors_of, resize, start_browser
from pictures import HOSTILE_AS_TEXT, HOSTILE_NAMES, detailed_stacks, folded_text, frames_of
from program import run, sample
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FOLDED = "main;parse;read 200\nmain;parse;Read_all;read 100\nmain;parse 100\nmain;write 350\nidle 250\n"
TALL = ";".join(f"f{depth}" for depth in range(1, 201)) + " 1\n"
SHOWN = """return [...document.querySelectorAll('.frames g')].map(
    g => [g.firstChild.textContent, g.children[1].getBoundingClientRect().width, g.getAttribute('class'), g])"""


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "graph.svg"

    def open(self, text, *options, fragment=""):
        run("flamegraph", *options, "-o", self.path, stdin=text)
        self.visit(self.path.as_uri() + fragment)

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def search(self, pattern):
        """Pastes it, and returns what the page then says."""
        self.browser.execute_script("arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))",
                                    self.part("input"), pattern)
        self.press("/", Keys.ENTER)
        self.wait_until(lambda: self.text(".matched") != "Searching…")
        return self.text(".matched")

    def box(self, element):
        return self.browser.execute_script("return arguments[0].getBoundingClientRect().toJSON()", element)

    def has_in_sight(self, element):
        header, box, footer = map(self.box, (self.part(".header rect"), element, self.part(".status")))
        return header["bottom"] <= box["top"] + 1 and box["bottom"] <= footer["top"] + 1

    def frame(self, name):
        return self.browser.execute_script(
            "return [...document.querySelectorAll('.frames g')].find(g => g.textContent.startsWith(arguments[0]))",
            name + " (")

    def frames(self):
        return {title.rpartition(" (")[0]: {"width": width, "classes": classes.split(), "element": element}
                for title, width, classes, element in self.browser.execute_script(SHOWN)}

    def part(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.part(selector).get_property("textContent")

    def point_at(self, name):
        return ActionChains(self.browser, duration=0).move_to_element(self.frame(name))

    def scroll_and_click(self, name):
        """The driver would scroll the frame to the window's edge, where a bar covers it."""
        self.browser.execute_script("scrollBy(0, arguments[0] - innerHeight / 2)", self.box(self.frame(name))["top"])
        box, actions = self.box(self.frame(name)), ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(int(box["left"] + 5), int(box["top"] + 5))
        actions.click().perform()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()


@pytest.fixture(scope="module")
def browser():
    with start_browser() as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    resize(browser, 1200, 700)
    yield Page(browser, tmp_path)
    assert errors_of(browser) == []


def test_zoom_search_and_reset(page):
    page.open(FOLDED)
    whole = page.frames()["all"]["width"]
    page.point_at("parse").perform()
    assert "parse (400 samples, 40.00%)" in page.text(".status")
    assert "self 100 samples, 10.00%" in page.text(".status")

    page.point_at("parse").click().perform()
    frames = page.frames()
    assert set(frames) == {"all", "main", "parse", "Read_all", "read"}
    assert frames["parse"]["width"] == pytest.approx(whole, abs=1)
    assert frames["Read_all"]["width"] == pytest.approx(whole / 4, abs=1)
    assert "caller" in frames["main"]["classes"]

    page.part("input").click()
    page.press("^read|write")
    assert page.text(".matched") == "Matched: 65.00% (75.00% of the zoomed frame)"
    assert [name for name, frame in page.frames().items() if "match" in frame["classes"]] == ["read"]

    page.part(".reset").click()
    assert page.text(".matched") == ""
    assert page.frames()["parse"]["width"] == pytest.approx(whole * 0.4, abs=1)


def test_a_match_within_a_match_counts_once(page):
    page.open(FOLDED)
    page.press("/", "READ")
    assert page.text(".matched") == "Matched: 0.00%"
    page.part(".case").click()
    assert page.text(".matched") == "Matched: 30.00%"
    page.press("/", "(")
    assert page.text(".matched") == "Not a regular expression: a ) is missing"


def test_the_keyboard_zooms_and_the_address_keeps_the_view(page):
    page.open(FOLDED)
    page.press(Keys.UP, Keys.UP, Keys.UP, Keys.RIGHT, Keys.ENTER, "/", "wr&?i", Keys.ENTER)
    page.browser.refresh()
    assert set(page.frames()) == {"all", "main", "write"}
    assert page.text(".matched").startswith("Matched: 35.00%")
    page.press(Keys.ESCAPE)
    assert "idle" in page.frames()
    page.browser.back()
    WebDriverWait(page.browser, 30).until(lambda _: "idle" not in page.frames())


def test_the_picture_follows_the_window_unless_it_has_a_width(page):
    page.open(FOLDED)
    before = page.frames()["all"]["width"]
    resize(page.browser, 900, 700)
    WebDriverWait(page.browser, 30).until(lambda _: page.frames()["all"]["width"] == pytest.approx(before - 300))
    resize(page.browser, 1200, 700)
    page.open(FOLDED, "--width=520")
    assert page.frames()["all"]["width"] == pytest.approx(500, abs=1)


def test_frames_too_narrow_to_draw_are_found_and_zoomed_into(page):
    page.open("big 999000\nsmall;a 990\nsmall;tiny 10\n", fragment="#search=tiny|^a$")
    assert "tiny" not in page.frames()
    assert page.text(".matched") == "Matched: 0.10%"
    page.press(Keys.UP, Keys.UP, Keys.RIGHT, Keys.ENTER)
    assert "tiny" in page.frames()


def test_a_tall_graph_opens_at_its_root(page):
    page.open(";".join(f"f{depth}" for depth in range(300)) + " 1\n")
    for element in (page.frames()["all"]["element"], page.part("input"), page.part(".status")):
        assert page.browser.execute_script(
            "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight",
            element)


def test_hostile_names_stay_text(page):
    page.open(b"".join(name + b" 1\n" for name in HOSTILE_NAMES))
    assert set(page.frames()) == {"all", *HOSTILE_AS_TEXT}
    page.point_at(HOSTILE_AS_TEXT[0]).click().perform()
    assert len(page.browser.find_elements(By.TAG_NAME, "script")) == 1


def test_a_comparison_shows_both_shares(page):
    page.open("main;grown 20 60\nmain;gone 40 0\nmain;same 40 40\n", fragment="#search=grown")
    assert page.text(".matched") == "Matched: 60.00%, was 20.00%"
    assert "vanished" in page.frames()["gone"]["classes"]
    page.point_at("gone").click().perform()
    assert page.search("main") == "Matched: 100.00%, was 100.00% (0.00%, was 100.00% of the zoomed frame)"


def test_a_comparison_shows_moves_and_leads_to_its_greatest_changes(page):
    page.open("main;a;f 50 0\nmain;b;f 0 50\nmain;op[]+ 10 50\nmain;opp 40 0\n")
    assert [classes for title, _, classes, _ in page.browser.execute_script(SHOWN) if title[0] == "f"] == ["moved"] * 2
    assert [line.text.split() for line in page.browser.find_elements(By.CSS_SELECTOR, ".changes")] == [
        ["Own", "share", "rose:", "op[]+", "+40.00%"], ["Own", "share", "fell:", "opp", "-40.00%"]]
    page.part(".changes button").click()
    assert page.text(".matched") == "Matched: 50.00%, was 10.00%"
    page.point_at("opp").perform()
    assert page.text(".status").endswith("self 0 samples, 0.00%; -40.00%")


@pytest.mark.parametrize("text", [
    "a 1\nb 5\nc 794\n", "a 1 3\nb 799 0\nd;b 0 797\n", f"a {2**63 + 2}\nb 4\n",
    sample("a", event="cpu-clock", period=1125) + sample("b", event="cpu-clock", period=10250)], ids=range(4))
def test_the_script_writes_the_figures_that_the_picture_has(page, text):
    page.open(text, "--minwidth=0", "--width=99999")
    drawn = [f"{frame.name} ({frame.details})" for frame in frames_of(page.path.read_bytes()) if frame.width > 2]
    assert [title for title, *_ in page.browser.execute_script(SHOWN)] == drawn


def test_a_graph_of_one_function_grows_both_ways(page):
    page.open("main;a;hot;x 6\nstart;b;hot;y 2\nmain;cold 2\n", "--focus=hot")
    boxes = {name: frame["element"].rect for name, frame in page.frames().items()}
    assert {name: round((boxes["hot"]["y"] - box["y"]) / 16) for name, box in boxes.items()} == {
        "hot": 0, "x": 1, "y": 1, "a": -1, "b": -1, "main": -2, "start": -2}
    assert boxes["b"]["x"] == pytest.approx(boxes["y"]["x"]) and boxes["a"]["x"] == pytest.approx(boxes["x"]["x"])

    page.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert page.text(".status").startswith("b (2 samples, 25.00%)")
    page.press(Keys.ENTER)
    assert set(page.frames()) == {"hot", "b", "start"}
    page.press(Keys.ESCAPE, "/", "^[xb]$")
    assert page.text(".matched") == "Matched: 75.00%, among callers 25.00%"


@pytest.mark.parametrize("options, name", [([], "f100"), (["--inverted"], "f100"), (["--reverse"], "f100"),
                                           (["--focus=^f150$"], "f60"), (["--focus=^f20$", "--inverted"], "f120")])
def test_an_address_opens_at_its_frame(page, options, name):
    page.open(TALL, *options)
    assert page.has_in_sight(page.frame("all") or page.part(".middle"))
    page.scroll_and_click(name)
    address = page.browser.current_url
    page.visit(address)
    assert "zoom=" in address and page.has_in_sight(page.frame(name))


def test_back_and_a_search_scroll_to_what_they_show(page):
    page.open(TALL, fragment="#zoom=150")
    page.scroll_and_click("f30")
    page.browser.back()
    page.wait_until(lambda: page.has_in_sight(page.frame("f150")))
    page.search("^f70$")
    assert page.has_in_sight(page.frame("f70"))
    page.open(TALL, fragment="#search=f190")
    assert page.has_in_sight(page.frame("f190"))


def test_every_sample_of_a_zoomed_frame_has_its_callers(page):
    page.open(FOLDED)
    page.point_at("parse").click().perform()
    assert page.search("^main$") == "Matched: 75.00% (100.00% of the zoomed frame)"
    assert page.search("^idle$") == "Matched: 25.00% (0.00% of the zoomed frame)"


def test_a_match_is_marked_however_narrow_and_deep_it_is(page):
    page.open("a 5000000\nm;x 4000\nm;" + "deep;" * 30 + "needle 1\nz 5000000\n", fragment="#search=needle")
    for mark in (page.part(".fine.match"), page.part(".where")):
        assert page.box(mark)["width"] >= 1.9 and page.box(mark)["left"] == pytest.approx(600, abs=9)
    assert page.has_in_sight(page.part(".fine.match"))


def test_a_search_takes_the_patterns_of_include(page):
    page.open(FOLDED + "é_1 1000\n")
    assert page.search("(?i)MAIN") == page.search(r"\Amain") == "Matched: 37.50%"
    assert page.search(r"^\xc3\xa9_[[:digit:]]\z") == page.search(r"\u00e9") == "Matched: 50.00%"


def share(stacks, pattern, column=1):
    matching = sum(stack[column] for stack in stacks if any(re.search(pattern, name) for name in stack[0]))
    return f"{100 * matching / sum(stack[column] for stack in stacks):.2f}%"


@pytest.mark.parametrize("options", [[], ["--reverse"], ["--flamechart"]])
def test_a_search_counts_the_frames_that_are_left_out(page, options):
    stacks = detailed_stacks(1)
    page.open(folded_text(stacks), *options)
    assert page.text(".hidden")
    for pattern in ("^g1", "rare.*7_|f2"):
        assert page.search(pattern) == f"Matched: {share(stacks, pattern)}"
    if "--flamechart" not in options:
        page.press(Keys.UP, Keys.UP, Keys.ENTER)
        name, end = page.text(".status").split()[0], -1 if options else 0
        within = [stack for stack in stacks if stack[0][end] == name]
        assert f"({share(within, 'rare1')} of the zoomed frame)" in page.search("rare1")


def test_a_search_counts_what_a_comparison_of_one_function_leaves_out(page):
    stacks = [([*first, "hot", *second], before, after) for (first, before), (second, after)
              in zip(detailed_stacks(1)[:3000], detailed_stacks(2))]
    page.open(folded_text(stacks), "--focus=^hot$")
    assert page.text(".hidden")
    callers, callees = ([(frames[side(frames.index("hot"))], *weights) for frames, *weights in stacks]
                        for side in (lambda at: slice(at), lambda at: slice(at, None)))
    for pattern in ("^g1|rare2", "hot"):
        assert page.search(pattern) == (
            f"Matched: {share(callees, pattern, 2)}, was {share(callees, pattern)}, "
            f"among callers {share(callers, pattern, 2)}, was {share(callers, pattern)}")


def test_a_search_that_cannot_be_exact_names_the_explorer(page):
    page.open("main;wide 98\nmain;narrow 2\n", "--minwidth=5%")
    assert page.search("wide|narrow") == (
        "Matched: at least 98.00%. The explorer has every frame: foldstack -o FILE.html")
    assert page.search("main") == "Matched: 100.00%"


@pytest.mark.parametrize("options", [[], ["--flamechart"]])
def test_own_weight_stays_with_the_leaf_in_a_reversed_graph(page, options):
    page.open("main;a;x 30\n", "--reverse", *options)
    for name, own in (("x", "30 samples, 100.00%"), ("a", "0 samples, 0.00%"), ("main", "0 samples, 0.00%")):
        page.point_at(name).perform()
        assert page.text(".status").endswith(f"self {own}")


@pytest.mark.parametrize("options", [[], ["--width=390"]])
def test_nothing_covers_anything_at_a_phones_width(page, options):
    resize(page.browser, 390, 700)
    page.open("main;a_function_with_a_rather_long_name_indeed 150 40\nmain;g 50 50\n", *options,
              fragment="#search=g&zoom=2")
    boxes = [page.box(page.part(part)) for part in (".heading", "input", ".reset", ".matched", ".subtitle",
                                                    ".legend", ".changes", ".changes b", ".frames", ".status")]
    assert all(0 <= box["left"] < box["right"] <= page.box(page.part(".bar"))["right"] for box in boxes)
    del boxes[7]
    for one, other in combinations(boxes, 2):
        assert (min(one["right"], other["right"]) <= max(one["left"], other["left"]) or
                min(one["bottom"], other["bottom"]) <= max(one["top"], other["top"]))
    assert page.part(".status").get_property("scrollHeight") <= page.part(".status").get_property("clientHeight")


def test_a_charts_axis_follows_the_zoom(page):
    def ticks():
        return [text.get_property("textContent") for text in page.browser.find_elements(By.CSS_SELECTOR, ".axis text")]

    page.open("".join(sample("early" if i < 50 else "late", time=5 + i / 100 + 60 * (i >= 50), period=7)
                      for i in range(100)), "--flamechart", "--width=520")
    assert ticks() == ["0.00 s", "0.24 s", "0.48 s", "60.72 s"]
    page.point_at("late").click().perform()
    assert ticks() == ["60.50 s", "60.62 s", "60.74 s", "60.86 s"]


def test_a_huge_graph_is_drawn_as_it_is_scrolled(page):
    page.open("".join(f"s{stack};{TALL}" for stack in range(100)))
    assert page.frame("f1") and not page.frame("f200")
    page.browser.execute_script("scrollTo(0, 0)")
    page.wait_until(lambda: page.frame("f200"))
    assert page.has_in_sight(page.frame("f200"))
