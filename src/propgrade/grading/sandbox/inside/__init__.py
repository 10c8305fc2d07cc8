"""What runs on the student's side of the boundary. None of it is trusted."""
