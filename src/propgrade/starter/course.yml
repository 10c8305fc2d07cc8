title: Descriptive statistics

# Hidden cases are drawn from this number. Keep it from students.
seed: 1

# Dates are in this zone unless they name their own.
# timezone: UTC

# The percentage that an answer earns if one small edit makes it right. A known mistake may have a
# `worth` of its own instead.
near_miss_percent: 65

assignments:
  - id: averages
