"""Compares the values that an answer works out on its way with those of the known answers.

A *step* is a value that a known answer works out, and that is not among its inputs. `values` gets
an answer's values, `flow` says which reach its result, and `matching` counts the steps among them
and finds where they first go wrong. The known values never leave the judge.
"""
