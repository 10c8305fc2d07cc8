"""Runs untrusted code in a confined process, and exchanges plain data with it.

`fork_server` starts the process that forks one child after another. `process` drives a child over
a `channel`, and `meter` stops it at a limit. `session` replays a notebook when a child has died.
"""
