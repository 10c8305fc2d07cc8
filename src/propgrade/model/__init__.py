"""What the other parts pass to each other: a course, a submission, a bundle and a report."""
