"""Derives stubs, notebooks, the support file, cases and fingerprints from what authors wrote."""
