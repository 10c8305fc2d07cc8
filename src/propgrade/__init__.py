"""Property-based autograding for nbgrader. Authors start at `propgrade.author`."""
