"""The explorer's page, with real clicks, drags and keys."""
import random
import re
import subprocess
from urllib.parse import urlencode

import pytest
from archives import write
from browsers import errors_of, resize, start_browser
from explorer_page import Page, by_function, calls_of, number_in
from pictures import HOSTILE_NAMES
from program import run, sample, weights
from selenium.webdriver import Keys

SECONDS = 6
NAMES = ["parse", "read", "eval", "gc (young)", "a::b<int>", "-dash", "x|y"]
FOLDED = "main;parse;read 200\nmain;parse;scan;read 100\nmain;parse 100\nmain;write 350\nidle 250\n"


def make_capture(seed):
    """Three threads, with recursion, and a burst in the fourth second."""
    chance, samples = random.Random(seed), []
    for step in range(SECONDS * 600):
        time, tid = 100 + step / 600, 11 + step % 3
        frames = ["spike"] if tid == 12 and 103.2 <= time < 103.5 else chance.choices(NAMES, k=chance.randint(1, 5))
        samples.append(sample("main", *frames, comm="io" if tid == 13 else "app", ids=f"10/{tid}", cpu=step % 2,
                              time=time, period=chance.randint(900, 1100)))
    return "".join(samples)


@pytest.fixture(scope="module")
def browser():
    with start_browser() as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    write(tmp_path, {"in put": make_capture(1), "folded": FOLDED})
    resize(browser, 1300, 850)
    yield Page(browser, tmp_path)
    assert errors_of(browser) == []


def test_a_drag_selects_a_range_and_back_undoes_it(page):
    page.open("in put")
    assert page.text("#summary").startswith("3,600 samples")
    page.drag(1.5, 2.2, SECONDS)
    assert page.address() == "time=101.5,102.22"
    assert page.text("#summary").startswith("432 samples")
    page.check_against_command()

    page.browser.back()
    page.wait(lambda: page.text("#summary").startswith("3,600 samples"))


def test_a_second_drag_compares(page):
    page.open("in put")
    page.drag(0.1, 1.9, SECONDS)
    page.drag(3.1, 3.6, SECONDS)
    before, after = page.check_comparison()
    assert not before["app;main;spike"] and after["app;main;spike"]
    assert page.cells("#functions tbody tr")[0][4][0] == "spike"


def test_a_click_selects_a_burst_and_a_track(page):
    page.open("in put")
    page.part(".mark.burst").click()
    page.click_button("#tracks", "app 12")
    stacks = page.check_against_command()
    assert stacks["app;main;spike"] > 0.9 * stacks.total()


def test_zoom_search_and_inversion(page):
    page.open("folded")
    assert not page.part("#time").is_displayed()
    page.at_frame(0.3, 2).perform()
    assert page.tooltip() == ("parse", {"Total": "400 samples", "Own": "100 samples"})
    page.at_frame(0.3, 2).click().perform()
    page.at_frame(0.6, 3).perform()
    assert page.tooltip()[0] == "scan"

    for pattern, matched in [("^read|write", "65.00% (75.00%"), ("(?i)MAIN", "75.00% (100.00%")]:
        page.press("/", pattern)
        assert page.text("#matched") == f"Matched: {matched} of the zoomed frame)"
        page.press(Keys.ESCAPE)
    page.press("/", "(")
    assert page.text("#matched").startswith("Not a pattern")

    page.press(Keys.ESCAPE, "i")
    page.at_frame(0.5, 1).perform()
    assert page.tooltip() == ("read", {"Total": "300 samples", "Own": "300 samples"})
    page.at_frame(0.6, 2).perform()
    assert page.tooltip() == ("scan", {"Total": "100 samples", "Own": "0 samples"})


@pytest.mark.parametrize("action, stacks", [
    ("Focus", {"parse;read": 200, "parse;scan;read": 100, "parse": 100}),
    ("Hide", {"main;read": 200, "main;scan;read": 100, "main": 100, "main;write": 350, "idle": 250}),
    ("Exclude", {"main;write": 350, "idle": 250}),
])
def test_the_menu_of_a_frame(page, action, stacks):
    page.open("folded")
    page.at_frame(0.3, 2).context_click().perform()
    page.click_button("#menu", action)
    assert page.check_against_command() == stacks
    page.part(".chip").click()
    assert page.check_against_command() == weights(FOLDED)


