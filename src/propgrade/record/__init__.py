"""Keeps results where nbgrader expects them: the gradebook, `autograded/` and `feedback/`."""
