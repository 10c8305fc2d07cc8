"""Runs untrusted code in a confined process, and exchanges plain data with it.

Outside: `server` starts the fork server, and `sandbox` drives and meters one of its children.
Inside: `parent` forks, `isolation` confines, and `kernel` runs the cells. Both use `codec` and `channel`.
"""
