"""Drawing beside folding and beside flamegraph.pl, and zooming in Chromium."""
import argparse
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from measure import FOLDSTACK, Check, Contender, compare, summary_of

# Zooms into frames of all widths and out again, and times each click until its frame has been painted.
CLICKS = b"""<script><![CDATA[
const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
(async () => {
    let slowest = 0;
    await painted();
    for (let i = 0; i < 40; i++) {
        const frames = document.querySelectorAll(".frames rect"), start = performance.now();
        const frame = frames[i % 2 ? 0 : Math.floor(frames.length ** ((i + 1) / 40))];
        frame.dispatchEvent(new MouseEvent("click", { bubbles: true }));
        await painted();
        slowest = Math.max(slowest, performance.now() - start);
    }
    console.log(`slowest zoom: ${Math.round(slowest)} ms`);
})().catch(error => console.log(`slowest zoom: not known, after ${error}`));
]]></script></svg>"""
CHROMIUM_FLAGS = ("headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
                  "disable-component-update enable-logging=stderr window-size=1400,900")


def slowest_zoom(svg: bytes) -> str:
    if not shutil.which("chromium"):
        return "zooming is not timed, as chromium is not on PATH"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = Path(folder) / "graph.svg"
        page.write_bytes(svg.rpartition(b"</svg>")[0] + CLICKS)
        flags = [*CHROMIUM_FLAGS.split(), f"user-data-dir={folder}", *(["no-sandbox"] if os.geteuid() == 0 else [])]
        with subprocess.Popen(["timeout", "120", "chromium", *(f"--{flag}" for flag in flags), page.as_uri()],
                              stderr=subprocess.PIPE, text=True) as browser:
            found = (re.search(r'slowest zoom[^"]*', line) for line in browser.stderr or ())
            result = next((match[0] for match in found if match), "the browser gave no time")
            browser.terminate()
    return result


def has_total(weight: int) -> Check:
    def check(lines: Iterable[bytes]) -> str | None:
        return None if f"all ({weight:,} units, 100".encode() in b"".join(lines) else "its total is wrong"
    return check


def bench_flame(arguments: argparse.Namespace) -> None:
    if not arguments.files:
        raise SystemExit("name one or more captures")
    for path in arguments.files:
        draw = [FOLDSTACK, "flamegraph", "--countname=units"]
        compare(path.name, path.stat().st_size, [
            Contender("foldstack", [FOLDSTACK, str(path)]),
            Contender("foldstack flamegraph", [*draw, str(path)], has_total(summary_of([FOLDSTACK, str(path)]).weight)),
        ], arguments.rounds)
        svg = subprocess.check_output([*draw, path])
        print(f"  the SVG has {len(svg) / 1e6:.1f} MB; {slowest_zoom(svg)}")

        # flamegraph.pl needs minutes and many gigabytes for all of a large capture's stacks.
        folded = arguments.folder / "flame.folded"
        subprocess.run([FOLDSTACK, path, "-o", folded], check=True)
        with folded.open("r+b") as file:
            file.truncate(file.read((arguments.size or 100) * 10**6).rfind(b"\n") + 1)
        check = has_total(summary_of(["cat", str(folded)]).weight)
        compare(folded.name, folded.stat().st_size, [
            Contender("foldstack flamegraph", [*draw, str(folded)], check),
            Contender("flamegraph.pl", ["flamegraph.pl", "--countname=units", str(folded)], check),
        ], arguments.rounds)
