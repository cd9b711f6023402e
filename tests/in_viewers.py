"""The exports, opened by pprof and by speedscope's importer and schema. scripts/test-exports runs this."""
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
from program import CORPORA, RELEASE, ROOT, run, weights
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from test_flame_graph_in_browser import browser  # noqa: F401

SPEEDSCOPE = ROOT / "build/viewers/node_modules/speedscope/dist/release"
SOURCES = ["cxx-fp.txt", "node-jit.txt", "odd-names.txt", "jstack-21.txt"]


def leaf_weights(*arguments):
    leaves = Counter()
    for stack, weight in weights(run(*arguments, binary=RELEASE).stdout).items():
        leaves[stack.rpartition(";")[2]] += weight
    return leaves


@pytest.mark.parametrize("source", SOURCES)
def test_pprof_has_each_function_s_own_weight(source, tmp_path):
    run(CORPORA / source, "-o", tmp_path / "out.pb.gz", binary=RELEASE)
    unit = [] if "jstack" in source else ["-unit=ns"]
    done = subprocess.run(["go", "tool", "pprof", "-top", "-nodefraction=0", *unit, tmp_path / "out.pb.gz"],
                          capture_output=True, text=True, check=True)
    rows = re.findall(r"(?m)^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+%  (.*)$", done.stdout)
    assert +Counter({name: int(flat) for flat, name in rows}) == leaf_weights(CORPORA / source)
    assert "rror" not in done.stderr


@pytest.mark.parametrize("source", SOURCES)
def test_speedscope_imports_each_function_s_own_weight(source, tmp_path, browser):  # noqa: F811
    export = tmp_path / "out.speedscope.json"
    run(CORPORA / source, "--weight=samples", "-o", export, binary=RELEASE)
    schema = json.loads((SPEEDSCOPE / "file-format-schema.json").read_text())
    jsonschema.validate(json.loads(export.read_text()), schema)

    browser.set_window_size(1200, 4000)
    browser.get("about:blank")
    browser.get(Path(SPEEDSCOPE / "index.html").as_uri() + "#view=sandwich")
    wait = WebDriverWait(browser, 30)
    wait.until(lambda _: browser.find_element(By.CSS_SELECTOR, "input[type=file]")).send_keys(str(export))
    rows = wait.until(lambda _: browser.execute_script(
        "return [...document.querySelectorAll('tr')].filter(row => row.querySelector('td'))"
        ".map(row => [...row.children].map(cell => cell.textContent))"))
    got = Counter({name: int(own.split()[0].replace(",", "")) for _, own, name in rows})
    assert +got == leaf_weights(CORPORA / source, "--weight=samples")


def test_a_profile_per_thread_fits_the_schema():
    export = run(CORPORA / "stall.txt.gz", "--time-order", "--format=speedscope", binary=RELEASE).stdout
    jsonschema.validate(json.loads(export), json.loads((SPEEDSCOPE / "file-format-schema.json").read_text()))
