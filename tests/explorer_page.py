"""Works the explorer in a browser, and holds what it shows against the command line that it shows."""
import re
import subprocess
from collections import Counter

from program import ENVIRONMENT, SANITIZED, run, weights
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

ROW_HEIGHT, LABEL_HEIGHT, CELLS_PER_COLUMN = 20, 18, 50
CELLS = """return [...document.querySelectorAll(arguments[0])].map(
    row => [...row.cells].map(cell => [cell.textContent, cell.title]))"""


def number_in(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def by_function(stacks):
    """Each function's own and total weight."""
    own, total = Counter(), Counter()
    for stack, weight in stacks.items():
        own[stack.split(";")[-1]] += weight
        total.update(dict.fromkeys(stack.split(";"), weight))
    return {name: (own[name], weight) for name, weight in total.items() if weight}


def calls_of(stacks, name):
    callers, callees = Counter(), Counter()
    for stack, weight in stacks.items():
        pairs = list(zip(stack.split(";"), stack.split(";")[1:]))
        callers.update({caller: weight for caller, callee in pairs if callee == name})
        callees.update({callee: weight for caller, callee in pairs if caller == name})
    return callers, callees


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, *arguments, address="", status=0):
        run(*arguments, "-o", "page.html", cwd=self.folder, status=status)
        self.load(address)

    def load(self, address=""):
        self.browser.get("about:blank")
        self.browser.get(f"{(self.folder / 'page.html').as_uri()}#{address}")
        self.wait(lambda: not self.text("#notice").startswith("Opening"))

    def wait(self, condition):
        WebDriverWait(self.browser, 30, 0.02).until(lambda _: condition())

    def address(self):
        return self.browser.current_url.partition("#")[2]

    def part(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def parts(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.part(selector).get_property("textContent")

    def click_button(self, within, text):
        next(button for button in self.parts(f"{within} button") if button.text.startswith(text)).click()

    def actions(self):
        return ActionChains(self.browser, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def move_to(self, actions, selector, share_across, down):
        """`down` is in pixels."""
        target = self.part(selector)
        size = target.size
        return actions.move_to_element_with_offset(target, round((share_across - 0.5) * size["width"]),
                                                   round(down - size["height"] / 2))

    def at_frame(self, share_across, depth):
        scrolled = self.part("#flame").get_property("scrollTop")
        return self.move_to(self.actions(), "#flame-canvas", share_across, (depth + 0.5) * ROW_HEIGHT - scrolled)

    def drag(self, start, end, columns):
        """Between two places on the heat map, in columns: 1.5 is halfway down the second."""
        height, actions = self.part("#heat").size["height"] - LABEL_HEIGHT, self.actions()
        for place, then in [(start, actions.click_and_hold), (end, actions.release)]:
            self.move_to(actions, "#heat", (int(place) + 0.5) / columns, (place % 1 + 0.5 / CELLS_PER_COLUMN) * height)
            then()
        actions.perform()

    def cells(self, rows):
        return self.browser.execute_script(CELLS, rows)

    def tooltip(self):
        """Its title, and the figures by their labels."""
        return self.text("#tooltip b"), {row[0][0]: row[1][0] for row in self.cells("#tooltip tr")}

    def functions(self):
        return {name: (number_in(own), number_in(total))
                for (_, own), (_, total), (name, _) in self.cells("#functions tbody tr")}

    def calls(self):
        return tuple({name: number_in(weight) for (_, weight), (name, _) in self.cells(f"[aria-label={title}] tr")}
                     for title in ("Callers", "Callees"))

    def run_command(self, selector="#command", status=0):
        done = subprocess.run(["bash", "-c", self.text(selector)], cwd=self.folder, capture_output=True,
                              env={**ENVIRONMENT, "PATH": f"{SANITIZED.parent}:{ENVIRONMENT['PATH']}"})
        assert done.returncode == status, done.stderr
        return done.stdout

    def check_against_command(self):
        """Returns the stacks. The table must be short enough to show every function."""
        stacks = weights(self.run_command())
        assert self.functions() == by_function(stacks), self.text("#command")
        return stacks

    def check_comparison(self):
        sides = Counter(), Counter()
        for line in self.run_command().decode().splitlines():
            stack, *pair = line.rsplit(" ", 2)
            for side, weight in zip(sides, pair):
                side[stack] += int(weight)
        before, after = map(by_function, sides)
        shown = {row[4][0]: (number_in(row[1][1]), number_in(row[2][1])) for row in self.cells("#functions tbody tr")}
        assert shown == {name: (before.get(name, [0])[0], after.get(name, [0])[0]) for name in {*before, *after}}
        return sides
