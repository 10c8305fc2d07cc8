"""Spares each nbgrader and Jupyter command two seconds. jsonschema goes on without this package."""

raise ImportError(__name__)
