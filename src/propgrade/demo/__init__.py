"""Shows a course's demo in a window, or writes it as pages for a lecture hall."""

from propgrade.demo.pages import save
from propgrade.demo.slide import Slide
from propgrade.demo.window import has_screen, present, stepper

__all__ = ["Slide", "has_screen", "present", "save", "stepper"]
