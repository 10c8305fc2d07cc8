"""Keeps a slow page from holding up the markers.

The server's own process answers the pages on which people mark, one request at a time. Every other
page may take a second in a large class, so it goes to a helper process with its own application.
"""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from multiprocessing.pool import Pool
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from werkzeug.exceptions import HTTPException
from werkzeug.test import run_wsgi_app
from werkzeug.wsgi import get_input_stream

HELPERS = 2
THREADS = 32  # each only waits: for its turn, or for a helper
ELSEWHERE = ("lists.", "work.", "students.")  # blueprints that need nothing in the server's memory

Reply = tuple[str, list[tuple[str, str]], bytes]  # status, headers and body
helpers_app: Callable[[], Flask]  # in a helper process


@contextmanager
def without_stalls(make_app: Callable[[], Flask]) -> Iterator[WSGIApplication]:
    """The helpers are forked, so enter this before starting a thread or opening the gradebook."""
    with multiprocessing.get_context("fork").Pool(HELPERS, start_helper, [make_app]) as helpers:
        yield Dispatcher(make_app(), helpers)


class Dispatcher:
    def __init__(self, app: Flask, helpers: Pool) -> None:
        self.app, self.helpers, self.turn = app, helpers, threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = {name: value for name, value in environ.items() if isinstance(value, str)}
        body = get_input_stream(environ).read()
        if self.is_for_a_helper(environ):
            status, headers, content = self.helpers.apply(helpers_reply, [request, body])
        else:
            with self.turn:
                status, headers, content = reply(self.app, request, body)
        start_response(status, headers)
        return [content]

    def is_for_a_helper(self, environ: WSGIEnvironment) -> bool:
        try:
            endpoint, _ = self.app.url_map.bind_to_environ(environ).match()
        except HTTPException:
            return False
        return str(endpoint).startswith(ELSEWHERE)


def reply(app: Flask, request: dict[str, Any], body: bytes) -> Reply:
    content, status, headers = run_wsgi_app(app, request | {"wsgi.input": BytesIO(body)}, True)
    return status, headers.to_wsgi_list(), b"".join(content)


def start_helper(make_app: Callable[[], Flask]) -> None:
    global helpers_app
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends its helpers
    helpers_app = cache(make_app)


def helpers_reply(request: dict[str, Any], body: bytes) -> Reply:
    return reply(helpers_app(), request, body)
