"""Timings. See docs/explanation/benchmarks.md."""
