"""Brings a course that `init` copied up to date with the bundled one."""
