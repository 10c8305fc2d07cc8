"""Work comes in from an LMS, and grades and feedback go back. Only `systems/` names one."""
