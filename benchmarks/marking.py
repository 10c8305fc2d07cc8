"""Times the marking page on a large simulated class, from Enter to the next answer.

Run it in the repository's root, on an idle machine: python -m benchmarks.marking
"""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import BIN, header, row, run

ANSWERS = 60  # that are marked
WORDS = """the a one huge income moves drags mean median far hardly outlier rich few skewed robust
    typical middle because is not of people average half above tail sum order"""
# Milliseconds from the next key until a new page has been laid out and painted.
STOPWATCH = """() => { window.lap = new Promise((done) => addEventListener("keydown", (key) =>
    new MutationObserver((_, watch) => { watch.disconnect(); requestAnimationFrame(() =>
        setTimeout(() => done(performance.now() - key.timeStamp))) })
    .observe(document.body, { childList: true }), { once: true, capture: true })) }"""


def graded_class(folder: Path, count: int) -> Path:
    """The starter course. Every written answer differs, which is the slowest case."""
    root, chance = folder / "course", random.Random(0)
    run(folder, "propgrade init course --empty")
    run(root, f"propgrade simulate --students {count}")
    for file in sorted(root.glob("submitted/*/*/*.ipynb")):
        notebook = json.loads(file.read_text())
        for cell in notebook["cells"]:
            if cell.get("id") == "why_median":
                cell["source"] = " ".join(chance.choices(WORDS.split(), k=60))
        file.write_text(json.dumps(notebook))
    run(root, "propgrade grade")
    return root


def measure(page: Page, address: str, server_ms: Callable[[], float]) -> None:
    def timed(words: str, path: str) -> None:
        before = server_ms()
        page.goto(address + path)
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].duration")
        row(words, round(loaded), round(server_ms() - before))

    def lap() -> float:
        page.evaluate(STOPWATCH)
        page.keyboard.press("Enter")
        return float(page.evaluate("lap"))

    header("", "ms", "the server's CPU, ms")
    timed("opening the assignment, the first time", "/mark/averages")
    timed("opening it again", "/mark/averages")
    timed("held work", "/held/averages")
    timed("opening a question", "/mark/averages/averages/why_median")
    laps, before = [], server_ms()
    for _ in range(ANSWERS):
        page.keyboard.press("f")
        laps.append(lap())
        assert page.inner_text("#told").startswith("Saved")
    cpu = round((server_ms() - before) / ANSWERS)
    row("from Enter to the next answer: median", round(statistics.median(laps)), cpu)
    row("the same: 95th percentile", round(statistics.quantiles(laps, n=20)[-1]), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--course", type=Path, help="a graded starter course, which gets marked")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = options.course or graded_class(Path(folder), options.students)
        command = [str(BIN / "propgrade"), "mark", "--no-browser", "--port=0"]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                found = (re.search(r"(http\S+)/enter#\S+", line) for line in server.stdout)
                link, process = next(filter(None, found)), psutil.Process(server.pid)
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium")
                ).new_page()
                page.set_default_timeout(300_000)
                page.goto(link[0])
                page.wait_for_selector("h1")
                measure(page, link[1], lambda: 1000 * sum(process.cpu_times()[:2]))
            finally:
                server.terminate()
                server.communicate()


if __name__ == "__main__":
    main()
