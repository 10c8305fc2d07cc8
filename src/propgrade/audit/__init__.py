"""Grades the graders."""
