"""What is known of each student, and the grade that follows from it.

gradebook/          the tables: nbgrader's, and ours beside them
decisions, log      what people have decided, in the order in which they did
roster/, hand_ins   who is who, and who handed in what, when
answers, marks      which mark belongs to which answer
gate                why a grade must wait
records             puts these together, and writes nothing
recorder, mirror    store reports and decisions, and keep nbgrader's tables true
"""
