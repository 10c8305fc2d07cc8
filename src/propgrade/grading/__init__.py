"""`grade(bundle, submission)` gives a report, and remembers nothing."""
