"""The bundle: all that grading needs of a course. `build` makes it, and nothing changes it."""
