"""Downloads and grade sheets of Canvas, Moodle, Blackboard and Brightspace."""
