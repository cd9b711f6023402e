"""The picture's script, in headless Chromium."""
import os
import shutil

import pytest
from pictures import HOSTILE_AS_TEXT, HOSTILE_NAMES
from program import run
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FOLDED = "main;parse;read 200\nmain;parse;Read_all;read 100\nmain;parse 100\nmain;write 350\nidle 250\n"
SHOWN = """return [...document.querySelectorAll('.frames g')].map(
    g => [g.firstChild.textContent, g.children[1].getBoundingClientRect().width, g.getAttribute('class'), g])"""


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "graph.svg"

    def open(self, text, *options, fragment=""):
        run("flamegraph", *options, "-o", self.path, stdin=text)
        self.browser.get(self.path.as_uri() + fragment)

    def frames(self):
        return {title.rpartition(" (")[0]: {"width": width, "classes": classes.split(), "element": element}
                for title, width, classes, element in self.browser.execute_script(SHOWN)}

    def part(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.part(selector).get_property("textContent")

    def point_at(self, name):
        return ActionChains(self.browser, duration=0).move_to_element(self.frames()[name]["element"])

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
                 "disable-component-update window-size=1200,800").split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_zoom_search_and_reset(page):
    page.open(FOLDED)
    whole = page.frames()["all"]["width"]
    page.point_at("parse").perform()
    assert "parse (400 samples, 40.00%)" in page.text(".status")
    assert "self 100 samples, 10.00%" in page.text(".status")

    page.point_at("parse").click().perform()
    frames = page.frames()
    assert set(frames) == {"all", "main", "parse", "Read_all", "read"}
    assert frames["parse"]["width"] == pytest.approx(whole)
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
    assert page.text(".matched") == "Not a regular expression"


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
    page.browser.set_window_size(900, 800)
    WebDriverWait(page.browser, 30).until(lambda _: page.frames()["all"]["width"] == pytest.approx(before - 300))
    page.browser.set_window_size(1200, 800)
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
