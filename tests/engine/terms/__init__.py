"""Random terms: the model, the commands and markers that play one, and the comparisons."""
