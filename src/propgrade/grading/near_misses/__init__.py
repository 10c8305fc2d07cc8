"""How far a failing answer is from right: small edits of the student's own code, judged by cases.

`expressions`, `lines`, `tables` and `tokens` propose edits, and `results` changes to what is
returned. `search` chooses among them, `trials` tries them, and `honesty` keeps an answer that does
no work from being repaired.
"""
