"""The model answers, one module per assignment."""
