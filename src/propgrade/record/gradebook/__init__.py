"""The only code that knows the tables of nbgrader's gradebook, and ours beside them."""
