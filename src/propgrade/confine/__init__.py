"""Runs untrusted code in a confined process, and exchanges plain data with it.

Outside: `nursery` starts the warm parent, and `sandbox` drives and meters one of its children.
Inside: `parent` forks, `cage` confines, and `kernel` runs the cells. Both use `codec` and `peer`.
"""
