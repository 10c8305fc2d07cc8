title: Descriptive statistics

# Hidden cases are drawn from this number. Keep it from students.
seed: 1

# Dates are in this zone unless they name their own.
# timezone: UTC

# What an answer earns at least if one small edit makes it right.
near_miss_percent: 65

assignments:
  - id: averages
