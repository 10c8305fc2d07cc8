"""The tutorial, followed as it is written: its commands print what it shows."""

import re
import shlex
import signal

from tests.engine.harness import REPOSITORY, Classroom
from tests.engine.test_marking_browser import press, server

TUTORIAL = (REPOSITORY / "docs" / "tutorial.md").read_text()


def is_shown(printed, shown):
    """In the tutorial, `…` stands for any text."""
    pattern = ".*".join(map(re.escape, shown.strip().split("…")))
    return re.fullmatch(pattern, printed.strip(), re.DOTALL)


def files_in(tree):
    """The paths in a drawing of folders, where each level is indented by two spaces."""
    parts = []
    for indent, name in re.findall(r"(?m)^( *)(\S+)", tree):
        parts[len(indent) // 2 :] = [name]
        yield "".join(parts)


def give_full_marks(room, browser):
    with server(room) as (process, link):
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.goto(link[0])
        for question in "why_eleven", "why_cycle":
            page.get_by_role("link", name="perceptron").first.click()
            page.get_by_role("link", name=question).click()
            page.wait_for_selector("#answer")
            page.wait_for_load_state()
            for _ in range(5):  # one for each student, at most
                if page.locator("#answer").count():
                    press(page, "f", "Enter")
        process.send_signal(signal.SIGINT)
        assert "Every mark is saved" in process.communicate()[0]


def test_the_tutorial_can_be_followed_to_the_letter(tmp_path, browser):
    room, printed = Classroom(tmp_path, "perceptron"), ""
    after_installing = TUTORIAL[TUTORIAL.index("\n## 2.") :]
    for language, text in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", after_installing):
        if language == "sh":
            printed = ""
            for words in map(shlex.split, text.splitlines()):
                if words[0] == "cd":
                    room.root /= words[1]
                    room.edit("course.yml", "\nseed: ", "\nseed: 1 # ")  # so that runs repeat
                elif words == ["propgrade", "mark"]:
                    give_full_marks(room, browser)
                else:
                    printed += room.shell(*words)
        elif language == "text":
            assert is_shown(printed, text), printed
        elif language == "yaml":
            room.edit("course.yml", text.splitlines(keepends=True)[0], text)
        elif language == "csv":
            room.append("sheet.csv", text)
        else:
            assert not [path for path in files_in(text) if not (tmp_path / path).exists()]
    assert {row["status"] for row in room.exported().values()} == {"graded"}
