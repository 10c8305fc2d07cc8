"""Timings. See docs/benchmarks.md."""
