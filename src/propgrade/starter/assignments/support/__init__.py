"""What ships to students: public checks, plots and data."""
