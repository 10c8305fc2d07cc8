"""Two markers mark one class at once, by keyboard, on a real server that is then killed."""

import re
import signal
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import expect

from propgrade.model.course.folders import Course
from tests.engine.markers import hand_in, write_rubric

HOSTILE = (
    "<img src=x onerror=window.hacked=1><script>window.hacked=1</script><svg onload=hacked=1></svg>"
    '<a data-key="1" id="save" href="javascript:window.hacked=1">x</a><form id="marking"></form>'
)
KEYS = {"outlier": "1", "Both": "f", "Odd": "0"}  # for an answer with this word


@contextmanager
def server(room, port=0):
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = "propgrade", "mark", "--no-browser", "--port", port
    with room.start(*command, preexec_fn=heed) as process:
        try:
            found = (re.search(r"(http://[\d.]+:(\d+))/enter#\S+", line) for line in process.stdout)
            yield process, next(filter(None, found))
        finally:
            process.kill()


def enter(browser, link):
    page = browser.new_context(viewport={"width": 1280, "height": 650}).new_page()
    page.set_default_timeout(60_000)
    page.goto(link)
    page.get_by_role("link", name="one").click()
    assert "#" not in page.url
    return page


def press(page, *keys):
    """The last key asks the server."""
    *first, last = keys
    for key in first:
        page.keyboard.press(key) if key in ("Enter", "Escape") else page.keyboard.type(key)
    page.evaluate("document.querySelector('#page').dataset.old = 1")
    page.keyboard.press(last)
    page.wait_for_selector("#page:not([data-old]), #trouble:not([hidden])")
    page.wait_for_load_state()


def answer(page):
    return page.inner_text("#answer .theirs")


def keys_for(page):
    return next(keys for word, keys in KEYS.items() if word in answer(page))


def test_two_markers_mark_one_class(quick, browser):
    expect.set_options(timeout=60_000)
    write_rubric(quick)
    hand_in(quick, ada="An outlier.", bob="An outlier.", cy="Both.", di=(2, f"Odd {HOSTILE}"))
    with server(quick) as (process, link):
        boss = enter(browser, link[0])
        boss.get_by_role("link", name="Team").click()
        boss.fill("[name=name]", "Tam")
        press(boss, "Enter")
        tam = enter(browser, boss.inner_text("#link"))
        for page in boss, tam:
            page.goto(f"{link[1]}/mark/one/one/why")
            for pane in "#model", "#answer", ".item >> nth=2", "#save":
                expect(page.locator(pane)).to_be_in_viewport(ratio=0.99)
        assert answer(boss) != answer(tam) and "ada" not in tam.content()

        first = answer(tam)
        press(tam, "m", "1,5", "Enter")
        press(tam, "u")
        assert answer(tam) == first
        with Course.at(quick.root).locked():  # as by a long `grade`
            for page in boss, tam, boss:
                page = page if page.locator("#answer").count() else tam
                keys = keys_for(page)
                assert page.locator("#answer :is([onerror], script, form, svg, #save)").count() == 0
                press(page, keys, "Enter")
                assert page.evaluate("window.hacked") is None
        assert quick.grades() == {"ada": 5.5, "bob": 5.5, "cy": 6, "di": 2}

        hand_in(quick, ed="The mean.")
        tam.goto(f"{link[1]}/mark/one/one/why")
        press(tam, "e1", "1", "Enter")  # an item's points
        press(tam, "a", "-0.25", "Enter", "Too short.", "Enter")
        tam.context.set_offline(True)
        press(tam, "2", "c", "Say *why*.", "Enter")
        assert "Not saved" in tam.inner_text("#trouble") and answer(tam) == "The mean."
        tam.context.set_offline(False)
        tam.keyboard.press("Enter")
        expect(tam.locator("#told")).to_contain_text("Saved 0.25")

        press(tam, "Enter")
        tam.get_by_role("link", name="f", exact=True).click()
        tam.wait_for_load_state()
        press(tam, "h", "Copied?", "Enter")
        process.send_signal(signal.SIGKILL)
        press(tam, "m3", "Enter")
        assert "Not saved" in tam.inner_text("#trouble")
        process.communicate(timeout=60)  # until the pages are drawn, which outlasts the server
    assert "<em>why</em>" in quick.page("ed") and quick.total_on_page("bob") == "5 / 6"

    with server(quick, link[2]) as (process, link):
        tam.keyboard.press("Enter")
        expect(tam.locator("#told")).to_contain_text("Saved 3")
        boss = enter(browser, link[0])
        assert re.search(r"Tam: [\d.]+ over", boss.inner_text("main"))
        boss.get_by_text("See which grades wait").click()
        boss.get_by_role("button", name="Release at 3 / 6").click()
        expect(boss.locator("main")).to_contain_text("No grade is held.")
        boss.get_by_role("link", name="Team").click()
        boss.get_by_role("button", name="Revoke").click()
        expect(boss.locator("#told")).to_contain_text("no longer works")
        press(tam, "u")
        assert "ask the instructor" in tam.inner_text("#trouble")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0] and process.returncode == 0
    assert quick.total_on_page("di") == "3 / 6"
    assert quick.grades() == {"ada": 5, "bob": 5, "cy": 5.5, "di": 3, "ed": 4.25}
