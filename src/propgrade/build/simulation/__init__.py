"""Seeded classes of right, mistaken and unfinished work, as untidy as real ones."""
