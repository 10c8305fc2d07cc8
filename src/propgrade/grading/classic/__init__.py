"""Ordinary nbgrader courses, which have no `course.yml` and whose tests are cells."""
