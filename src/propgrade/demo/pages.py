"""Slides as web pages that need no network and no other file."""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import jinja2
import matplotlib.pyplot as plt

from propgrade.demo.slide import INCHES, Slide, fit_to_screen, show_step

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("propgrade.demo", ""), autoescape=True)
DPI = 1920 / INCHES[0]


@dataclass
class DrawnSlide:
    name: str
    frames: list[str]  # each step, as the address of an SVG


def save(slides: Iterable[Slide], folder: Path, title: str = "Demo", notes: str = "") -> list[Path]:
    """A page and a PNG of each slide, and last `index.html`, which holds them all."""
    folder.mkdir(parents=True, exist_ok=True)
    template, files = TEMPLATES.get_template("page.html"), []
    drawn: list[DrawnSlide] = []
    for slide in slides:
        name = slide.name
        while name in ("index", *(earlier.name for earlier in drawn)):
            name += "-2"
        drawn.append(DrawnSlide(name, frames(slide)))
        page, picture = folder / f"{name}.html", folder / f"{name}.png"
        page.write_text(template.render(title=f"{title}: {name}", slides=drawn[-1:]), "utf-8")
        slide.figure.savefig(picture, dpi=DPI)
        plt.close(slide.figure)
        files += [page, picture]
    index = folder / "index.html"
    index.write_text(template.render(title=title, notes=notes, slides=drawn, index=True), "utf-8")
    return [*files, index]


def frames(slide: Slide) -> list[str]:
    fit_to_screen(slide)
    addresses = []
    for step in range(slide.steps or 1):
        show_step(slide, step)
        with plt.rc_context({"svg.fonttype": "path"}):  # the lectern's machine may lack our fonts
            slide.figure.savefig(svg := io.BytesIO(), format="svg", dpi=DPI)
        addresses.append(f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}")
    return addresses
