"""A course on disk: its settings, its folders, and the plan that `build` makes for the judge."""
