"""Reads a master: one notebook with the wording, solutions and tests, in otter's or nbgrader's way.

`master.py` has what is read from one, `otter.py` and `nbgrader.py` the two formats, and
`reading.py` chooses between them.
"""
