"""A notebook that is alone in its folder fetches the rest of its release."""

import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from nbclient import NotebookClient
from nbformat import reads

from propgrade.model.files import read_tree
from tests.engine.harness import FULL


def test_the_first_cell_fetches_what_is_missing_and_grading_fetches_nothing(toy, tmp_path):
    asked = []

    class Releases(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Releases, directory=toy.root / "release"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    toy.submit("early", toy.notebook())
    toy.append("course.yml", f"Releases URL: http://127.0.0.1:{server.server_port}/\n")
    toy.run("build")
    toy.submit("late", toy.notebook())
    notebook = reads(json.dumps(toy.release()), 4)
    notebook.cells = [notebook.cells[1], notebook.cells[1]]
    try:
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
        toy.run("grade")
    finally:
        server.shutdown()
    assert asked == ["/averages/averages_support.py"]
    released = read_tree(toy.root / "release" / "averages")["averages_support.py"]
    assert (tmp_path / "averages_support.py").read_bytes() == released
    assert toy.scores() == {"early": FULL, "late": FULL}


def test_an_address_that_is_not_on_the_web_is_refused(toy):
    toy.append("course.yml", "releases_url: file:///release\n")
    assert "releases_url: write the address of a folder" in toy.run("build", fails=True)
