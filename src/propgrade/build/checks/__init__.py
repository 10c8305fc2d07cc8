"""What the student's own check runs: the public properties, and examples that the build picks."""
