"""How far a failing answer is from right: small edits of the student's own code, judged by cases.

`edits` proposes changes to the code, and `results` to what it returns. `search` chooses among
them, `trials` tries them, and `honesty` keeps an answer that does no work from being repaired.
"""