def test_the_keyboard_alone_selects_a_range_and_zooms(page):
    page.open("in put")
    page.part("#heat").send_keys(Keys.RIGHT, Keys.ENTER, Keys.RIGHT, Keys.DOWN, Keys.ENTER)
    page.part("#flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert page.address() == "time=101,102.04&zoom=app;main&function=main"
    page.press("m", Keys.DOWN, Keys.ENTER)
    assert "focus=main" in page.address()


def test_the_table_sorts(page):
    page.open("folded")
    for column, first in [("Total", "main"), ("Total", "scan"), ("Function", "idle")]:
        page.click_button("#functions thead", column)
        assert next(iter(page.functions())) == first


@pytest.mark.parametrize("options", [[], ["--tid", "--fold-recursion"], ["--hide=^eval$", "--time=101,105"],
                                     ["--include=gc|parse", "--weight=samples", "--only-cpu=1"]])
def test_every_figure_of_a_random_view_is_what_its_command_prints(page, options):
    chance = random.Random(str(options))
    page.open("in put", *options)
    names = sorted(page.functions())
    for _ in range(8):
        start, (by, only) = chance.randrange(101000, 104000), chance.choice(
            [("", "12"), ("name", "app"), ("CPU", "1"), ("process", "10")])
        view = {"time": f"{start / 1000:g},{(start + chance.randrange(1, 1500)) / 1000:g}", "only": only,
                "focus": chance.choice(names), "hide": ";".join(chance.sample(names, 2)),
                "exclude": chance.choice([name for name in names if name != "main"])}
        view = {key: value for key, value in view.items() if chance.random() < 0.5}
        selected, sought = chance.choices(names, k=2)
        page.load(urlencode({**view, **({"by": by} if by else {}), "function": selected}))
        assert not page.part("#notice").is_displayed()
        stacks = page.check_against_command()

        for more in page.parts("#details .more"):
            more.click()
        assert page.calls() == calls_of(stacks, selected)
        page.press("/", f"^{re.escape(sought)}$")
        share = 100 * by_function(stacks).get(sought, (0, 0))[1] / (stacks.total() or 1)
        assert page.text("#matched") == f"Matched: {share:.2f}%"


def test_a_deep_zoom_is_on_the_screen_in_a_new_tab(page):
    frames = [f"f{depth}" for depth in range(200)]
    write(page.folder, {"deep": f"{';'.join(frames)} 1\n"})
    page.open("deep", address=f"zoom={';'.join(frames[:100])}")
    page.at_frame(0.5, 100).perform()
    assert page.tooltip()[0] == "f99"


def test_a_damaged_address_gives_the_whole_view_and_a_word(page):
    page.open("in put")
    for address in ["time=102,101", "time=101", "zoom=app;nothing", "only=99", "sort=x", "%zz", "against=101,102",
                    "time=101,102&time=1", "by=__proto__", "focus=constructor"]:
        page.load(address)
        assert "damaged" in page.text("#notice"), address
        assert page.text("#summary").startswith("3,600 samples")


def test_a_cut_file_says_so(page):
    page.open("in put")
    (page.folder / "page.html").write_bytes((page.folder / "page.html").read_bytes()[:-2000])
    page.load()
    assert "cut short" in page.text("#notice")
    assert not page.part("#app").is_displayed()


def test_an_empty_profile_opens(page):
    page.open("in put", "--include=nothing")
    assert page.text("#summary").startswith("0 samples")


def test_names_stay_text_on_the_page_and_in_the_command(page):
    names = [*HOSTILE_NAMES, b"<img src=x onerror=alert(1)>", b"$(touch pwned)`touch pwned`\\"]
    (page.folder / "it's").write_bytes(b"".join(b"main;%s %d\n" % (name, 99 - index)
                                                for index, name in enumerate(names)))
    page.open("it's")
    assert list(page.functions())[:2] == ["</script><script>alert(1)</script>", "a]]>b"]
    for index, name in enumerate(names):
        page.parts("#functions tbody button")[index].click()
        page.click_button("#details-head", "Focus")
        page.load(page.address())
        assert page.run_command() == b"%s %d\n" % (name, 99 - index)
        page.part("#reset").click()
    assert not page.parts("img") and not (page.folder / "pwned").exists()
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_hot_lines_and_source(page):
    write(page.folder, {"app.c": "int hot(int x)\n{\n    return x < 3; /* </script> */\n}\nint main() {}\n"})
    subprocess.run(["cc", "-g", "-no-pie", "app.c", "-o", "app"], cwd=page.folder, check=True)
    table = subprocess.run(["readelf", "-wL", "app"], cwd=page.folder, capture_output=True, text=True).stdout
    rows = {int(line): int(address, 16) for line, address in re.findall(r"app\.c +(\d+) +(0x\w+)", table)[::-1]}
    write(page.folder, {"lines": "".join(
        f"app 1 1.0: 1 cycles: \n\t{rows[line] - 0x400000:x} hot+{rows[line] - rows[2]:#x} ({page.folder}/app)\n\n"
        for line in [3, 3, 3, 4])})
    page.open("lines", "--embed-source", address="function=hot")
    assert [(number_in(weight), line) for (_, weight), (line, _) in page.cells("[aria-label='Hot lines'] tr")] == [
        (3, "app.c:3"), (1, "app.c:4")]
    assert [cell for cell, _ in page.cells(".source .sampled")[0]] == [
        "75.00%", "3", "    return x < 3; /* </script> */"]


def test_a_verdict_stands_beside_the_graph(page):
    for index in range(4):
        write(page.folder, {f"a{index}": f"main;f {1000 + index}\nmain;g 0x{index} 900\n",
                            f"b{index}": f"main;f {1500 - index}\nmain;g 0x9 900\n"})
    page.open("diff", "--before", "a0", "a1", "a2", "a3", "--after", "b0", "b1", "b2", "b3", "--fail-above=3",
              "--strip-hex", status=4)
    assert page.text("#verdict h2").startswith("Slower: f rose")
    assert page.text("#verdict h2") in page.run_command("#verdict code", status=4).decode()
    page.check_comparison()
    page.click_button("#verdict", "f")
    page.click_button("#details-head", "Hide")
    assert page.check_comparison()[1] == {"main": 5994, "main;g 0x...": 3600}

    page.open("diff", "in put", "in put", "--only-comm=io", address="exclude=read")
    assert page.text("#verdict h2").startswith("Unchanged")
    page.check_comparison()


def test_a_folder_has_keys_for_time_and_tracks(page):
    write(page.folder / "archive", {f"day,{day}/{host}/x": f"main;f{day} {day}\nmain;{host} 7\n"
                                    for day in range(7, 13) for host in ["web.1", "webx1", "db"]})
    run("batch", "archive", "--layout={day}/{host}/*", "-o", "out", cwd=page.folder)
    page.open("out", "--over=day", "--by=host", "--where=host!=db")
    page.drag(2.5, 3.5, 6)
    page.click_button("#tracks", "web.1")
    page.load(page.address())
    assert page.check_against_command() == {"main;f9": 9, "main;f10": 10, "main;web.1": 14}
    page.drag(5.5, 5.5, 6)
    page.check_comparison()

    page.open("diff", "out", "--before-where=day<day,10", "--after-where=day>=day,10")
    assert page.text("#verdict h2") in page.run_command("#verdict code").decode()
    page.check_comparison()


def test_at_a_phones_width_nothing_sticks_out_or_overlaps(page):
    resize(page.browser, 390, 800)
    page.open("in put", "--title", "A long title " * 9, address="function=parse&time=101,102&search=read")
    assert page.browser.execute_script(
        "return document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    title, search = page.part("#title").rect, page.part("#search").rect
    assert title["y"] + title["height"] <= search["y"]
    page.drag(1.5, 4.5, SECONDS)
    page.press(Keys.ESCAPE)
    page.check_against_command()


def test_the_colours_switch(page):
    page.open("folded")
    before = page.part("body").value_of_css_property("background-color")
    page.part("#theme").click()
    assert page.part("body").value_of_css_property("background-color") != before
