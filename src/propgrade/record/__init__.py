"""Joins the gradebook to the course's folders: `records` reads, and `recorder` writes."""
