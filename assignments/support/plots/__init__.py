"""The plotting functions that lessons, demos and feedback share."""
