"""A demo's pages in a browser with no network, and its options."""

import matplotlib.pyplot as plt
import pytest
from matplotlib.text import Text

from propgrade.demo import Slide
from propgrade.demo.slide import fit_to_screen
from propgrade.model.files import write_tree

DEMO = b'''\
from typing import Annotated
import matplotlib.pyplot as plt
from propgrade.demo import Slide

def demo(step_size: Annotated[float, "in % of the way"] = 0.5, grid: bool = True):
    """A line grows."""
    print(f"<b>{1 / step_size}, {grid}")
    figure = plt.figure()
    label = figure.text(0.5, 0.5, "")
    yield Slide("growing", figure, 3, lambda step: label.set_text(step))
    yield Slide("index", plt.figure())
'''


@pytest.fixture
def course(quick):
    write_tree(quick.root, {"demos/__init__.py": b"", "demos/one.py": DEMO})
    return quick


def test_help_lists_the_demos_own_options(course, capsys, monkeypatch):
    monkeypatch.setattr("tests.engine.quick.redirect_stdout", lambda stream: stream)
    with pytest.raises(SystemExit) as stopped:
        course.run("demo", "one", "--help")
    words = " ".join(capsys.readouterr().out.split())
    assert stopped.value.code == 0 and "A line grows." in words and "--out DIR" in words
    assert "--step-size STEP_SIZE in % of the way (default: 0.5)" in words


def test_an_option_that_a_demo_cannot_use_gets_a_message(course):
    assert "cannot run" in course.run("demo", "one", "--step-size", 0, "--out", "o", fails=True)


def test_the_pages_stand_alone_fill_the_screen_and_step_with_the_keys(course, browser):
    course.run("demo", "one", "--out", "out", "--step-size", 0.25, "--grid", "false")
    assert (course.root / "out/growing.png").exists()
    page, fetched = browser.new_page(viewport={"width": 1920, "height": 1080}), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(index := (course.root / "out/index.html").as_uri())
    assert "<b>4.0, False" in page.inner_text("#index")

    def after(key):
        page.keyboard.press(key)
        return page.get_attribute("#frame", "src")

    frames = [after("ArrowRight") for _ in range(5)]
    assert len({*frames}) == 4 and after("ArrowLeft") == frames[2]
    assert page.evaluate("picture.decode().then(() => picture.naturalWidth)") > 0
    box = page.locator("#frame").bounding_box()
    assert box["width"] == 1920 and box["height"] > 1000
    page.keyboard.press("i")
    page.click("text=2. index")
    assert page.get_attribute("#frame", "src") == frames[3]

    page.goto(alone := (course.root / "out/growing.html").as_uri())
    assert [after(key) for key in ("ArrowLeft", "PageDown", "End")] == frames[:3]
    assert {url for url in fetched if not url.startswith("data:")} == {index, alone}
    page.close()


def test_a_figure_gets_large_labels_inside_the_screen_and_keeps_its_right_angles():
    figure = plt.figure(figsize=(12, 3))
    left, right = figure.add_axes((0, 0, 0.25, 1)), figure.add_axes((0.5, 0, 0.25, 1))
    right.set(ylim=(0, 1e5), ylabel="a label that lay outside", title="a title")
    right.text(0.5, 1, "small", size=5)
    fit_to_screen(Slide("both", figure))
    figure.draw_without_rendering()
    plt.close(figure)
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 11
    boxes = left.get_tightbbox(), right.get_tightbbox()
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not boxes[0].overlaps(boxes[1]) and left.bbox.width == pytest.approx(left.bbox.height)
