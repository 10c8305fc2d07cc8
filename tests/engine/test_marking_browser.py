"""Markers at work in Chromium, by keyboard, on a real server that is killed and started again."""

import json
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
PLOT = b"<svg xmlns='http://www.w3.org/2000/svg' width='200' height='150'/>"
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


def give_the_model_a_plot(course):
    plot = {"output_type": "display_data", "data": {"image/svg+xml": PLOT.decode()}}
    cell = {"cell_type": "code", "metadata": {"nbgrader": {"grade_id": "why"}}, "outputs": [plot]}
    notebook = json.dumps({"cells": [cell | {"source": "plot()"}]})
    (course.root / "source" / "one" / "one.ipynb").write_text(notebook)


def go_to(page, student):
    page.goto(re.sub(r"(?<=\d)/.*", "/mark/one/one/why/all", page.url))
    page.get_by_role("link", name=student, exact=True).click()
    page.wait_for_selector("#answer:focus")


def test_nothing_typed_is_lost_and_nothing_is_done_unawares(quick, browser):
    expect.set_options(timeout=60_000)
    write_rubric(quick)
    hand_in(quick, ada="An outlier.", bob="Both.", cy="Odd.")
    give_the_model_a_plot(quick)
    with server(quick) as (process, link):
        page, asked = enter(browser, link[0]), []
        page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        page.context.add_cookies([{"name": "names", "value": "shown", "url": link[1]}])
        comment = page.locator("#comment")

        go_to(page, "ada")
        page.keyboard.press("z")
        assert page.locator("#enlarged img").bounding_box()["width"] > 1000
        press(page, "Escape", "1", "Enter")
        go_to(page, "bob")
        press(page, "2", "c", "Half", "Escape", "c", " a thought", "Escape", "u")
        assert answer(page) == "An outlier." and "Half a thought" in page.inner_text("#unsaved")
        press(page, "Enter")
        go_to(page, "bob")
        page.reload()
        expect(comment).to_have_value("Half a thought")
        expect(page.locator("#total")).to_have_text("0.5")

        page.keyboard.type("e1")
        with page.expect_event("dialog"):
            page.click("#remove")
        assert "marked again: 1." in asked[0] and quick.grades()["ada"] == 5.5
        page.click("#editor .cancel")
        process.kill()
        process.communicate(timeout=60)

    hand_in(quick, bob="Both, now that I think.")
    with server(quick, link[2]) as (process, link):
        press(page, "Enter")
        assert "has been restarted" in page.inner_text("#trouble")
        assert "ask the instructor" not in page.inner_text("#trouble")
        page.goto(link[0])
        page.wait_for_selector("h1")
        go_to(page, "bob")
        for _ in range(2):
            press(page, "Enter")
            assert "its answer has changed" in page.inner_text("#refusal")
        press(page, "v")
        assert quick.grades()["bob"] == 4.5 and answer(page) == "Odd."
        assert page.inner_text("#unsaved") == ""

        press(page, "h", "Copied?", "Enter")
        page.get_by_role("link", name="their grade").click()
        expect(page.locator("#history")).to_contain_text("Flagged at why. “Copied?”")
        page.get_by_role("button", name="Release").click()
        expect(page.locator("#told")).to_contain_text("Released cy")
        why = page.locator("section", has_text="Odd.")
        why.get_by_text("Change this mark").click()
        why.locator("[name=mark]").fill("1,5")
        page.reload()
        assert "Not saved" not in page.inner_text("body")
        expect(why.locator(".saves")).to_have_text("Save 1,5 / 2")
        why.locator(".saves").click()
        expect(page.locator("#grade")).to_have_text("5.5 / 6 graded")
        expect(page.locator(".restored:visible")).to_have_count(0)
