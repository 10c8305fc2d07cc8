"""The TAs' demos of the reference, one module per assignment."""
