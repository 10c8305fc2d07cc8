title: Descriptive statistics

# Hidden cases are drawn from this number. Keep it from students.
seed: 1

assignments:
  - id: averages
