"""How far a failing answer is from right: small edits of the student's own code, judged by cases.

`edits` proposes changes to the code, and `results` to what it returns. `search` chooses among
them, `screen` rejects most in batches, and `trials` tries the rest. `honesty` keeps an answer that
does no work from being repaired.
"""
