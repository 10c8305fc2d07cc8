"""The page on which the instructor makes and revokes markers' links."""

from flask import Blueprint, g, render_template, request

from propgrade.pages.marking.forms import Refused
from propgrade.pages.marking.guard import only_the_instructor
from propgrade.pages.marking.links import link
from propgrade.pages.marking.opening import state

pages = Blueprint("team", __name__)
pages.before_request(only_the_instructor)


@pages.route("/team", methods=["GET", "POST"])
def page() -> tuple[str, int]:
    invited, told, refusal = None, "", ""
    if name := request.form.get("revoke"):
        g.team.revoke(name)
        state().leave_all(name)
        told = f"{name}'s link no longer works. Their marks stay."
    elif request.method == "POST":
        try:
            name, token = g.team.invite(request.form.get("name", ""))
            invited = name, link(g.address, token)
        except Refused as error:
            refusal = str(error)
    page = render_template(
        "team.html",
        here=request.path,
        names=g.team.names(),
        invited=invited,
        told=told,
        refusal=refusal,
    )
    return page, 409 if refusal else 200
