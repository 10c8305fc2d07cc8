"""What students get after the deadline."""
