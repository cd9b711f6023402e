#!/usr/bin/env python3
"""Measures the explorer of a capture: its size, the time to write it, and how fast it answers in Chromium."""
import argparse
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from measure import FOLDSTACK, ROOT, Contender, compare

CHROMIUM = ("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
            "--disable-sync --disable-component-update --window-size=1440,900 --enable-logging=stderr").split()
PATIENCE = "120"  # seconds


def time_steps(page: Path) -> dict[str, float]:
    """In milliseconds, in a browser that has just started."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["timeout", PATIENCE, *CHROMIUM, f"--user-data-dir={profile}", "--remote-debugging-port=0",
                   *["--no-sandbox"] * (os.geteuid() == 0), page.as_uri()]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as browser:
            found = next(filter(None, (re.search("TIMES (.*) END", line) for line in browser.stderr or ())), None)
            os.killpg(browser.pid, signal.SIGTERM)
    if not found or "null" in found[1]:
        raise SystemExit(f"{page} did not do every step")
    return dict(json.loads(found[1]))


def measure_page(title: str, inputs: list[str], folder: Path, rounds: int) -> None:
    page = folder / "page.html"
    subprocess.run([FOLDSTACK, *inputs, "-q", "-o", page], check=True)
    print(f"\n{title}: {page.stat().st_size / 1e6:.2f} MB")
    with page.open("a") as file:
        file.write(f"<script type=module>{(ROOT / 'bench/explorer_steps.js').read_text()}</script>")
    runs = [time_steps(page) for _ in range(rounds)]
    for step in runs[0]:
        print(f"  {step:16}{min(run[step] for run in runs):7.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path, help="one with times and threads")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--copies", type=int, default=10, help="of the capture, for a second page (default: 10)")
    arguments = parser.parse_args()
    capture = str(arguments.capture)

    subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    compare("Writing", arguments.capture.stat().st_size,
            [Contender("folded text", [FOLDSTACK, capture]),
             Contender("explorer", [FOLDSTACK, capture, "--format=html"])], arguments.rounds)
    with tempfile.TemporaryDirectory() as folder:
        measure_page("The page", [capture], Path(folder), arguments.rounds)
        if arguments.copies > 1:
            measure_page(f"With {arguments.copies} copies", [capture] * arguments.copies, Path(folder),
                         arguments.rounds)


if __name__ == "__main__":
    main()
