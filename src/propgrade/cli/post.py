"""`propgrade post`: grades and feedback pages, straight to the LMS."""

from typing import Annotated

import typer
from typer import Argument

from propgrade.cli.arguments import EvenIfOpen, Id, Overwrite, Partial, Yes, here
from propgrade.cli.kept import say_disputed_dates, say_kept
from propgrade.lms.posting import Change, Posted, Posting
from propgrade.lms.remote import RemoteWork
from propgrade.lms.systems import connect
from propgrade.model.errors import Problem
from propgrade.model.numbers import count_of, figure
from propgrade.model.terminal import say, say_some, with_progress
from propgrade.pages.publisher import publishers
from propgrade.record.gradebook.facts import InLms


def post(
    assignment: Id,
    address: Annotated[
        str | None, Argument(metavar="[URL]", help="Its address in Canvas. Default: as collected.")
    ] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
    even_if_open: EvenIfOpen = False,
    yes: Yes = False,
) -> None:
    for publisher in publishers(here(or_classic=True), [assignment]):
        if not (address := address or publisher.facts.get(InLms).address):
            raise Problem("Give the assignment's address in the LMS, or collect it from there.")
        remote = connect(address)
        posting = Posting(publisher, remote, partial, overwrite)
        posting.note_settings()
        changes = posting.plan(publisher.refresh().values(), even_if_open)
        say(f"{remote.title}, at {remote.address}, out of {figure(posting.points)}.")
        say_disputed_dates(publisher, remote.system)
        say_kept(publisher, posting.kept, remote.system.name)
        say_some("To post", [planned(change, remote.system.name) for change in changes])
        if not changes:
            say("There is nothing to post.")
        elif yes or typer.confirm("Post these?"):
            send(posting, changes)
            say_posted(posting.read_back(changes), remote.system.name)
        else:
            say("Nothing was posted.")


def score_in(work: RemoteWork | None) -> str:
    return "none" if work is None or work.score is None else figure(work.score)


def planned(change: Change, lms: str) -> str:
    words = []
    if change.lacks_grade(change.work):
        words.append(f"{score_in(change.work)} → {figure(change.grade)}")
        if change.waives_penalty:
            words.append(f"{lms}'s late penalty turned off")
    if change.lacking_pages(change.work):
        words.append("feedback page")
    return f"{change.record.student}: {', '.join(words)}"


def send(posting: Posting, changes: list[Change]) -> None:
    for change in with_progress(changes, len(changes), "Posting"):
        try:
            posting.send(change)
        except ConnectionError as error:
            advice = f"It stopped at {change.record.student}. Run the command again to go on."
            raise Problem(f"{error}\n{advice}") from None


def say_posted(posted: Posted, lms: str) -> None:
    confirmed = posted.confirmed.items()
    hidden = [student for student, work in confirmed if work.is_hidden]
    if shown := len(confirmed) - len(hidden):
        say(f"Posted for {count_of(shown, 'student')}, and read back from {lms}.")
    say_some(f"In {lms}, but hidden from students until you post grades in its gradebook", hidden)
    lowered = [f"{student}: −{figure(work.penalty)}" for student, work in confirmed if work.penalty]
    say_some(f"{lms} took its own late penalty", lowered)
    say_some(f"{lms} did not keep what we sent", [lost(*failure) for failure in posted.failed])
    others = [f"{work.name}_{work.key}: now {score_in(work)}" for work in posted.disturbed]
    say_some(f"Changed in {lms}, though we sent them nothing", others)
    if posted.failed or posted.disturbed:
        raise Problem(f"{lms} does not hold what we meant. Look at those students there.")


def lost(change: Change, work: RemoteWork | None) -> str:
    if work and not change.lacks_grade(work):
        return f"{change.record.student}: the feedback page is not there"
    penalty = f" less {figure(work.penalty)}" if work and work.penalty else ""
    return f"{change.record.student}: {score_in(work)}{penalty} there, {figure(change.grade)} here"
