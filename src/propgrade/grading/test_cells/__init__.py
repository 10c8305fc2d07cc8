"""Grades tests that are cells, which run beside the student's code, as in nbgrader."""
