"""What the build does for a master: its files, its properties, and a trial of its tests."""
