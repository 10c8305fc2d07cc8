title: Linear learning machines and feature reduction

# Hidden cases are drawn from this number. Keep it from students.
seed: 7305918264410937

# Dates below are in this zone unless they name their own.
timezone: UTC

# The percentage that an answer earns if one small edit makes it right. A known mistake may have a
# `worth` of its own instead.
near_miss_percent: 65

late:
  grace_minutes: 15
  percent_per_day: 10
  cap_percent: 50

# Only `propgrade tour` reads this: the assignment that it shows, and which simulated class.
tour:
  assignment: perceptron
  class_seed: 16

assignments:
  - id: separability
  - id: perceptron
    # due: 2027-03-14 23:59
    # points: 20              # scales exported grades; the default is the sum of the marks
    # extensions:
    #   student-id: 2027-03-17 23:59
  - id: adaline
  - id: lms
  - id: sgd
  - id: stability
  - id: criteria
  - id: selection
  - id: extraction
  - id: hebbian
  - id: project
