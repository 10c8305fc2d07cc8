"""What a student handed in: files, and the cells of a notebook. Nothing here runs any of it."""
