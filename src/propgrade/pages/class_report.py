"""The class report: what to reteach, and whom to talk to."""

from collections.abc import Mapping

from propgrade.pages import render
from propgrade.pages.class_summary import ClassSummary
from propgrade.pages.term import falling_behind


def report_page(title: str, classes: list[ClassSummary], names: Mapping[str, str]) -> str:
    """`classes` are in the order of the term. `names` has those that the roster knows."""
    behind = falling_behind(classes)
    return render("class_report.html", title=title, classes=classes, names=names, behind=behind)
