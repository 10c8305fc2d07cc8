"""Times the marking page on a large simulated class, with six markers and the instructor at work.

Run it in the repository's root, on an idle machine: python -m benchmarks.marking
"""

import argparse
import html
import itertools
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests
from playwright.sync_api import sync_playwright

from benchmarks.timing import BIN, header, row, run
from propgrade.model.course.folders import Course
from propgrade.record.decisions import Given, MarkGiven
from propgrade.record.log import save, stamped
from propgrade.record.opening import open_gradebook
from propgrade.record.recorder import Recorder

ASSIGNMENT, QUESTION = "averages", "/mark/averages/averages/why_median"
MARKERS, SAVES, UNDO_EVERY = 6, 50, 20  # the last two are for each marker
IN_BROWSER = 30  # answers
SLOW_PAGES = {
    "the list of answers": f"{QUESTION}/all",
    "held work": f"/held/{ASSIGNMENT}",
    "the list of students": f"/students/{ASSIGNMENT}",
    "a student's screen": f"/students/{ASSIGNMENT}/simulated-0001",
    "the assignment's progress": f"/mark/{ASSIGNMENT}",
}
WORDS = """the a one huge income moves drags mean median far hardly outlier rich few skewed robust
    typical middle because is not of people average half above tail sum order"""
# Milliseconds from the next key until a new page has been laid out and painted.
STOPWATCH = """() => { window.lap = new Promise((done) => addEventListener("keydown", (key) =>
    new MutationObserver((_, watch) => { watch.disconnect(); requestAnimationFrame(() =>
        setTimeout(() => done(performance.now() - key.timeStamp))) })
    .observe(document.body, { childList: true }), { once: true, capture: true })) }"""

Laps = dict[str, list[float]]  # milliseconds, by what was waited for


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


def lengthen_log(root: Path, entries: int) -> int:
    """With comments on every student's code, as from earlier marking. Gives the log's length."""
    course = Course.at(root)
    recorder = Recorder(course, db := open_gradebook(course, writes=True), ASSIGNMENT)
    code = [
        (student, place, mark.seen)
        for student, record in recorder.book.records().items()
        for place, mark in record.by_place().items()
        if mark.is_automatic
    ]
    with db.transaction():
        wanted = range(entries - len(recorder.log.entries))
        for count, (student, place, seen) in zip(wanted, itertools.cycle(code)):
            entry = MarkGiven(place, seen, Given(comment=f"Remark {count}."), students=(student,))
            save(db, ASSIGNMENT, stamped([entry], "an earlier marker"))
        recorder.sync()
    return len(recorder.log.entries)


@contextmanager
def serving(root: Path) -> Iterator[tuple[str, psutil.Process]]:
    """Gives the instructor's link, and the server."""
    command = [str(BIN / "propgrade"), "mark", "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            found = (re.search(r"http\S+/enter#\S+", line) for line in server.stdout)
            yield next(filter(None, found))[0], psutil.Process(server.pid)
        finally:
            server.terminate()
            server.communicate()


class Visitor:
    """Sends what the page's script does."""

    def __init__(self, link: str, laps: Laps) -> None:
        self.address, _, token = link.partition("/enter#")
        self.session, self.laps = requests.Session(), laps
        self.session.trust_env, self.session.headers["Origin"] = False, self.address
        self.ask("", "/enter", token=token)

    def ask(self, what: str, path: str, **form: str) -> None:
        start = time.perf_counter()
        response = self.session.request("POST" if form else "GET", self.address + path, data=form)
        if what:
            self.laps[what].append(1000 * (time.perf_counter() - start))
        response.raise_for_status()
        self.page = response.text

    def find(self, pattern: str) -> str:
        return html.unescape(re.findall(pattern, self.page)[0])

    def invite(self, name: str) -> "Visitor":
        self.ask("", "/team", name=name)
        return Visitor(self.find('id="link">([^<]*)'), self.laps)

    def press(self, what: str, action: str, **typed: str) -> None:
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page))
        self.ask(what, self.find('data-here="([^"]*)"'), **form | typed, action=action)

    def mark(self, pause: float, seed: int) -> None:
        chance = random.Random(seed)
        for _ in range(SAVES):
            time.sleep(chance.uniform(0, 2 * pause))
            item = self.find(r'name="item" value="(\w+)"')
            self.press("a save", "save", item=item, comment="Say *why*.")
            assert "Saved" in self.find('id="told"[^>]*>([^<]*)')
            if chance.randrange(UNDO_EVERY) == 0:
                self.press("an undo", "undo")

    def browse(self, markers: list[Future[None]]) -> None:
        """One slow page after another, for as long as the markers work."""
        for what, path in itertools.cycle(SLOW_PAGES.items()):
            if all(marker.done() for marker in markers):
                return
            self.ask(what, path)


def over_http(link: str, server: psutil.Process, pause: float) -> tuple[Laps, float]:
    """Also gives the CPU of the server's own process, which does the saving, for each save."""
    laps: Laps = defaultdict(list)
    instructor = Visitor(link, laps)
    instructor.ask("the first question after a start", QUESTION)
    if "Says why." not in instructor.page:
        instructor.press("", "item", item_comment="Says why.", item_points="1")
    markers = [instructor.invite(f"Marker {number}") for number in range(MARKERS)]
    for marker in markers:
        marker.ask("opening a question", QUESTION)
    before = sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(MARKERS) as threads:
        work = [threads.submit(marker.mark, pause, seed) for seed, marker in enumerate(markers)]
        instructor.browse(work)
        for each in work:
            each.result()
    return laps, 1000 * (sum(server.cpu_times()[:2]) - before) / (MARKERS * SAVES)


def in_browser(link: str) -> list[float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        page.wait_for_selector("h1")
        page.goto(link.partition("/enter#")[0] + QUESTION)
        laps = []
        for _ in range(IN_BROWSER):
            page.keyboard.press("f")
            page.evaluate(STOPWATCH)
            page.keyboard.press("Enter")
            laps.append(float(page.evaluate("lap")))
            assert page.inner_text("#told").startswith("Saved")
        return laps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--entries", type=int, default=30_000, help="in the log, at the start")
    parser.add_argument("--pause", type=float, default=1, help="a marker's mean seconds an answer")
    parser.add_argument("--course", type=Path, help="a graded starter course, which gets marked")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = options.course or graded_class(Path(folder), options.students)
        entries = lengthen_log(root, options.entries)
        with serving(root) as (link, server):
            laps, cpu = over_http(link, server, options.pause)
            laps["Enter to the next answer, alone in Chromium"] = in_browser(link)
    header("ms", "times", "median", "95th percentile", "slowest")
    for what, times in laps.items():
        high = sorted(times)[int(0.95 * len(times))]
        row(what, len(times), *map(round, (statistics.median(times), high, max(times))))
    print(f"\nThe log began with {entries:,} entries. The server's CPU: {cpu:.0f} ms a save.")


if __name__ == "__main__":
    main()
