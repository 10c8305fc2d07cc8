"""The trusted side: reads a submission, runs it in a sandbox, and makes the verdict."""
