"""The small edits that may repair a definition. Each module proposes those of one sort."""
