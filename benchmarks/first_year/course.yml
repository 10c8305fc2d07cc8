seed: 1
near_miss_percent: 65
assignments: [q1, q2, q5]
