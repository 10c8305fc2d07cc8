"""Three first-year tasks, as a course to measure repairs on."""
