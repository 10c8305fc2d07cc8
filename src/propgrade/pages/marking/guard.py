"""Which requests are let in, and what a browser may do with a page."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, redirect, render_template, request
from werkzeug import Response as AnyResponse

from propgrade.pages.marking.links import INSTRUCTOR, Team

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
DAYS_SIGNED_IN = 30
NO_LINK = (
    "Open your personal link. The instructor's is the one that `propgrade mark` printed last. "
    "If you are a marker and yours no longer works, ask the instructor for another."
)
RESTARTED = "The page has been restarted. Open the new link that `propgrade mark` has printed."
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Guard:
    team: Team
    address: str  # where markers find the page
    cookie: str  # its name is the course's own, since all ports of one host share their cookies

    def protect(self, app: Flask) -> None:
        app.before_request(self.check_site)
        app.before_request(self.identify)
        app.after_request(with_headers)
        app.add_url_rule("/enter", "enter", self.enter, methods=["GET", "POST"])

    def check_site(self) -> None:
        """A name that someone else points at this machine is refused, and so is another site."""
        host, own = request.host.lower(), urlsplit(self.address).netloc
        is_own = host in (own, f"{own}:443")  # some proxies spell out the port of HTTPS
        if not is_own and host not in LOOPBACK and host.rpartition(":")[0] not in LOOPBACK:
            abort(400, "This is not the page's address. To share it, see `propgrade mark --url`.")
        if request.method in ("GET", "HEAD"):
            is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in (
                "none",
                "same-origin",
            )
            is_foreign &= request.endpoint != "enter"  # a link may be opened from anywhere
        else:
            is_foreign = request.origin not in (self.address, f"http://{host}")
        if is_foreign:
            abort(403, "Requests from other sites are refused. Open your personal link.")

    def identify(self) -> None:
        if request.endpoint not in ("enter", "static"):
            g.marker = self.owner(request.cookies.get(self.cookie, ""))
            g.is_instructor = g.marker == INSTRUCTOR
            g.shows_names = request.cookies.get("names") == "shown"

    def owner(self, token: str) -> str:
        """The cookie of the role only chooses the words of a refusal. It lets nobody in."""
        was_instructor = request.cookies.get(f"{self.cookie}-role") == "instructor"
        return self.team.owner(token) or abort(403, RESTARTED if was_instructor else NO_LINK)

    def enter(self) -> AnyResponse | str:
        """The page's script posts the token from the link's fragment, to trade it for a cookie."""
        if request.method != "POST":
            return render_template("enter.html")
        token, response = request.form.get("token", ""), redirect("/", 303)
        role = "instructor" if self.owner(token) == INSTRUCTOR else "marker"
        for name, value in (self.cookie, token), (f"{self.cookie}-role", role):
            response.set_cookie(
                name,
                value,
                max_age=DAYS_SIGNED_IN * 24 * 3600,
                secure=str(request.origin).startswith("https:"),
                httponly=True,
                samesite="Strict",
            )
        return response


def with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def only_the_instructor() -> None:
    if not g.is_instructor:
        abort(403, "Only the instructor can do this.")
