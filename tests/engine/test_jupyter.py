"""nbgrader's exchange, JupyterLab and the formgrader, in a real browser."""

import json
import re
import signal
import socket
import time
import urllib.request
from contextlib import contextmanager, suppress

import nbformat
import pytest
from matplotlib.backend_bases import KeyEvent
from matplotlib.figure import Figure
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import compute_checksum

from propgrade.demo import Slide, stepper
from propgrade.model.files import read_tree
from tests.engine.harness import FULL, RIGHT, Classroom, markdown

SCRIPT = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script>"
STUDENT = "=<img src=x onerror=window.hacked=1>'\"\x1b[2J"
ANSWER = (
    f"{SCRIPT} [click](javascript:window.hacked=1) **Outliers** move $\\bar x$.\n\n"
    "$\\href{javascript:window.hacked=1}{x}$ $\\text{<img src=x onerror=window.hacked=1>}$\n\n"
    "<svg onload=window.hacked=1></svg><iframe srcdoc='<script>top.hacked=1</script>'></iframe>"
)


@contextmanager
def jupyter(room, home, *command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    room.environment |= {f"JUPYTER_{part}_DIR": str(home) for part in ("CONFIG", "DATA", "RUNTIME")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += [
        "--IdentityProvider.token=t",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with (home / "log").open("w") as log:
        server = room.start(*command, *options, stdout=log, start_new_session=True)
    try:
        for _ in range(600):
            assert server.poll() is None, (home / "log").read_text()
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/api"):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        stop = urllib.request.Request(f"http://127.0.0.1:{port}/api/shutdown?token=t", b"")
        with suppress(OSError):
            urllib.request.urlopen(stop).close()
        try:
            server.wait(60)
        finally:
            server.send_signal(signal.SIGKILL)


def assert_inert(page):
    page.wait_for_load_state("networkidle")
    assert page.evaluate("window.hacked") is None
    assert page.locator("[href^='javascript:window'], [onerror], svg[onload], iframe").count() == 0


def test_marking_in_the_formgrader_and_text_stays_text(toy, browser, tmp_path):
    shows = f"from IPython.display import *\nprint({SCRIPT!r})\ndisplay(HTML({SCRIPT!r}))\n"
    raises = f"def best(score, n):\n    raise ValueError({SCRIPT!r})"
    notebook = toy.notebook(f"{shows}Javascript('window.hacked=1')", best=raises, why_median=ANSWER)
    notebook["cells"] += [markdown(ANSWER), {"cell_type": "raw", "source": SCRIPT}]
    toy.submit(STUDENT, notebook, **{"<b onclick=x>.ipynb": "", "page.html": SCRIPT})
    assert "\x1b" not in toy.run("grade") + toy.run("show", "averages", STUDENT) + toy.run("report")
    served = read_tree(toy.folder(STUDENT, "autograded"))
    assert served.pop("averages.ipynb")
    assert served and all(re.fullmatch(r"attached/[0-9a-f]+\.bin", name) for name in served)

    page = browser.new_page()
    with jupyter(toy, tmp_path, "propgrade", "mark", "--formgrader") as url:
        page.goto(f"{url}/?token=t")
        page.wait_for_url(re.compile("formgrader"))
        for listing in (
            "manage_students",
            "manage_submissions/averages",
            "gradebook/averages/averages",
        ):
            page.goto(f"{url}/formgrader/{listing}")
            assert_inert(page)
        page.get_by_text("Submission #1").click()
        assert_inert(page)
        page.get_by_text("3 of 3 properties passed").click()
        assert page.evaluate("formgrader.loaded")  # its keys work, though no CDN answers
        assert page.get_by_text("At most half of the numbers").first.is_visible()
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill("input#why_median", "0.5")
            page.keyboard.press("Enter")
        with page.expect_response(lambda response: "/comment/" in response.url):
            page.fill("#why_median-comment", "Name the outlier.")
            page.click("input#why_median")

    assert "No grade yet" in toy.feedback(STUDENT)  # it is held for its second notebook
    toy.run("release", "averages", STUDENT)
    page.goto((toy.folder(STUDENT, "feedback") / "averages.html").as_uri())
    assert_inert(page)
    assert page.inner_text(".total") == "8.5 / 11" and "Name the outlier." in page.inner_text(
        "body"
    )
    assert page.locator(".answer strong").count() == 1 and page.locator(".answer math").count() >= 1
    page.goto((toy.root / "report.html").as_uri())
    assert_inert(page)
    assert toy.exported()[f"'{STUDENT}"]["score"] == "8.5"


@pytest.fixture
def exchange(toy, tmp_path):
    """A student's home, with the assignment released to the exchange."""
    (tmp_path / "exchange").mkdir()
    shared = (
        f"c = get_config()\nc.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\nc.CourseDirectory.course_id = 'toy'\n"
    )
    toy.append("nbgrader_config.py", shared)
    toy.shell("nbgrader", "release_assignment", "averages")
    student = Classroom(tmp_path / "home")
    student.root.mkdir()
    (student.root / "nbgrader_config.py").write_text(shared)
    return student


def test_a_student_fetches_checks_submits_and_gets_feedback(toy, exchange, browser, tmp_path):
    page, file = browser.new_page(), exchange.root / "averages" / "averages.ipynb"
    page.set_default_timeout(90_000)
    with jupyter(exchange, tmp_path, "jupyter", "lab") as url:
        page.goto(f"{url}/lab?token=t")
        page.click(".lm-MenuBar-item:has-text('Nbgrader')")
        page.click(".lm-Menu-item:has-text('Assignment List')")
        page.click("#released_assignments_list button:has-text('Fetch')")
        page.wait_for_selector("#fetched_assignments_list button:has-text('Submit')")
        assert "not attempted" in exchange.shell("nbgrader", "validate", file)
        file.write_text(json.dumps(toy.notebook(why_median="Outliers.")))
        page.click("#fetched_assignments_list a:has-text('averages')")
        page.click("#fetched_assignments_list button:has-text('Validate')")
        page.get_by_text("Success! Your notebook passes all the tests.").wait_for()
        page.click(".jp-Dialog button:has-text('OK')")
        page.click("#fetched_assignments_list button:has-text('Submit')")
        page.wait_for_selector("#submitted_assignments_list :text('UTC')")

    toy.shell("nbgrader", "collect", "averages")
    toy.run("grade")
    ((student, marks),) = toy.scores().items()
    assert marks == FULL
    toy.mark_by_hand(student, "why_median", 1)
    toy.shell("nbgrader", "generate_feedback", "averages")
    toy.shell("nbgrader", "release_feedback", "averages")
    exchange.shell("nbgrader", "fetch_feedback", "averages")
    (fetched,) = exchange.root.glob("averages/feedback/*/averages.html")
    assert fetched.read_text() == toy.feedback(student) and "11 / 11" in fetched.read_text()


def test_our_notebooks_are_valid_for_jupyter_and_nbgrader(toy):
    toy.submit("ada", toy.notebook("1 / 0", "2", spread=RIGHT["median"]))
    toy.run("grade")
    for folder in "release", "source", "autograded/ada":
        notebook = nbformat.read(toy.root / folder / "averages" / "averages.ipynb", 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
        for cell in notebook.cells if folder == "release" else ():
            if "nbgrader" in cell.metadata:
                assert cell.metadata.nbgrader.checksum == compute_checksum(cell)


def test_the_first_cell_says_what_to_do_without_the_support_file(toy):
    with pytest.raises(ModuleNotFoundError, match="in Colab, upload it"):
        exec(toy.release()["cells"][1]["source"], {})


def test_arrow_keys_step_through_an_animation():
    figure, drawn = Figure(), []
    on_key = stepper(Slide("demo", figure, 3, drawn.append))
    for key in "left", "right", "right", "right", "left":
        on_key(KeyEvent("key_press_event", figure.canvas, key))
    assert drawn == [0, 1, 2, 2, 1]
