"""`propgrade mark`: serves the marking page until it is stopped."""

import html
import logging
import signal
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit
from wsgiref.types import WSGIApplication

import typer
from flask import Flask
from typer import Option
from waitress.server import create_server

from propgrade.cli.arguments import here
from propgrade.cli.formgrader import open_formgrader
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say
from propgrade.pages.marking.app import MAX_REQUEST, create_app
from propgrade.pages.marking.links import link, new_token
from propgrade.pages.marking.redrawing import redrawing
from propgrade.pages.marking.serving import THREADS, without_stalls
from propgrade.pages.marking.state import MarkingState
from propgrade.record.gradebook.database import Database

LOOPBACK, PORT = "127.0.0.1", 8750


def mark(
    context: typer.Context,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="The port to listen on. Default: 8750.")
    ] = None,
    url: Annotated[
        str | None, Option(help="The address of your HTTPS proxy, for other markers.")
    ] = None,
    host: Annotated[str | None, Option(help="Listen here, for a proxy on another machine.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    formgrader: Annotated[
        bool,
        Option("--formgrader", help="Open nbgrader's own page. Further options go to JupyterLab."),
    ] = False,
) -> None:
    if formgrader:
        if url or host:
            raise Problem("--url and --host are for our own page, not the formgrader.")
        options = [] if port is None else [f"--port={port}"]
        if no_browser:
            options.append("--no-browser")
        open_formgrader(here(or_classic=True), options + context.args)
    elif context.args:
        raise Problem(
            f"`mark` does not take {context.args[0].partition('=')[0]}. "
            "To pass options to JupyterLab, use `propgrade mark --formgrader`."
        )
    else:
        serve(here(or_classic=True), host, port, url, opens_browser=not no_browser)


def serve(
    course: Course, host: str | None, port: int | None, url: str | None, opens_browser: bool
) -> None:
    if host not in (None, LOOPBACK, "localhost") and not url:
        raise Problem("--host would send links and marks unencrypted. Give your proxy's --url too.")
    public = url and origin(url)
    if not Database(course, writes=False).has_results():
        raise Problem("There is nothing to mark yet. Run `propgrade grade` first.")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # markers do queue, briefly
    with listening(host or LOOPBACK, PORT if port is None else port) as listener:
        local, token = f"http://{LOOPBACK}:{listener.getsockname()[1]}", new_token()
        own = link(public if public and host else local, token)
        with redrawing() as redraw:

            def make_app() -> Flask:
                return create_app(MarkingState(course, redraw), public or local, token)

            with without_stalls(make_app) as app:
                run(app, listener, own, opens_browser)
            say("Every mark is saved. Finishing the feedback pages…")


def run(app: WSGIApplication, listener: socket.socket, own_link: str, opens_browser: bool) -> None:
    """Until Ctrl-C."""
    say(f"Your link, which is not for other markers:\n\n    {own_link}\n\nCtrl-C stops the page.")
    with tempfile.NamedTemporaryFile("w", suffix=".html") as opener:
        if opens_browser:  # through a private file, since anyone can read a command line
            opener.write(f'<meta http-equiv="refresh" content="0;url={html.escape(own_link)}">')
            opener.flush()
            page = Path(opener.name).as_uri()
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` is as gentle as Ctrl-C
        create_server(
            app, sockets=[listener], threads=THREADS, max_request_body_size=MAX_REQUEST
        ).run()


def origin(url: str) -> str:
    """As a browser writes it."""
    try:
        parts = urlsplit(url.strip().lower())
    except ValueError:
        parts = urlsplit("")
    is_bare = not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
    if parts.scheme != "https" or not parts.hostname or not is_bare:
        raise Problem(f"--url must be like https://marking.example.edu, with no path; not {url!r}.")
    return f"https://{parts.netloc.removesuffix(':443')}"


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        raise Problem(
            f"Cannot listen on {host}:{port}: {error.strerror}. Is the page open already? "
            "If not, choose another --port."
        ) from None
