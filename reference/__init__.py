"""The model answers: every algorithm of the course, one module per assignment."""
